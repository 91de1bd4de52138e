// The rules that choose a target's neighbours. They are all that the Relief methods differ in.
#pragma once

#include "relief/distances.hpp"

namespace epicore {

class Outcome {
 public:
  Outcome() = default;
  Outcome(std::span<const double> values, std::optional<double> tolerance);

  int64_t samples() const { return values_.size(); }

  // To each target, a quantitative outcome has two classes: hits, then misses.
  int classes() const { return tolerance_ ? 2 : classes_; }
  int class_of(int64_t target) const { return tolerance_ ? 0 : values_[target]; }

  // Valid until the next call with the same `scratch`.
  const Bits* members(int64_t target, int of_class, std::vector<Bits>& scratch) const;

 private:
  std::vector<double> values_;
  std::optional<double> tolerance_;
  int64_t blocks_ = 0;
  int classes_ = 0;
  std::vector<Bits> members_;
};

enum Side { kNearHits, kNearMisses, kFarHits, kFarMisses };

// Weighted sets of samples. Those on one side are pooled.
class Neighbours {
 public:
  Neighbours(ReliefMethod method, int64_t blocks)
      : method_(method), blocks_(blocks), within_(blocks) {}

  void choose(Distances& distances, const Outcome& outcome, double mean_distance);

  struct Set {
    Side side;
    double weight;
  };
  const std::vector<Set>& sets() const { return sets_; }
  const Bits* members(int set) const { return &members_[set * blocks_]; }

 private:
  Bits* add_set(Side side, double weight);
  void split(const Bits* hits, Side hit_side);
  void choose_nearest(Distances& distances, const Outcome& outcome);

  const ReliefMethod method_;
  const int64_t blocks_;
  std::vector<Set> sets_;
  std::vector<Bits> members_, within_, scratch_;
};

}  // namespace epicore
