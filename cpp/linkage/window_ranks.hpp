// The median, or any other rank, of many overlapping windows in any number of dimensions.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace epicore::linkage {

// One dimension of an array, and where along it each window starts.
struct Axis {
  int64_t length;
  std::vector<int64_t> starts;
};

// It sorts the array once. A window is then a set of ranks: the intersection of one bit set for
// each axis, in which counting bits finds the median.
class WindowRanks {
 public:
  // Writes the value that has `rank` others below it in each window of `size` on every axis.
  void select(std::span<const float> values, std::span<const Axis> axes, int64_t size, int64_t rank,
              float* out);

 private:
  void sort(std::span<const float> values);
  void mark_windows(int64_t size);
  void descend(size_t axis, const uint64_t* slabs, const uint64_t* chosen);

  std::span<const Axis> axes_;
  int64_t words_ = 0, rank_ = 0;
  int32_t least_ = 0;
  float* out_ = nullptr;
  std::vector<uint32_t> places_, counts_;
  std::vector<uint64_t> entries_, spare_;  // a value's key, then its place
  std::vector<uint64_t> marks_, slabs_, chosen_;
};

}  // namespace epicore::linkage
