#include "text/codes.hpp"

#include <algorithm>

namespace epicore {

std::vector<uint8_t> codes_in(CodeView matrix) {
  bool seen[256] = {};
  for (int64_t i = 0; i < matrix.rows * matrix.columns; ++i) seen[matrix.codes[i]] = true;
  std::vector<uint8_t> codes;
  for (int code = 0; code < 256; ++code) {
    if (seen[code]) codes.push_back(code);
  }
  return codes;
}

// Few codes occur, so comparing a tile with each of them as vectors beats scattered increments.
void tally_codes(CodeView matrix, const std::vector<uint8_t>& codes, int32_t* counts) {
  constexpr int64_t kRows = 128, kColumns = 512;
  std::fill_n(counts, codes.size() * matrix.columns, 0);
  for (int64_t top = 0; top < matrix.rows; top += kRows) {
    for (int64_t left = 0; left < matrix.columns; left += kColumns) {
      const int width = std::min(kColumns, matrix.columns - left);
      for (size_t c = 0; c < codes.size(); ++c) {
        const uint8_t code = codes[c];
        uint8_t sums[kColumns] = {};
        for (int64_t row = top; row < std::min(top + kRows, matrix.rows); ++row) {
          const uint8_t* cells = matrix.codes + row * matrix.columns + left;
          for (int i = 0; i < width; ++i) sums[i] += cells[i] == code;
        }
        for (int i = 0; i < width; ++i) counts[c * matrix.columns + left + i] += sums[i];
      }
    }
  }
}

void translate_codes(CodeView matrix, int64_t first, int64_t count, const int8_t* tables,
                     const int32_t* choices, int8_t* __restrict values) {
  for (int64_t row = 0; row < matrix.rows; ++row, values += count) {
    const uint8_t* cells = matrix.codes + row * matrix.columns + first;
    for (int64_t i = 0; i < count; ++i) values[i] = tables[256 * choices[i] + cells[i]];
  }
}

}  // namespace epicore
