#include "linkage/regions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace epicore::linkage {

std::vector<int64_t> distinct_sets(std::span<const int32_t> sets, std::span<const double> values,
                                   std::span<const double> places, double distance, size_t count) {
  const auto set = [&, order = sets.size() / std::max<size_t>(1, values.size())](int64_t n) {
    return sets.subspan(n * order, order);
  };
  const auto higher = [&](int64_t a, int64_t b) {
    if (values[a] != values[b]) return values[a] > values[b];
    return std::ranges::lexicographical_compare(set(a), set(b));
  };
  const auto close = [&](int32_t a, int32_t b) {
    return std::abs(places[a] - places[b]) <= distance;
  };
  std::vector<int64_t> rest(values.size()), chosen;
  std::iota(rest.begin(), rest.end(), 0);
  const auto taken = [&](int64_t n) {
    return std::ranges::any_of(
        chosen, [&](int64_t m) { return std::ranges::equal(set(n), set(m), close); });
  };

  // Most sets are near the first few, so only the best of what is left is ever sorted.
  for (size_t batch = 256; !rest.empty() && chosen.size() < count; batch *= 2) {
    const auto end = rest.begin() + std::min(batch, rest.size());
    std::ranges::partial_sort(rest, end, higher);
    for (auto next = rest.begin(); next != end && chosen.size() < count; ++next) {
      if (!taken(*next)) chosen.push_back(*next);
    }
    rest.erase(rest.begin(), end);
    if (chosen.size() < count) std::erase_if(rest, taken);
  }
  return chosen;
}

}  // namespace epicore::linkage
