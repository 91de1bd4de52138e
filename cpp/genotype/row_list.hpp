// Turns sets of samples into the lists of row numbers that row sums take.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "genotype/row_sums.hpp"

namespace epicore {

using RowList = std::span<const uint32_t>;

// Entries that `append_rows` and `pad_rows` may write past the true end of a list.
inline constexpr int kListSlack = kStep;

namespace detail {

struct BytePositions {
  alignas(32) uint32_t positions[256][8] = {};
  uint8_t counts[256] = {};

  constexpr BytePositions() {
    for (int byte = 0; byte < 256; ++byte) {
      for (int bit = 0; bit < 8; ++bit) {
        if (byte >> bit & 1) positions[byte][counts[byte]++] = bit;
      }
    }
  }
};
inline constexpr BytePositions kBytePositions;

}  // namespace detail

// Appends first + the position of each set bit, and returns the new end. It has no branches,
// which would be mispredicted all the time.
inline uint32_t* append_rows(uint32_t* end, uint64_t bits, uint32_t first) {
  using Eight [[gnu::vector_size(32)]] = uint32_t;
  Eight offset = Eight{} + first;
#pragma GCC unroll 8
  for (int byte = 0; byte < 8; ++byte, bits >>= 8, offset += 8) {
    store(end, load<Eight>(detail::kBytePositions.positions[bits & 0xff]) + offset);
    end += detail::kBytePositions.counts[bits & 0xff];
  }
  return end;
}

// The same, but faster for words with at most a few bits set.
inline uint32_t* append_few_rows(uint32_t* end, uint64_t bits, uint32_t first) {
  uint32_t* const new_end = end + std::popcount(bits);
  do {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i, bits &= bits - 1) *end++ = first + std::countr_zero(bits);
  } while (bits);
  return new_end;
}

// Lists the set bits of word(first) to word(last - 1), given roughly how many there are.
inline uint32_t* list_rows(uint32_t* end, int64_t first, int64_t last, double expected, auto word) {
  if (expected < 2.5 * (last - first)) {
    for (int64_t w = first; w < last; ++w) end = append_few_rows(end, word(w), 64 * w);
  } else {
    for (int64_t w = first; w < last; ++w) end = append_rows(end, word(w), 64 * w);
  }
  return end;
}

// Fills a list up to a whole number of steps with a row that adds nothing.
inline RowList pad_rows(const uint32_t* begin, uint32_t* end, uint32_t blank) {
  std::fill_n(end, kStep, blank);
  return {begin, size_t(end - begin + kStep - 1) / kStep * kStep};
}

}  // namespace epicore
