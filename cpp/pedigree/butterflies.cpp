#include "pedigree/butterflies.hpp"

#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "simd/vector.hpp"

namespace epicore {
namespace {

constexpr int kWidth = kVectorBytes / sizeof(double), kMostWays = 8;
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

// The butterflies among `Ways` parts of `vectors` each, which are written `stride` values apart.
template <int Ways, bool WithLanes>
void step_parts(double* values, int64_t stride, int64_t vectors, auto source_of, auto step) {
  for (int64_t i = 0; i < vectors * kWidth; i += kWidth) {
    Doubles x[Ways];
#pragma GCC unroll 8
    for (int way = 0; way < Ways; ++way) {
      x[way] = load<Doubles>(source_of(way) + i);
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
    for (int way = 0; way < Ways; ++way) store(values + way * stride + i, x[way]);
  }
}

template <bool WithLanes>
void step_ways(int ways, auto... arguments) {
  if (ways == 1) step_parts<1, WithLanes>(arguments...);
  if (ways == 2) step_parts<2, WithLanes>(arguments...);
  if (ways == 4) step_parts<4, WithLanes>(arguments...);
  if (ways == 8) step_parts<8, WithLanes>(arguments...);
}

void step_page(double* values, const double* before, int64_t vectors, auto step) {
  if (vectors <= kMostWays) {
    const auto source_of = [=](int way) { return before + way * kWidth; };
    return step_ways<true>(vectors, values, kWidth, 1, source_of, step);
  }
  const int ways = std::min<int64_t>(kMostWays, vectors / kMostWays);
  const int64_t part = vectors / ways, stride = part * kWidth;
  for (int way = 0; way < ways; ++way) {
    step_page(values + way * stride, before + way * stride, part, step);
  }
  step_ways<false>(
      ways, values, stride, part, [=](int way) { return values + way * stride; }, step);
}

// Depth first, so that all but the top bits are done within a cache. Page i of a run of `pages`
// is computed if needs[pages + i] is set. Says whether any of the run was live.
bool step_pages(Paged after, Paged before, int64_t first, int64_t pages, const uint8_t* needs,
                auto step) {
  static constexpr double kZeros[kPageValues] = {};
  if (!std::memchr(before.live + first, 1, pages)) return false;
  double* values = after.values + first * kPageValues;
  if (pages == 1) {
    step_page(values, before.values + first * kPageValues, kPageValues / kWidth, step);
    return true;
  }
  const int ways = std::min<int64_t>(kMostWays, pages);
  const int64_t part = pages / ways, stride = part * kPageValues;
  bool is_live[kMostWays];
  for (int way = 0; way < ways; ++way) {
    is_live[way] = step_pages(after, before, first + way * part, part, needs, step);
  }
  for (int64_t page = 0; page < part; ++page, values += kPageValues) {
    if (!needs[part + page]) continue;
    const double* sources[kMostWays] = {};
    for (int way = 0; way < ways; ++way)
      sources[way] = is_live[way] ? values + way * stride : kZeros;
    const auto source_of = [&](int way) { return sources[way]; };
    step_ways<false>(ways, values, stride, kPageValues / kWidth, source_of, step);
  }
  return true;
}

// Computes the `needed` pages, and those that the `masks` pair them with.
void step_bits(Paged after, Paged before, const uint8_t* needed, std::span<const uint32_t> masks,
               auto step) {
  const int64_t pages = after.pages();
  if (pages == 1) {
    after.live[0] = 1;
    return step_page(after.values, before.values, after.count / kWidth, step);
  }
  std::vector<uint8_t> needs(2 * pages, 1);
  uint8_t* whole = &needs[pages];
  if (needed) {
    std::copy_n(needed, pages, whole);
    for (uint32_t mask : masks) {
      for (int64_t page = 0; page < pages; ++page) whole[page] |= whole[page ^ mask / kPageValues];
    }
    for (int64_t run = pages / 2; run > 0; run /= 2) {
      for (int64_t i = run; i < 2 * run; ++i) needs[i] = needs[i + run] | needs[i + 2 * run];
    }
  }
  step_pages(after, before, 0, pages, needs.data(), step);
  std::copy_n(whole, pages, after.live);
}

template <int LaneMask>
void mix_with_flipped(Paged data, int64_t vector_mask, double odds) {
  const int64_t top = std::bit_floor(uint64_t(vector_mask)), vectors = data.page_values() / kWidth;
  for (int64_t page = 0, first = 0; page < data.pages(); ++page, first += vectors) {
    if (!data.live[page] || first & top) continue;
    for (int64_t i = first; i < first + vectors; i = (i + 1 + top) & ~top) {
      double *here = data.values + i * kWidth, *there = data.values + (i ^ vector_mask) * kWidth;
      const Doubles a = load<Doubles>(here), b = load<Doubles>(there);
      store(here, a + odds * flip_lanes<LaneMask>(b, kEveryLane));
      store(there, b + odds * flip_lanes<LaneMask>(a, kEveryLane));
    }
  }
}

constexpr auto kMixers = []<int... LaneMask>(std::integer_sequence<int, LaneMask...>) {
  return std::array{&mix_with_flipped<LaneMask>...};
}(kEveryLane);

}  // namespace

void walsh_transform(Paged data, const uint8_t* needed) {
  step_bits(data, data, needed, {},
            [](Doubles own, Doubles partner, auto sign) { return partner + sign * own; });
}

void recombine(Paged after, Paged before, const uint8_t* needed, std::span<const uint32_t> masks,
               double theta) {
  const double odds = theta / (1 - theta);
  step_bits(after, before, needed, masks,
            [odds](Doubles own, Doubles partner, auto) { return own + odds * partner; });
  for (uint32_t mask : masks) kMixers[mask % kWidth](after, mask / kWidth, odds);
  if (needed && after.pages() > 1) std::copy_n(needed, after.pages(), after.live);
}

double multiply(Paged data, const double* factors, double scale) {
  Doubles sums{};
  for (int64_t page = 0; page < data.pages(); ++page) {
    if (!data.live[page]) continue;
    for (int64_t i = page * kPageValues, end = i + data.page_values(); i < end; i += kWidth) {
      Doubles x = load<Doubles>(data.values + i) * scale;
      if (factors) x *= load<Doubles>(factors + i);
      store(data.values + i, x);
      sums += x;
    }
  }
  return sum_of(sums);
}

}  // namespace epicore
