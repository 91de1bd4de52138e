#include "relief/neighbours.hpp"

#include <cmath>
#include <stdexcept>

namespace epicore {

Outcome::Outcome(std::span<const double> values, std::optional<double> tolerance)
    : values_(values.begin(), values.end()),
      tolerance_(tolerance),
      blocks_(divide_up(values.size(), kLanes)) {
  if (tolerance) return;
  for (size_t sample = 0; sample < values.size(); ++sample) {
    if (!(values[sample] >= 0 && values[sample] < values.size()))
      throw std::out_of_range("no such class");
    classes_ = std::max<int>(classes_, values[sample] + 1);
    members_.resize(classes_ * blocks_);
    members_[class_of(sample) * blocks_ + sample / kLanes][sample % kLanes / 32] |= 1u
                                                                                    << sample % 32;
  }
}

const Bits* Outcome::members(int64_t target, int of_class, std::vector<Bits>& scratch) const {
  if (!tolerance_) return &members_[of_class * blocks_];
  scratch.assign(blocks_, Bits{});
  const double own = values_[target], tolerance = *tolerance_;
  for (int64_t first = 0; first < std::ssize(values_); first += 32) {
    const uint32_t count = std::min<int64_t>(32, values_.size() - first);
    const double* others = &values_[first];
    uint32_t hits = 0;
    for (uint32_t i = 0; i < count; ++i)
      hits |= uint32_t(std::abs(others[i] - own) < tolerance) << i;
    scratch[first / kLanes][first % kLanes / 32] = of_class ? hits ^ ~0u >> (32 - count) : hits;
  }
  return scratch.data();
}

void Neighbours::choose(Distances& distances, const Outcome& outcome, double mean_distance) {
  sets_.clear();
  if (method_.neighbourhood == Neighbourhood::kNearest) return choose_nearest(distances, outcome);
  double margin = 0;
  if (method_.neighbourhood == Neighbourhood::kOwnSpread) {
    const auto [count, sum, squares] = distances.moments(0);
    mean_distance = sum / std::max(count, 1.0);
    margin = std::sqrt(std::max(0.0, count * squares - sum * sum)) / std::max(count, 1.0) / 2;
  }
  const int64_t target = distances.target();
  const Bits* hits = outcome.members(target, outcome.class_of(target), scratch_);
  distances.nearer_than(mean_distance - margin, within_);
  split(hits, kNearHits);
  if (!method_.far_term) return;
  distances.farther_than(mean_distance + margin, within_);
  split(hits, kFarHits);
}

Bits* Neighbours::add_set(Side side, double weight) {
  sets_.push_back({side, weight});
  if (members_.size() < sets_.size() * blocks_) members_.resize(sets_.size() * blocks_);
  Bits* members = &members_[(sets_.size() - 1) * blocks_];
  std::fill_n(members, blocks_, Bits{});
  return members;
}

void Neighbours::split(const Bits* hits, Side hit_side) {
  for (bool miss : {false, true}) {
    Bits* members = add_set(Side(hit_side + miss), 1);
    for (int64_t b = 0; b < blocks_; ++b) members[b] = within_[b] & (miss ? ~hits[b] : hits[b]);
  }
}

// Each class gives neighbours in proportion to its size. With equal numbers from each, those of a
// small class would lie farther away, and differ more at every feature.
void Neighbours::choose_nearest(Distances& distances, const Outcome& outcome) {
  const int64_t target = distances.target();
  add_set(kNearHits, 1);
  add_set(kNearMisses, 1);
  distances.nearer_than(INFINITY, within_);
  for (int c = 0; c < outcome.classes(); ++c) {
    const Bits* members = outcome.members(target, c, scratch_);
    const double size = count_members(members, blocks_);
    const double quota = size * method_.nearest * outcome.classes() / outcome.samples();
    const Side side = c == outcome.class_of(target) ? kNearHits : kNearMisses;
    const SampleSet tied(add_set(side, 0), blocks_), inside(&members_[side * blocks_], blocks_);
    for (int64_t b = 0; b < blocks_; ++b) tied[b] = within_[b] & members[b];
    sets_.back().weight = distances.select_nearest(quota, tied, inside);
    if (sets_.back().weight < 1) continue;
    for (int64_t b = 0; b < blocks_; ++b) inside[b] |= tied[b];
    sets_.pop_back();
  }
}

}  // namespace epicore
