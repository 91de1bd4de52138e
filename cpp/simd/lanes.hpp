// One number for each bit of a vector, and the transposition that gets them there.
#pragma once

#include <bit>
#include <utility>

#include "simd/vector.hpp"

namespace epicore {

// A lane is one bit position of a vector: lane l is bit l % 32 of element l / 32.
inline constexpr int kLanes = kVectorBytes * 8;
inline constexpr int kSlices = 32;

// Slice k holds the lanes at bit k of every element, which is how a transposition leaves them.
template <class Vector>
struct Lanes {
  Vector slice[kSlices];

  auto at(int lane) const { return slice[lane % kSlices][lane / kSlices]; }
  void set(int lane, auto value) { slice[lane % kSlices][lane / kSlices] = value; }
};

// The lanes for which test(slice number) is true.
inline Bits select_lanes(auto test) {
  Bits chosen{};
#pragma GCC unroll 32
  for (int k = 0; k < kSlices; ++k) chosen = test(k) ? chosen | (1u << k) : chosen;
  return chosen;
}

// Lanes 0 to count - 1.
inline Bits first_lanes(int64_t count) {
  Bits chosen{};
  for (int e = 0; e < kElements && count > 0; ++e, count -= 32) {
    chosen[e] = count >= 32 ? ~0u : (1u << count) - 1;
  }
  return chosen;
}

inline void for_each_lane(Bits chosen, auto visit) {
  if (!any(chosen)) return;
  for (int e = 0; e < kElements; ++e) {
    for (uint32_t rest = chosen[e]; rest; rest &= rest - 1) visit(32 * e + std::countr_zero(rest));
  }
}

// Transposes every Size x Size block of bits across `rows`. Short steps come first, so that rows
// which the compiler knows to be zero stay so for longest.
template <int Size, int Step = 1>
[[gnu::always_inline]] inline void transpose_bits(Bits (&rows)[Size]) {
  constexpr uint32_t low = 0xffffffffu / ((1u << Step) + 1);
#pragma GCC unroll 32
  for (int i = 0; i < Size; ++i) {
    if (i & Step) continue;
    const Bits a = rows[i], b = rows[i + Step];
    rows[i] = (a & low) | ((b << Step) & ~low);
    rows[i + Step] = ((a >> Step) & low) | (b & ~low);
  }
  if constexpr (2 * Step < Size) transpose_bits<Size, 2 * Step>(rows);
}

// Interleaves the elements of one half (0 or 1) of each vector.
template <int Half, int... I>
inline Bits interleave(Bits a, Bits b, std::integer_sequence<int, I...>) {
  return Bits{(I % 2 ? b : a)[Half * kElements / 2 + I / 2]...};
}

inline void transpose_elements(Bits (&rows)[kElements]) {
  constexpr auto kAll = std::make_integer_sequence<int, kElements>();
#pragma GCC unroll 4
  for (int round = 1; round < kElements; round *= 2) {
    Bits mixed[kElements];
#pragma GCC unroll 8
    for (int i = 0; i < kElements / 2; ++i) {
      mixed[2 * i] = interleave<0>(rows[i], rows[i + kElements / 2], kAll);
      mixed[2 * i + 1] = interleave<1>(rows[i], rows[i + kElements / 2], kAll);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kElements; ++i) rows[i] = mixed[i];
  }
}

}  // namespace epicore
