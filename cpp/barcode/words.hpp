// Counting sets of samples, which are rows of 64-bit words.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "run/buffer.hpp"
#include "simd/squeezer.hpp"

namespace epicore::barcode {

// Calls `visit` with `value` as a constant, so that loops over it unroll; or with 0 above `Most`.
template <int Most>
[[gnu::always_inline]] inline auto with_constant(int value, const auto& visit) {
  if constexpr (Most > 0) {
    if (value != Most) return with_constant<Most - 1>(value, visit);
  }
  return visit(std::integral_constant<int, Most>{});
}

// The set bits in at(0), at(kWords), ... up to word `words`, a multiple of kWords.
[[gnu::always_inline]] inline int count_vectors(int64_t words, const auto& at) {
  constexpr uint64_t kEachByte = ~uint64_t{0} / 255;
  constexpr int64_t kBeforeOverflow = 30 * kWords;  // a byte gains at most 8 from each vector
  const auto nibbles = [](Words x) {
    x -= x >> 1 & 0x55 * kEachByte;
    return (x & 0x33 * kEachByte) + (x >> 2 & 0x33 * kEachByte);
  };
  Words sums{};
  for (int64_t w = 0; w < words;) {
    Words bytes{};
    const auto add = [&](Words x) {
      bytes += (x & 0x0f * kEachByte) + (x >> 4 & 0x0f * kEachByte);
    };
    const int64_t end = std::min(words, w + kBeforeOverflow);
    for (; w + 3 * kWords <= end; w += 3 * kWords) {
      Bits ones = Bits(at(w));
      const Bits twos = carry_save(ones, Bits(at(w + kWords)), Bits(at(w + 2 * kWords)));
      add(nibbles(Words(ones)) + 2 * nibbles(Words(twos)));
    }
    for (; w < end; w += kWords) add(nibbles(at(w)));
    constexpr uint64_t kLowBytes = 0x00ff00ff00ff00ff;
    bytes = (bytes & kLowBytes) + (bytes >> 8 & kLowBytes);
    bytes += bytes >> 32;
    sums += (bytes + (bytes >> 16)) & 0xffff;
  }
  return sum_of(sums);
}

// The samples that two rows share.
[[gnu::always_inline]] inline int count_shared(const uint64_t* a, const uint64_t* b, int words) {
  int count = 0, w = 0;
  if (words >= 24) {
    w = words / kWords * kWords;
    count = count_vectors(w, [&](int64_t v) { return load<Words>(a + v) & load<Words>(b + v); });
  }
  for (; w < words; ++w) count += std::popcount(a[w] & b[w]);
  return count;
}

}  // namespace epicore::barcode
