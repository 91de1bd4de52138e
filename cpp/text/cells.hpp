// The cells of a delimited table, at one byte for each cell that holds a common word.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace epicore {

// The code of a cell that holds none of the common words. Its text is kept with its column.
inline constexpr uint8_t kUncommon = 255;

// The line on which a row starts, and how many cells it has: kOpenQuote if it never ends.
struct BadRow {
  int64_t line = 0, cells = 0;
};
inline constexpr int64_t kOpenQuote = -1;

class Cells {
 public:
  // A space as `separator` stands for any run of blanks. `words` have at most seven bytes each,
  // and the first is empty.
  Cells(char separator, int64_t columns, std::vector<std::string> words);

  // Adds whole lines, of which the last ends in '\n'. Empty rows and comments are skipped. Stops at
  // a row of the wrong width and returns it; otherwise the line that is returned is 0.
  BadRow add(std::string_view text, int64_t first_line);

  int64_t columns() const { return uncommon_.size(); }
  int64_t rows() const { return lines_.size(); }
  const std::vector<int64_t>& lines() const { return lines_; }
  const uint8_t* codes() const { return codes_.get(); }  // rows x columns

  std::vector<std::string_view> texts(int64_t column) const;

  // Writes rows x `columns` values: NaN for the words in `missing`, which are in lower case, and
  // infinity for whatever is no finite number. A comma is a decimal mark, except that "1,234" needs
  // another cell, or semicolons as separators, to show that it is no thousand.
  void numbers(std::span<const int64_t> columns, std::span<const std::string> missing,
               double* values) const;

 private:
  static constexpr int kSlots = 2048;
  struct Release {
    void operator()(uint8_t* bytes) const { std::free(bytes); }
  };

  void reserve(size_t bytes);
  int slot_of(uint64_t key) const;
  uint8_t code_of(std::string_view word) const;
  int64_t short_words(const char*& at, uint8_t* codes, int64_t room) const;
  bool next_cell(const char*& at, const char* end, std::string_view& cell);

  char separator_;
  std::vector<std::string> words_, uncommon_;
  std::array<uint8_t, 256> code_of_byte_;
  std::vector<uint8_t> code_of_two_bytes_ = std::vector<uint8_t>(1 << 16, kUncommon);
  std::array<uint64_t, kSlots> keys_{};
  std::array<uint8_t, kSlots> code_in_slot_;
  std::unique_ptr<uint8_t, Release> codes_;
  size_t capacity_ = 0;
  std::vector<int64_t> lines_;
  std::string unquoted_;
  int64_t line_ = 0;
};

}  // namespace epicore
