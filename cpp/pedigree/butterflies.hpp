// Passes over one number for each inheritance vector. `values` is aligned to a cache line, and
// `count` is a power of two.
#pragma once

#include <cstdint>
#include <span>

namespace epicore {

inline constexpr int64_t kLeastValues = 8;

void walsh_transform(double* values, int64_t count);

// Flips each bit, and each of the `masks`, with chance `theta`. The result is not normalised,
// and may replace `before`.
void recombine(double* values, const double* before, int64_t count, std::span<const uint32_t> masks,
               double theta);

// Writes a * b * scale, where a null `b` stands for ones, and returns the sum of what it wrote.
double multiply(double* product, const double* a, const double* b, double scale, int64_t count);

}  // namespace epicore
