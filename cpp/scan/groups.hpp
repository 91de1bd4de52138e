// The sets of samples in which genotypes are counted, such as controls and cases.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "genotype/planes.hpp"

namespace epicore {

// A sample may count several times in a group. The group then has a digit for each power of two,
// which is the set of samples that count so many times more. A plain group has one digit.
class Groups {
 public:
  struct Digit {
    int group, shift;
    int32_t members;
  };

  explicit Groups(const Planes& planes) : samples_(planes.samples()), words_(planes.words()) {}

  int size() const { return sizes_.size(); }
  int32_t members(int group) const { return sizes_[group]; }

  // In the order of their groups. If all groups are plain, a digit's number is its group's.
  const std::vector<Digit>& digits() const { return digits_; }
  const uint64_t* mask(int digit) const { return &masks_[digit * words_]; }

  // Adds the samples for which belongs(sample) is true. Groups may overlap.
  void add(auto belongs) {
    sizes_.push_back(0);
    add_digit(0, belongs);
  }

  // Makes those samples count 2^shift times more in the last group.
  void add_digit(int shift, auto belongs) {
    masks_.resize(masks_.size() + words_);
    uint64_t* mask = &masks_[masks_.size() - words_];
    int32_t members = 0;
    for (int64_t sample = 0; sample < samples_; ++sample) {
      const bool member = belongs(sample);
      mask[sample / 64] |= uint64_t{member} << sample % 64;
      members += member;
    }
    digits_.push_back({size() - 1, shift, members});
    sizes_.back() += members << shift;
  }

  // Splits the groups by a SNP's three levels: group g at level l becomes l * size() + g.
  // Samples without a call drop out.
  Groups split(const Planes& planes, int64_t snp) const;

  // The sizes that plain groups would have after splitting by each SNP in turn.
  std::vector<int32_t> count(const Planes& planes, std::span<const int64_t> snps) const;

 private:
  int64_t samples_, words_;
  std::vector<uint64_t> masks_;
  std::vector<Digit> digits_;
  std::vector<int32_t> sizes_;
};

}  // namespace epicore
