// Turns sets of samples into the lists of row numbers that row sums take.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "genotype/row_sums.hpp"

namespace epicore {

using RowList = std::span<const uint32_t>;

// Entries that listing and padding may write past the true end of a list.
inline constexpr int kListSlack = 64;

// Appends first_row + the position of each set bit, and returns the new end. `density` is roughly
// the bits set in a word; it only chooses the method.
uint32_t* list_bits(uint32_t* end, std::span<const uint64_t> words, uint32_t first_row,
                    float density);

// Lists the set bits of word(first) to word(last - 1), of which there are about `expected`.
inline uint32_t* list_rows(uint32_t* end, int64_t first, int64_t last, double expected, auto word) {
  constexpr int64_t kAtATime = 64;
  const float density = expected / (last - first);
  for (; first < last; first += kAtATime) {
    uint64_t words[kAtATime];
    const int64_t count = std::min(kAtATime, last - first);
    for (int64_t w = 0; w < count; ++w) words[w] = word(first + w);
    end = list_bits(end, {words, size_t(count)}, 64 * first, density);
  }
  return end;
}

// Fills a list up to a whole number of steps with a row that adds nothing, and one step beyond.
inline RowList pad_rows(const uint32_t* begin, uint32_t* end, uint32_t blank) {
  std::fill_n(end, 2 * kStep, blank);
  return {begin, size_t(end - begin + kStep - 1) / kStep * kStep};
}

// Row number(i). It also asks the cache for the row a step later, which no processor foresees.
[[gnu::always_inline]] inline const auto& listed_row(const auto* rows, auto number, int64_t i) {
  __builtin_prefetch(rows + number(i + kStep));
  return rows[number(i)];
}

}  // namespace epicore
