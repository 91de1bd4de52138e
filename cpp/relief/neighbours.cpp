#include "relief/neighbours.hpp"

#include <cmath>
#include <stdexcept>

namespace epicore {
namespace {

void insert(Bits* set, int64_t sample) {
  set[sample / kLanes][sample % kLanes / 32] |= 1u << sample % 32;
}

struct Spread {
  double mean = 0, deviation = 0;

  explicit Spread(Distances& distances) {
    const auto [count, sum, squares] = distances.moments(0);
    if (count == 0) return;
    mean = sum / count;
    deviation = std::sqrt(std::max(0.0, count * squares - sum * sum)) / count;
  }
};

}  // namespace

int64_t count_members(const Bits* set, int64_t blocks) {
  int64_t count = 0;
  const auto* bytes = reinterpret_cast<const char*>(set);
  for (int64_t at = 0; at < blocks * kVectorBytes; at += 8)
    count += std::popcount(load<uint64_t>(bytes + at));
  return count;
}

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
    insert(&members_[class_of(sample) * blocks_], sample);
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
    const Spread spread(distances);
    mean_distance = spread.mean;
    margin = spread.deviation / 2;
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
  const int classes = outcome.classes();
  quotas_.resize(classes);
  double samples = 0;
  for (int c = 0; c < classes; ++c)
    samples += quotas_[c] = count_members(outcome.members(target, c, scratch_), blocks_);
  const double wanted = double(method_.nearest) * classes;
  for (double& quota : quotas_) quota = quota * wanted / samples;

  add_set(kNearHits, 1);
  add_set(kNearMisses, 1);
  // Sorting every distance would take longer than all the rest, so widen a net from a good guess.
  const Spread spread(distances);
  double deviations = std::sqrt(2 * std::log(std::max(1.0, samples / wanted))) - 1;
  for (bool last = false; !last && std::ranges::max(quotas_) > 0; deviations -= 0.4) {
    last = deviations < -1;
    distances.nearer_than(last ? INFINITY : spread.mean - deviations * spread.deviation, within_);
    for (int c = 0; c < classes; ++c) {
      if (quotas_[c] == 0) continue;
      const Bits* members = outcome.members(target, c, scratch_);
      candidates_.clear();
      for (int64_t b = 0; b < blocks_; ++b) {
        for_each_lane(within_[b] & members[b], [&](int lane) {
          candidates_.emplace_back(distances.to(b * kLanes + lane), b * kLanes + lane);
        });
      }
      if (!last && candidates_.size() < quotas_[c]) continue;
      take_nearest(std::min<double>(quotas_[c], candidates_.size()), c == outcome.class_of(target));
      quotas_[c] = 0;
    }
  }
}

// Those at the distance where the quota runs out share what is left of it.
void Neighbours::take_nearest(double quota, bool hits) {
  if (quota == 0) return;
  const auto edge = candidates_.begin() + int64_t(std::ceil(quota)) - 1;
  std::ranges::nth_element(candidates_, edge, {}, &std::pair<float, uint32_t>::first);
  int64_t inside = 0, tied = 0;
  for (const auto& [distance, sample] : candidates_) {
    inside += distance < edge->first;
    tied += distance == edge->first;
  }
  const Side side = hits ? kNearHits : kNearMisses;
  const double share = (quota - inside) / tied;
  Bits* shared = share < 1 ? add_set(side, share) : &members_[side * blocks_];
  for (const auto& [distance, sample] : candidates_) {
    if (distance <= edge->first)
      insert(distance < edge->first ? &members_[side * blocks_] : shared, sample);
  }
}

}  // namespace epicore
