// Turns the genotype fields of a pedigree file into calls.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "pedigree/calls.hpp"

namespace epicore {

class AlleleText {
 public:
  static constexpr int kMostWords = 65535, kMostAlleles = 255;

  struct Numbering {
    std::vector<std::vector<int32_t>> labels;  // of each marker's alleles, from number 1
    std::vector<int64_t> halves;               // a marker and a person for each half call
  };

  // A line has `width` fields, and each marker has the two from its entry in `marker_fields`.
  AlleleText(int64_t width, std::span<const int64_t> marker_fields);

  // Adds a line, whose fields are parted by blanks or slashes, and returns how many it has.
  int64_t add(std::string_view line);

  int64_t markers() const { return markers_; }
  const std::vector<std::string>& words() const { return words_; }

  // Writes markers x `rows` calls; a negative row has none. `labels` has a number for each word:
  // the same for spellings of one allele, and 0 for no call. A marker can come out with more than
  // kMostAlleles labels, and its calls then mean nothing.
  Numbering number_alleles(std::span<const int32_t> labels, std::span<const int64_t> rows,
                           Call* calls) const;

 private:
  uint16_t code_of(std::string_view word);

  int64_t markers_;
  std::vector<int64_t> alleles_from_;  // how many allele fields in a row start at each field
  std::vector<std::vector<uint16_t>> lines_;
  std::vector<std::string> words_;
  std::array<int32_t, 256> code_of_letter_;
  std::unordered_map<std::string, uint16_t> code_of_word_;
};

}  // namespace epicore
