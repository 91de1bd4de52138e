#include "evolve/register.hpp"

#include <algorithm>

#include "evolve/random.hpp"

namespace epicore {

uint32_t& Register::slot_of(std::span<const int32_t> individual) {
  uint64_t hash = 0;
  for (const int32_t gene : individual) hash = scramble(hash + uint32_t(gene) + 1);
  for (;; ++hash) {
    uint32_t& slot = slots_[hash & (slots_.size() - 1)];
    if (slot == kEmpty || std::ranges::equal(individual, since(slot).first(width_))) return slot;
  }
}

int64_t Register::enter(std::span<const int32_t> individual) {
  if (2 * members_.size() >= slots_.size() * width_) {
    slots_.assign(2 * slots_.size(), kEmpty);
    for (int64_t number = 0; number < size(); ++number)
      slot_of(since(number).first(width_)) = number;
  }
  uint32_t& slot = slot_of(individual);
  if (slot == kEmpty) {
    slot = size();
    members_.insert(members_.end(), individual.begin(), individual.end());
  }
  return slot;
}

}  // namespace epicore
