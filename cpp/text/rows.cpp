#include "text/rows.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <string_view>

namespace epicore {
namespace {

constexpr int kLongestNumber = 24, kAscii = 128;
using AsciiSet = std::array<bool, kAscii + 1>;  // the last entry stands for all other letters

constexpr auto kTriples = [] {
  std::array<uint32_t, 1000> digits;  // with the first in the lowest byte
  for (int n = 0; n < 1000; ++n) digits[n] = n / 100 | n / 10 % 10 << 8 | n % 10 << 16;
  return digits;
}();

char* write_real(char* at, double value) {
  if (std::isnan(value)) return std::copy_n("NA", 2, at);
  // Positions and probabilities have few decimals, and integer arithmetic writes those far faster.
  const double millionths = std::nearbyint(value * 1e6);
  const bool is_plain = !std::signbit(value) && (value == 0 || (value >= 1e-4 && value < 1e4));
  if (!is_plain || millionths / 1e6 != value || std::endian::native != std::endian::little) {
    return std::to_chars(at, at + kLongestNumber, value, std::chars_format::general, 10).ptr;
  }
  const uint32_t whole = int64_t(millionths) / 1'000'000, part = int64_t(millionths) % 1'000'000;
  at = std::to_chars(at, at + kLongestNumber, whole).ptr;
  const uint64_t digits = uint64_t(kTriples[part / 1000]) << 8 | uint64_t(kTriples[part % 1000])
                                                                     << 32;
  const uint64_t letters = digits + 0x303030303030'2e;  // ".000000"
  std::memcpy(at, &letters, sizeof letters);
  return at + (std::bit_width(digits) + 7) / 8;
}

char* write_letter(char* at, char32_t letter) {
  if (letter < 0x80) return *at = letter, at + 1;
  const int more = letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
  *at++ = (0xff80 >> more) | letter >> 6 * more;
  for (int i = more - 1; i >= 0; --i) *at++ = 0x80 | (letter >> 6 * i & 0x3f);
  return at;
}

char* write_text(char* at, std::u32string_view text, bool is_alone,
                 const AsciiSet& is_formula_start) {
  while (!text.empty() && text.back() == 0) text.remove_suffix(1);
  bool quoted = is_alone && text.empty();  // or the row would be a blank line
  for (char32_t c : text) quoted |= c == '\t' || c == '\n' || c == '\r' || c == '"';
  if (quoted) *at++ = '"';
  if (!text.empty() && is_formula_start[std::min<size_t>(text[0], kAscii)]) *at++ = '\'';
  for (char32_t letter : text) {
    if (letter == '"') *at++ = '"';
    at = write_letter(at, letter);
  }
  if (quoted) *at++ = '"';
  return at;
}

}  // namespace

std::string format_rows(std::span<const Column> columns, int64_t rows,
                        std::u32string_view formula_starts) {
  AsciiSet is_formula_start{};
  for (char32_t letter : formula_starts) is_formula_start.at(letter) = true;
  size_t longest_row = 0;
  for (const Column& column : columns) longest_row += kLongestNumber + 1 + 4 * column.letters;
  std::string text;
  size_t used = 0;
  for (int64_t row = 0; row < rows && !columns.empty(); ++row) {
    if (text.size() < used + longest_row) text.resize(2 * used + longest_row);
    char* at = text.data() + used;
    for (const auto [kind, cells, letters] : columns) {
      if (kind == Column::Kind::kReal) {
        at = write_real(at, static_cast<const double*>(cells)[row]);
      } else if (kind == Column::Kind::kInteger) {
        at = std::to_chars(at, at + kLongestNumber, static_cast<const int64_t*>(cells)[row]).ptr;
      } else {
        const char32_t* cell = static_cast<const char32_t*>(cells) + row * letters;
        at = write_text(at, {cell, size_t(letters)}, columns.size() == 1, is_formula_start);
      }
      *at++ = '\t';
    }
    at[-1] = '\n';
    used = at - text.data();
  }
  text.resize(used);
  return text;
}

}  // namespace epicore
