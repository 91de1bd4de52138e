#include "text/cells.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace epicore {
namespace {

constexpr size_t kLongestWord = 7;
constexpr double kNoNumber = std::numeric_limits<double>::infinity();

bool is_blank(char c) { return c == ' ' || c == '\t'; }

uint64_t key_of(std::string_view word) {
  uint64_t key = 1;
  for (const uint8_t byte : word) key = key << 8 | byte;
  return key;
}

// Takes the next of a column's uncommon cells, each of which ends in a zero byte.
std::string_view take(const char*& at) {
  const std::string_view text(at);
  at += text.size() + 1;
  return text;
}

bool parse(std::string_view text, double& value) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + text.starts_with('+'), end, value);
  return error == std::errc() && stop == end && std::isfinite(value);
}

struct Number {
  double value;
  bool has_comma = false, may_be_thousands = false;
};

Number number_of(std::string_view text, std::span<const std::string> missing) {
  double value;
  if (parse(text, value)) return {value};
  std::string plain(text);
  for (char& c : plain) c = c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
  if (std::ranges::count(missing, plain)) return {std::nan("")};
  if (constexpr std::string_view kMinusSign = "\xe2\x88\x92"; plain.starts_with(kMinusSign))
    plain.replace(0, kMinusSign.size(), "-");
  const size_t comma = plain.find(',');
  if (comma == plain.npos) return {parse(plain, value) ? value : kNoNumber};
  plain[comma] = '.';
  if (!parse(plain, value)) return {kNoNumber};
  return {value, true, plain.size() == comma + 4 && std::abs(value) >= 1 && std::abs(value) < 1000};
}

}  // namespace

Cells::Cells(char separator, int64_t columns, std::vector<std::string> words)
    : separator_(separator), words_(std::move(words)), uncommon_(columns) {
  if (words_.empty() || words_.size() > kUncommon || !words_[0].empty() || columns < 1)
    throw std::invalid_argument("give a column, and up to 255 words of which the first is empty");
  code_of_byte_.fill(kUncommon);
  code_in_slot_.fill(kUncommon);
  for (size_t code = 0; code < words_.size(); ++code) {
    const std::string& word = words_[code];
    const int slot = slot_of(key_of(word));
    keys_[slot] = key_of(word);
    code_in_slot_[slot] = code;
    if (word.size() == 1) code_of_byte_[uint8_t(word[0])] = code;
    if (word.size() == 2) code_of_two_bytes_[uint16_t(key_of(word))] = code;
  }
}

int Cells::slot_of(uint64_t key) const {
  int slot = (key * 0x9e3779b97f4a7c15 >> 40) % kSlots;
  while (keys_[slot] != key && keys_[slot] != 0) slot = (slot + 1) % kSlots;
  return slot;
}

uint8_t Cells::code_of(std::string_view word) const {
  return word.size() > kLongestWord ? kUncommon : code_in_slot_[slot_of(key_of(word))];
}

// realloc moves a large block by remapping it, so growing never holds two copies.
void Cells::reserve(size_t bytes) {
  if (bytes <= capacity_) return;
  bytes += bytes / 4;
  auto* grown = static_cast<uint8_t*>(std::realloc(codes_.get(), bytes));
  if (!grown) throw std::bad_alloc();
  (void)codes_.release();
  codes_.reset(grown);
  capacity_ = bytes;
}

// Codes the run of common words of one or two bytes that most of a row is, and returns its length.
int64_t Cells::short_words(const char*& start, uint8_t* __restrict codes, int64_t room) const {
  const auto* at = reinterpret_cast<const uint8_t*>(start);
  const uint8_t separator = separator_, *two_bytes = code_of_two_bytes_.data();
  int64_t count = 0;
  for (uint8_t code; count < room && at[0] != '\n'; codes[count++] = code) {
    if (at[1] == separator && (code = code_of_byte_[at[0]]) != kUncommon) {
      at += 2;
    } else if ((code = two_bytes[at[0] << 8 | at[1]]) != kUncommon && at[2] == separator) {
      at += 3;
    } else {
      break;
    }
  }
  start = reinterpret_cast<const char*>(at);
  return count;
}

// Leaves `at` on the separator or line end after the cell. False if a quote is never closed.
bool Cells::next_cell(const char*& at, const char* end, std::string_view& cell) {
  const char separator = separator_, other = separator == ' ' ? '\t' : separator;
  const char* stop = at;
  while (is_blank(*stop) && *stop != separator) ++stop;
  const bool quoted = *stop == '"';
  if (quoted) {
    unquoted_.clear();
    for (++stop; *stop != '"' || *++stop == '"'; ++stop) {
      if (stop + 1 == end) return false;
      line_ += *stop == '\n';
      unquoted_ += *stop;
    }
  }
  const char* start = stop;
  while (*stop != separator && *stop != other && *stop != '\n') ++stop;
  cell = {start, stop};
  if (quoted) {
    cell = unquoted_.append(cell);
    while (!cell.empty() && is_blank(cell.front())) cell.remove_prefix(1);
  }
  while (!cell.empty() && is_blank(cell.back())) cell.remove_suffix(1);
  at = stop;
  return true;
}

BadRow Cells::add(std::string_view text, int64_t first_line) {
  if (!text.ends_with('\n') || text.find('\0') != text.npos)
    throw std::invalid_argument("give whole lines of text");
  const int64_t width = columns();
  const char separator = separator_;
  reserve(rows() * width + text.size() + width);
  const char *at = text.data(), *end = at + text.size();
  std::vector<std::pair<int64_t, size_t>> grown;  // to take back the cells of a comment
  for (line_ = first_line; at < end; ++line_, ++at) {
    const int64_t line = line_;
    const bool comment = *at == '#';
    uint8_t* row = codes_.get() + rows() * width;
    int64_t cells = 0, filled = 0;  // `filled` ends after the last cell that is not empty
    grown.clear();
    for (;; ++at) {
      if (const int64_t run = cells < width ? short_words(at, row + cells, width - cells) : 0)
        filled = cells += run;
      if (separator == ' ') {
        while (is_blank(*at)) ++at;
        if (*at == '\n') break;
      }
      std::string_view cell;
      if (!next_cell(at, end, cell)) return {line, kOpenQuote};
      if (cells < width && (row[cells] = code_of(cell)) == kUncommon) {
        if (comment) grown.emplace_back(cells, uncommon_[cells].size());
        uncommon_[cells].append(cell).push_back('\0');
      }
      ++cells;
      if (!cell.empty()) filled = cells;
      if (*at == '\n') break;
    }
    const bool fits = cells >= width && filled <= width;
    if (comment && (!fits || filled == 1)) {
      for (const auto& [column, size] : grown) uncommon_[column].resize(size);
    } else if (filled && !fits) {
      return {line, cells};
    } else if (filled) {
      lines_.push_back(line);
    }
  }
  return {};
}

std::vector<std::string_view> Cells::texts(int64_t column) const {
  const char* next = uncommon_.at(column).c_str();
  std::vector<std::string_view> texts(rows());
  for (int64_t row = 0; row < rows(); ++row) {
    const uint8_t code = codes()[row * columns() + column];
    texts[row] = code == kUncommon ? take(next) : std::string_view(words_[code]);
  }
  return texts;
}

void Cells::numbers(std::span<const int64_t> chosen, std::span<const std::string> missing,
                    double* values) const {
  std::vector<Number> common;
  for (const std::string& word : words_) common.push_back(number_of(word, missing));
  std::vector<const char*> next;
  for (const int64_t column : chosen) next.push_back(uncommon_.at(column).c_str());

  bool commas_are_decimal = separator_ == ';';
  std::vector<double*> doubtful;
  for (int64_t row = 0; row < rows(); ++row) {
    for (size_t i = 0; i < chosen.size(); ++i, ++values) {
      const uint8_t code = codes()[row * columns() + chosen[i]];
      const Number number = code == kUncommon ? number_of(take(next[i]), missing) : common[code];
      *values = number.value;
      commas_are_decimal |= number.has_comma && !number.may_be_thousands;
      if (number.may_be_thousands && !commas_are_decimal) doubtful.push_back(values);
    }
  }
  if (commas_are_decimal) return;
  for (double* value : doubtful) *value = kNoNumber;
}

}  // namespace epicore
