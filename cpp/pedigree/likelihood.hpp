// The likelihood of one marker's genotypes under every inheritance vector.
#pragma once

#include <cstddef>
#include <vector>

#include "pedigree/butterflies.hpp"
#include "pedigree/calls.hpp"
#include "pedigree/shape.hpp"

namespace epicore {

// Walks the tree of inheritance vectors child by child. Each genotype ties together the two founder
// alleles that its owner carries, and a set of tied alleles can be filled in at most two ways
// (Sobel and Lange 1996). Impossible branches are cut, and equivalent ones are copied.
class MarkerLikelihood {
 public:
  enum class Outcome { kWritten, kNoCalls, kMendelianError };

  explicit MarkerLikelihood(const Shape& shape);

  // `members` numbers the family's people in `calls`. frequencies[0] must be 0.
  Outcome compute(const Call* calls, const int64_t* members, const double* frequencies,
                  Paged likelihoods);

 private:
  struct FounderAllele {
    int16_t tied_to = -1;    // towards the root of its set
    uint8_t swapped = 0;     // whether its two ways are in the other order from tied_to's
    uint8_t allele[2] = {};  // under each way; zeros while nothing is known
    double chance[2] = {};   // of each way for the whole set, at its root

    bool is_free() const { return !(allele[0] | allele[1]); }
  };
  struct Root {
    int node, swapped;
  };
  // The two nodes that a genotype changed, as they were.
  struct Undo {
    int nodes[2] = {-1, -1};
    FounderAllele before[2];
  };

  void descend(size_t depth, double likelihood, int64_t start, int64_t count);
  void fill(int64_t start, int64_t count, double likelihood);
  void copy(int64_t from, int64_t to, int64_t count);
  double tie(int u, int v, Call call, Undo& undo);
  Root root_of(int node) const;
  int identity(int node) const;

  const Shape& shape_;
  const double* frequencies_ = nullptr;
  Paged likelihoods_;
  size_t last_depth_ = 0;
  bool possible_ = false;
  std::vector<Call> calls_;
  std::vector<uint8_t> has_typed_below_;
  std::vector<Couple> sources_;
  std::vector<FounderAllele> nodes_;
};

}  // namespace epicore
