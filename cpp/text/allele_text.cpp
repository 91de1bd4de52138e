#include "text/allele_text.hpp"

#include <algorithm>
#include <stdexcept>

namespace epicore {
namespace {

constexpr int64_t kMarkersAtATime = 32;

constexpr auto is_gap = [](char letter) { return (uint8_t(letter) <= ' ') | (letter == '/'); };

}  // namespace

AlleleText::AlleleText(int64_t width, std::span<const int64_t> marker_fields)
    : markers_(marker_fields.size()), alleles_from_(width) {
  for (int64_t field : marker_fields) alleles_from_.at(field) = alleles_from_.at(field + 1) = 1;
  for (int64_t field = width - 2; field >= 0; --field) {
    if (alleles_from_[field]) alleles_from_[field] += alleles_from_[field + 1];
  }
  code_of_letter_.fill(-1);
}

int64_t AlleleText::add(std::string_view line) {
  uint16_t* code = lines_.emplace_back(2 * markers_).data();
  const int64_t width = alleles_from_.size();
  const char *at = line.data(), *const end = at + line.size();
  int64_t field = 0;
  while (at < end) {
    // Most alleles are a known letter and one gap.
    const int64_t most =
        field < width ? std::min<int64_t>(alleles_from_[field], (end - at) / 2) : 0;
    int64_t run = 0;
    for (int32_t known; run < most; ++run) {
      if ((known = code_of_letter_[uint8_t(at[2 * run])]) < 0 || !is_gap(at[2 * run + 1])) break;
      code[run] = known;
    }
    at += 2 * run, code += run, field += run;

    const char* start = std::find_if_not(at, end, is_gap);
    if (start == end) break;
    at = std::find_if(start, end, is_gap);
    if (field < width && alleles_from_[field]) *code++ = code_of({start, at});
    ++field;
    at += at < end;
  }
  return field;
}

uint16_t AlleleText::code_of(std::string_view word) {
  const auto [entry, is_new] = code_of_word_.try_emplace(std::string(word), words_.size());
  if (is_new) {
    if (words_.size() == kMostWords) throw std::overflow_error("too many different alleles");
    words_.emplace_back(word);
    if (word.size() == 1) code_of_letter_[uint8_t(word[0])] = entry->second;
  }
  return entry->second;
}

AlleleText::Numbering AlleleText::number_alleles(std::span<const int32_t> labels,
                                                 std::span<const int64_t> rows, Call* calls) const {
  if (labels.size() != words_.size()) throw std::invalid_argument("each word needs a label");
  Numbering numbering{std::vector<std::vector<int32_t>>(markers_), {}};
  const int64_t people = rows.size(), kinds = labels.empty() ? 1 : std::ranges::max(labels) + 1;
  std::vector<int32_t> numbers(kMarkersAtATime * kinds);
  for (int64_t first = 0; first < markers_; first += kMarkersAtATime) {
    const int64_t last = std::min(markers_, first + kMarkersAtATime);
    for (int64_t person = 0; person < people; ++person) {
      const uint16_t* codes = rows[person] < 0 ? nullptr : lines_.at(rows[person]).data();
      for (int64_t marker = first; marker < last; ++marker) {
        const auto number_of = [&](int32_t label) -> uint8_t {
          int32_t& number = numbers[(marker - first) * kinds + label];
          if (number == 0) {
            numbering.labels[marker].push_back(label);
            number = numbering.labels[marker].size();
          }
          return number;
        };
        const int32_t a = codes ? labels[codes[2 * marker]] : 0;
        const int32_t b = codes ? labels[codes[2 * marker + 1]] : 0;
        calls[marker * people + person] = a && b ? Call{number_of(a), number_of(b)} : Call{};
        if (!a != !b) numbering.halves.insert(numbering.halves.end(), {marker, person});
      }
    }
    for (int64_t marker = first; marker < last; ++marker) {
      for (int32_t label : numbering.labels[marker]) numbers[(marker - first) * kinds + label] = 0;
    }
  }
  return numbering;
}

}  // namespace epicore
