// What the threads of an exact search share: each order's leaders, and the bars that they set.
#pragma once

#include <atomic>
#include <climits>
#include <cmath>
#include <mutex>

#include "barcode/leaders.hpp"

namespace epicore::barcode {

inline constexpr int kOutOfReach = INT_MAX;

class Board {
 public:
  Board(const Groups& groups, int lowest, int highest, int64_t top, double floor)
      : groups_(groups), lowest_(lowest), leaders_(highest + 1, Leaders(top, floor)) {}

  const Groups& groups() const { return groups_; }
  int highest() const { return leaders_.size() - 1; }

  // Changes whenever a bar does.
  int64_t version() const { return version_.load(std::memory_order_relaxed); }

  // An order's floor in favoured samples, a little low to allow for rounding.
  double bar(int order) const {
    if (order < lowest_ || order > highest()) return kOutOfReach;
    const std::lock_guard lock(mutex_);
    return leaders_[order].floor() * groups_.size(kFavoured) - 1e-6;
  }

  void offer(std::span<const Item> barcode) {
    if (std::ssize(barcode) < lowest_ || std::ssize(barcode) > highest()) return;
    const double score = groups_.score(barcode);
    const std::lock_guard lock(mutex_);
    Leaders& leaders = leaders_[barcode.size()];
    const double before = leaders.floor();
    leaders.offer(score, barcode);
    if (leaders.floor() != before) ++version_;
  }

  std::vector<Scored> best(int order) const { return leaders_.at(order).list(); }

 private:
  const Groups& groups_;
  int lowest_;
  std::vector<Leaders> leaders_;
  mutable std::mutex mutex_;
  alignas(64) std::atomic<int64_t> version_ = 0;
};

// One thread's copy of the bars, in the forms that its inner loops use.
class Bars {
 public:
  explicit Bars(const Board& board)
      : board_(board),
        ratio_(double(board.groups().size(kFavoured)) / board.groups().size(kOther)),
        ratio_per_missing_(ratio_ / board.groups().size(kFavoured)) {
    refresh();
  }

  void refresh() {
    if (version_ == board_.version()) return;
    version_ = board_.version();
    for (int order = board_.highest(); order >= 1; --order) {
      bars_[order] = board_.bar(order);
      const int own = needed_[order][order] = std::max(1.0, std::ceil(bars_[order]));
      for (int last = order + 1; last <= board_.highest(); ++last)
        needed_[order][last] = std::min(own, needed_[order + 1][last]);
    }
  }

  // The fewest favoured matches with which a barcode of this order can lead, by itself or with up
  // to `more` items added. Adding an item never adds a match.
  int needed(int order, int more) const {
    if (order > board_.highest()) return kOutOfReach;
    return needed_[order][std::min(order + more, board_.highest())];
  }

  // Whether these matches can reach the bar, given at most `missing` favoured samples with no call.
  // The other group's matches count against the score at no less than the favoured call rate.
  bool admits(int order, int favoured, int other, int missing) const {
    return favoured - other * (ratio_ - missing * ratio_per_missing_) >= bars_[order];
  }

 private:
  const Board& board_;
  double ratio_, ratio_per_missing_;
  int64_t version_ = -1;
  double bars_[kMostOrder + 1];
  int needed_[kMostOrder + 1][kMostOrder + 1];
};

}  // namespace epicore::barcode
