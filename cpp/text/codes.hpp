// Passes over a rows x columns matrix of one-byte codes.
#pragma once

#include <cstdint>
#include <vector>

namespace epicore {

struct CodeView {
  const uint8_t* codes;
  int64_t rows, columns;
};

// The codes that occur, in rising order.
std::vector<uint8_t> codes_in(CodeView matrix);

// Writes `codes` x columns counts.
void tally_codes(CodeView matrix, const std::vector<uint8_t>& codes, int32_t* counts);

// Writes rows x `count` values for the columns from `first`, each through its own choice among
// `tables` of 256 entries.
void translate_codes(CodeView matrix, int64_t first, int64_t count, const int8_t* tables,
                     const int32_t* choices, int8_t* values);

}  // namespace epicore
