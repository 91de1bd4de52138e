// Linkage disequilibrium, and folding the hits that it merely repeats.
#pragma once

#include <span>
#include <vector>

#include "genotype/planes.hpp"
#include "statistics/correlation.hpp"

namespace epicore {

// Among the samples that have both calls.
Correlation correlate(const Planes& planes, int64_t a, int64_t b);

// SNPs stand in for each other if they are on one chromosome, at most `window` places apart, and
// correlated at `r2` and beyond chance.
struct Proximity {
  std::span<const int64_t> chromosomes;
  int64_t window;
  double r2;
};

struct Clumps {
  std::vector<int64_t> rows, proxies;
};

// Goes down `hits` (rows of `order` SNPs, best first) until `most` are kept. A hit is folded into
// the best kept row whose SNPs its own stand in for, one to one.
Clumps clump(const Planes& planes, std::span<const int64_t> hits, int order, Proximity proximity,
             int64_t most, int threads);

}  // namespace epicore
