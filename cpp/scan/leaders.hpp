// The best combinations seen so far.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace epicore {

inline constexpr int kMostOrder = 6;

// SNP numbers, ascending. Places beyond the order are 0.
using Combination = std::array<int32_t, kMostOrder>;

struct Hit {
  double merit;  // what rows are ranked by: higher is better
  Combination snps;
};

// Each thread has its own, on its own cache line.
class alignas(64) Leaders {
 public:
  Leaders(int64_t capacity, double floor) : capacity_(capacity), floor_(floor) {}

  // Nothing with less merit than this can lead.
  double floor() const { return floor_; }

  // convert(floor()), for a screen that works on another scale.
  float cutoff(auto convert) {
    if (converted_ != floor_) cutoff_ = convert(converted_ = floor_);
    return cutoff_;
  }

  void offer(const Hit& hit) {
    if (!(hit.merit >= floor_)) return;
    hits_.push_back(hit);
    if (std::ssize(hits_) > capacity_ + capacity_ / 4) trim();
  }

  // In no particular order.
  const std::vector<Hit>& hits() {
    if (std::ssize(hits_) > capacity_) trim();
    return hits_;
  }

 private:
  void trim() {
    std::ranges::nth_element(hits_, hits_.begin() + capacity_ - 1, [](const Hit& a, const Hit& b) {
      return a.merit != b.merit ? a.merit > b.merit : a.snps < b.snps;
    });
    hits_.resize(capacity_);
    floor_ = hits_.back().merit;
  }

  int64_t capacity_;
  double floor_, converted_ = NAN;
  float cutoff_ = 0;
  std::vector<Hit> hits_;
};

}  // namespace epicore
