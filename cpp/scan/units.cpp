#include "scan/units.hpp"

#include <numbers>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace epicore {
namespace {

constexpr int64_t kWidestPanel = 512;
constexpr int64_t kListedSamples = 1 << 22;          // leads x samples: bounds a thread's lists
constexpr int64_t kCountedCalls = int64_t{1} << 34;  // leads x partners x samples: bounds time
constexpr int64_t kLeastPivots = 16, kMostPivots = 256;

__int128 choose(int64_t n, int k) {
  __int128 ways = 1;
  for (int i = 0; i < k; ++i) ways = ways * std::max<int64_t>(0, n - i) / (i + 1);
  return ways;
}

// The combination of `size` places that has this number in colexicographic order.
std::vector<int64_t> combination_at(int64_t number, int size, int64_t places) {
  std::vector<int64_t> chosen(size);
  for (int k = size; k > 0; --k) {
    int64_t low = 0, high = places;
    while (high - low > 1) {
      const int64_t middle = (low + high) / 2;
      (choose(middle, k) <= number ? low : high) = middle;
    }
    chosen[k - 1] = places = low;
    number -= choose(low, k);
  }
  return chosen;
}

}  // namespace

UnitPlan::UnitPlan(const Search& search, int64_t samples) : search_(search) {
  const int64_t snps = search.snps.size();
  if (search.order < 2 || search.order > kMostOrder) throw std::invalid_argument("unusable order");
  if (search.leads > snps || search.first_partner < 0) throw std::out_of_range("unusable sets");
  // Every cell of the context has lists and counters of its own, whatever the samples.
  const int64_t effort = std::max<int64_t>(samples, 400 * std::pow(3, search.order - 2));
  if (search.order == 2) {
    leads_ =
        std::clamp<int64_t>(kListedSamples / effort, 8, std::clamp<int64_t>(snps / 16, 64, 256));
  } else {
    leads_ = kMostLeads;
    const int64_t affordable = kCountedCalls / (leads_ * kWidestPanel * effort);
    pivots_ = std::clamp(std::min(affordable, snps / 2), kLeastPivots, kMostPivots);
    pivot_blocks_ = divide_up(search.leads, pivots_);
  }
  partners_ =
      round_up(std::max<int64_t>(1, kCountedCalls / (pivots_ * leads_ * effort)), kWidestPanel);
  lead_blocks_ = divide_up(search.order == 2 ? search.leads : snps, leads_);
  runs_ = divide_up(snps, partners_);
  const __int128 size = choose(snps, search.order - 3) * pivot_blocks_ * lead_blocks_ * runs_;
  if (size >> 62) throw std::overflow_error("too many combinations");
  // One empty unit more, or every second unit, and so each of two ranks, would get the same runs.
  size_ = size + 1;
  // Stepping through the units by the golden ratio mixes the heavy and the empty ones evenly.
  stride_ = size_ / std::numbers::phi;
  while (std::gcd(stride_, size_) > 1) ++stride_;
}

Unit UnitPlan::operator[](int64_t number) const {
  if (number < 0 || number >= size_) throw std::out_of_range("no such unit");
  number = __int128(number) * stride_ % size_;
  if (number == size_ - 1) return {};
  const auto next_digit = [&](int64_t base) { return std::exchange(number, number / base) % base; };
  const int64_t snps = search_.snps.size(), first_partner = next_digit(runs_) * partners_,
                first_lead = next_digit(lead_blocks_) * leads_;
  Unit unit{.first_lead = first_lead,
            .end_lead = std::min(first_lead + leads_, search_.order == 2 ? search_.leads : snps),
            .first_partner = std::max(first_partner, search_.first_partner),
            .end_partner = std::min(first_partner + partners_, snps)};
  if (search_.order > 2) {
    unit.first_pivot = next_digit(pivot_blocks_) * pivots_;
    unit.context = combination_at(number, search_.order - 3, snps);
    const int64_t after_pivot = unit.context.empty() ? unit.end_lead - 1 : unit.context.front();
    const int64_t before_lead = unit.context.empty() ? unit.first_pivot : unit.context.back();
    unit.end_pivot = std::min({unit.first_pivot + pivots_, search_.leads, after_pivot});
    unit.first_lead = std::max(first_lead, before_lead + 1);
  }
  unit.first_partner = std::max(unit.first_partner, unit.first_lead + 1);
  return unit;
}

}  // namespace epicore
