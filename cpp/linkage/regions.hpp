// Choosing sets of columns that lie in different regions.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace epicore::linkage {

// The numbers of up to `count` sets: the highest, then the highest that is not near an earlier one,
// and so on. Two sets are near if each column's place is within `distance` of its counterpart's.
// Ties go to the lower columns.
std::vector<int64_t> distinct_sets(std::span<const int32_t> sets, std::span<const double> values,
                                   std::span<const double> places, double distance, size_t count);

}  // namespace epicore::linkage
