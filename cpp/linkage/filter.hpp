// The filters that smooth a landscape.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace epicore::linkage {

// A filter spans `size` columns on each axis. With `weights`, which sum to 1, it is their weighted
// mean along one axis after another. Without, it is the median.
struct Filter {
  int64_t size;
  std::vector<float> weights;

  int64_t reach() const { return size / 2; }
  bool is_median() const { return weights.empty(); }
};

using Filters = std::vector<Filter>;

inline int64_t reach_of(const Filters& filters) {
  int64_t reach = 0;
  for (const Filter& filter : filters) reach += filter.reach();
  return reach;
}

// Turns a float's bits into a signed integer that sorts as the float does, and back again.
template <class Integer>
Integer sortable(Integer bits) {
  return bits ^ (bits >> 31 & 0x7fffffff);
}

}  // namespace epicore::linkage
