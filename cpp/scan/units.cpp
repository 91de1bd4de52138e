#include "scan/units.hpp"

#include <numbers>
#include <numeric>
#include <stdexcept>

namespace epicore {
namespace {

constexpr int64_t kWidestPanel = 512;
constexpr int64_t kListedSamples = 1 << 22;          // leads x samples: bounds a thread's lists
constexpr int64_t kCountedCalls = int64_t{1} << 34;  // leads x partners x samples: bounds time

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
  const int64_t most_leads = search.order == 2 ? std::clamp<int64_t>(snps / 16, 64, 256) : 256;
  block_ = std::clamp<int64_t>(kListedSamples / effort, 8, most_leads);
  run_ = round_up(std::max<int64_t>(1, kCountedCalls / (block_ * effort)), kWidestPanel);
  blocks_ = divide_up(search.leads, block_);
  runs_ = divide_up(snps, run_);
  const __int128 size = choose(snps, search.order - 2) * blocks_ * runs_;
  if (size >> 62) throw std::overflow_error("too many combinations");
  size_ = size;
  // Stepping through the units by the golden ratio mixes the heavy and the empty ones evenly.
  stride_ = size_ / std::numbers::phi;
  while (std::gcd(stride_, size_) > 1) ++stride_;
}

Unit UnitPlan::operator[](int64_t number) const {
  if (number < 0 || number >= size_) throw std::out_of_range("no such unit");
  number = __int128(number) * stride_ % size_;
  const int64_t snps = search_.snps.size(), run = number % runs_, block = number / runs_ % blocks_;
  Unit unit{.context = combination_at(number / runs_ / blocks_, search_.order - 2, snps),
            .first_lead = block * block_,
            .end_lead = std::min((block + 1) * block_, search_.leads),
            .first_partner = std::max({run * run_, block * block_ + 1, search_.first_partner}),
            .end_partner = std::min((run + 1) * run_, snps)};
  if (!unit.context.empty()) {
    unit.end_lead = std::min(unit.end_lead, unit.context.front());
    unit.first_partner = std::max(unit.first_partner, unit.context.back() + 1);
  }
  return unit;
}

}  // namespace epicore
