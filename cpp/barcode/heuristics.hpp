// Quick searches that prove nothing. Each returns the `top` best barcodes that it met, best first.
#pragma once

#include <limits>

#include "barcode/leaders.hpp"

namespace epicore::barcode {

// Below every score but that of a barcode which nobody matches.
inline constexpr double kAnyScore = std::numeric_limits<double>::lowest();

// The particle swarm with a falling inertia weight.
std::vector<Scored> swarm(const Groups& groups, int order, int particles, int64_t iterations,
                          int64_t top, uint64_t seed);

// Tries every way to add one item to each stem: a step of a beam search.
std::vector<Scored> extend(const Groups& groups, const std::vector<Barcode>& stems, int64_t top,
                           int threads);

}  // namespace epicore::barcode
