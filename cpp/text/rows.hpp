// Writes the rows of a table as tab-separated UTF-8.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace epicore {

struct Column {
  enum class Kind { kInteger, kReal, kText };

  Kind kind;
  const void* cells;    // int64_t, double, or UTF-32 that is padded with zeros
  int64_t letters = 0;  // in each cell of a text column
};

// Reals are as printf's %.10g, and NaN is NA. Text is quoted as in CSV, and gets an apostrophe
// before any of the `formula_starts`.
std::string format_rows(std::span<const Column> columns, int64_t rows,
                        std::u32string_view formula_starts);

}  // namespace epicore
