// Takes samples out of rows of bits.
#pragma once

#include <bit>

#include "run/buffer.hpp"
#include "simd/vector.hpp"

namespace epicore {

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

  // Writes kept() / 64 + 1 words. Each word of the row is first shifted down by `shift` bits.
  void apply(const uint64_t* row, uint64_t* __restrict squeezed, int shift = 0) const {
    uint64_t* __restrict packed = packed_.data();
    for (int w = 0; w < words_; w += kWords) {
      const Plan& plan = plans_[w / kWords];
      Words bits = load<Words>(row + w) >> shift & plan.mask;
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

}  // namespace epicore
