// The best barcodes seen so far.
#pragma once

#include <algorithm>
#include <set>
#include <utility>

#include "barcode/groups.hpp"

namespace epicore::barcode {

using Scored = std::pair<double, Barcode>;

// The `top` best distinct barcodes that score at least `floor`. Ties go to the lower items.
class Leaders {
 public:
  Leaders(int64_t top, double floor) : top_(top), floor_(floor) {}

  // What a barcode must score to have a chance of a place.
  double floor() const { return floor_; }

  void offer(double score, std::span<const Item> items) {
    if (score < floor_) return;
    offered_.first = score;
    offered_.second.assign(items.begin(), items.end());
    std::ranges::sort(offered_.second);
    best_.insert(offered_);
    if (std::ssize(best_) > top_) best_.erase(std::prev(best_.end()));
    if (std::ssize(best_) == top_) floor_ = best_.rbegin()->first;
  }

  std::vector<Scored> list() const { return {best_.begin(), best_.end()}; }

 private:
  struct Better {
    bool operator()(const Scored& a, const Scored& b) const {
      return a.first != b.first ? a.first > b.first : a.second < b.second;
    }
  };
  int64_t top_;
  double floor_;
  std::set<Scored, Better> best_;
  Scored offered_;  // kept, so that offering a leader again allocates nothing
};

}  // namespace epicore::barcode
