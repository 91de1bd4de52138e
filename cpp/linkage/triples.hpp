// The exact search of triples, by branch and bound over blocks of neighbouring columns.
#pragma once

#include <array>

#include "linkage/cube.hpp"

namespace epicore::linkage {

struct TriplePeak {
  std::array<int32_t, 3> columns;
  float value;
};

class TripleSearch {
 public:
  explicit TripleSearch(Fitness& fitness);

  int64_t blocks() const { return blocks_.size(); }

  // For each of the `firsts`, a row with a bound for it and each block from it on. No triple's
  // value is above the mean of the bounds of its three pairs of blocks.
  void bound(std::span<const int64_t> firsts, float* rows, int threads);

  // The triples that reach `floor` and that no step of one column on any axes improves, in the
  // listed triples of blocks. On a plateau, steps lead to the lower index.
  std::vector<TriplePeak> peaks(std::span<const int32_t> boxes, float floor, int threads);

 private:
  Fitness& fitness_;
  std::vector<Range> blocks_;
};

}  // namespace epicore::linkage
