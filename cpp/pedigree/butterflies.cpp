#include "pedigree/butterflies.hpp"

#include <array>
#include <bit>
#include <utility>

#include "simd/vector.hpp"

namespace epicore {
namespace {

constexpr int kWidth = kVectorBytes / sizeof(double);
constexpr auto kEveryLane = std::make_integer_sequence<int, kWidth>();

template <int Mask, int... Lane>
Doubles flip_lanes(Doubles x, std::integer_sequence<int, Lane...>) {
  return __builtin_shufflevector(x, x, (Lane ^ Mask)...);
}

template <int Bit, int... Lane>
Doubles lane_signs(std::integer_sequence<int, Lane...>) {
  return Doubles{(Lane & Bit ? -1.0 : 1.0)...};
}

// A butterfly is step(own value, partner's value, sign), with sign -1 on the side whose bit is set.
template <int Bit = 1>
Doubles step_lanes(Doubles x, auto step) {
  if constexpr (Bit < kWidth) {
    x = step(x, flip_lanes<Bit>(x, kEveryLane), lane_signs<Bit>(kEveryLane));
    return step_lanes<2 * Bit>(x, step);
  }
  return x;
}

// The butterflies of the top bits, which choose among `Ways` parts of `part` vectors each.
template <int Ways, bool WithLanes>
void step_parts(double* values, const double* before, int64_t part, auto step) {
  for (int64_t i = 0; i < part; ++i) {
    Doubles x[Ways];
#pragma GCC unroll 8
    for (int way = 0; way < Ways; ++way) {
      x[way] = load<Doubles>(before + (way * part + i) * kWidth);
      if constexpr (WithLanes) x[way] = step_lanes(x[way], step);
    }
#pragma GCC unroll 8
    for (int bit = 1; bit < Ways; bit *= 2) {
#pragma GCC unroll 8
      for (int way = 0; way < Ways; ++way) {
        if (way & bit) continue;
        const Doubles low = x[way], high = x[way + bit];
        x[way] = step(low, high, 1.0);
        x[way + bit] = step(high, low, -1.0);
      }
    }
#pragma GCC unroll 8
    for (int way = 0; way < Ways; ++way) store(values + (way * part + i) * kWidth, x[way]);
  }
}

// Depth first, so that all but the top bits are done within a cache.
void step_bits(double* values, const double* before, int64_t vectors, auto step) {
  if (vectors == 1) return step_parts<1, true>(values, before, 1, step);
  if (vectors == 2) return step_parts<2, true>(values, before, 1, step);
  if (vectors == 4) return step_parts<4, true>(values, before, 1, step);
  if (vectors == 8) return step_parts<8, true>(values, before, 1, step);
  const int ways = vectors == 16 ? 2 : vectors == 32 ? 4 : 8;
  const int64_t part = vectors / ways;
  for (int64_t start = 0; start < vectors * kWidth; start += part * kWidth) {
    step_bits(values + start, before + start, part, step);
  }
  if (ways == 2) step_parts<2, false>(values, values, part, step);
  if (ways == 4) step_parts<4, false>(values, values, part, step);
  if (ways == 8) step_parts<8, false>(values, values, part, step);
}

template <int LaneMask>
void mix_with_flipped(double* values, int64_t vectors, uint32_t vector_mask, double odds) {
  const int64_t top = std::bit_floor(vector_mask);
  for (int64_t i = 0; i < vectors; i = (i + 1 + top) & ~top) {
    double *here = values + i * kWidth, *there = values + (i ^ vector_mask) * kWidth;
    const Doubles a = load<Doubles>(here), b = load<Doubles>(there);
    store(here, a + odds * flip_lanes<LaneMask>(b, kEveryLane));
    store(there, b + odds * flip_lanes<LaneMask>(a, kEveryLane));
  }
}

constexpr auto kMixers = []<int... LaneMask>(std::integer_sequence<int, LaneMask...>) {
  return std::array{&mix_with_flipped<LaneMask>...};
}(kEveryLane);

}  // namespace

void walsh_transform(double* values, int64_t count) {
  step_bits(values, values, count / kWidth,
            [](Doubles own, Doubles partner, auto sign) { return partner + sign * own; });
}

void recombine(double* values, const double* before, int64_t count, std::span<const uint32_t> masks,
               double theta) {
  const double odds = theta / (1 - theta);
  step_bits(values, before, count / kWidth,
            [odds](Doubles own, Doubles partner, auto) { return own + odds * partner; });
  for (uint32_t mask : masks) kMixers[mask % kWidth](values, count / kWidth, mask / kWidth, odds);
}

double multiply(double* product, const double* a, const double* b, double scale, int64_t count) {
  Doubles sums{};
  for (int64_t i = 0; i < count; i += kWidth) {
    Doubles x = load<Doubles>(a + i) * scale;
    if (b) x *= load<Doubles>(b + i);
    store(product + i, x);
    sums += x;
  }
  double sum = 0;
  for (int lane = 0; lane < kWidth; ++lane) sum += sums[lane];
  return sum;
}

}  // namespace epicore
