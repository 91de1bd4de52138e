// Sets of samples as rows of 64-bit words: counting them, and squeezing samples out of them.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "run/buffer.hpp"
#include "simd/vector.hpp"

namespace epicore::barcode {

using Words [[gnu::vector_size(kVectorBytes)]] = uint64_t;
inline constexpr int kWords = kVectorBytes / 8;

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
  uint64_t sum = 0;
  for (int e = 0; e < kWords; ++e) sum += sums[e];
  return sum;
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

// Keeps the bits of a row that a mask selects, and closes the gaps. A bit moves down by the number
// of gaps below it, in steps of 1, 2, 4, ... 32. The steps are planned once for each mask.
class Squeezer {
 public:
  // Masks and rows must be readable for kWords - 1 words past their end.
  void plan(const uint64_t* mask, int words) {
    words_ = words;
    plans_.reserve(divide_up(words, kWords));
    places_.reserve(words);
    packed_.reserve(round_up(words, kWords));
    for (int w = 0; w < words; w += kWords) {
      Plan& plan = plans_[w / kWords];
      Words kept = plan.mask = load<Words>(mask + w), gaps = ~kept << 1;
      for (int step = 0; step < kSteps; ++step) {
        Words odd = gaps;  // the parity of the gaps below each bit
        for (int shift = 1; shift < 64; shift *= 2) odd ^= odd << shift;
        const Words moving = plan.moves[step] = odd & kept;
        kept = (kept ^ moving) | moving >> (1 << step);
        gaps &= ~odd;
      }
    }
    kept_ = 0;
    for (int w = 0; w < words; ++w) {
      const int start = kept_;
      kept_ += std::popcount(mask[w]);
      places_[w] = {start / 64, start % 64, start / 64 == kept_ / 64 ? ~uint64_t{0} : 0};
    }
  }

  int kept() const { return kept_; }

  // Writes kept() / 64 + 1 words.
  void apply(const uint64_t* row, uint64_t* __restrict squeezed) const {
    uint64_t* __restrict packed = packed_.data();
    for (int w = 0; w < words_; w += kWords) {
      const Plan& plan = plans_[w / kWords];
      Words bits = load<Words>(row + w) & plan.mask;
      for (int step = 0; step < kSteps; ++step) {
        const Words moving = bits & plan.moves[step];
        bits = (bits ^ moving) | moving >> (1 << step);
      }
      store(packed + w, bits);
    }
    uint64_t open = 0;
    for (int w = 0; w < words_; ++w) {
      const Place place = places_[w];
      squeezed[place.word] = open |= packed[w] << place.shift;
      open = (open & place.stays) | packed[w] >> 1 >> (63 - place.shift);
    }
    squeezed[kept_ / 64] = open;
  }

 private:
  static constexpr int kSteps = 6;
  struct Plan {
    Words mask, moves[kSteps];
  };
  struct Place {
    int word, shift;
    uint64_t stays;  // all ones unless this word's bits fill the output word
  };

  int words_ = 0, kept_ = 0;
  Buffer<Plan> plans_;
  Buffer<Place> places_;
  Buffer<uint64_t> packed_;
};

}  // namespace epicore::barcode
