// Who carries each genotype, in the group that a barcode should favour and in the other.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "genotype/planes.hpp"

namespace epicore::barcode {

// An item is one genotype of one SNP: 3 * snp + dosage. A barcode lists items of distinct SNPs.
using Item = int32_t;
using Barcode = std::vector<Item>;
inline constexpr int kMostOrder = 32;

inline constexpr int kFavoured = 0, kOther = 1;
using ByGroup = std::array<int, 2>;

struct Tally {
  ByGroup matching, called;  // called: the samples that have a call at every SNP of the barcode
};

class Groups {
 public:
  Groups(const Planes& planes, std::span<const bool> favoured, int threads);

  int snps() const { return missing_.size(); }
  int items() const { return 3 * snps(); }
  int size(int group) const { return sizes_[group]; }
  int missing(Item item, int group) const { return missing_[item / 3][group]; }

  // An item's row is the favoured group's words, then the other's, each padded with zeros to a
  // multiple of the widest vector.
  int words(int group) const { return words_[group]; }
  int stride() const { return words_[kFavoured] + words_[kOther]; }
  const uint64_t* row(Item item) const { return &carriers_[int64_t{item} * stride()]; }

  Tally tally(std::span<const Item> barcode) const;

  // The favoured group's share of matches minus the other's, among called samples, times the lower
  // of the two call rates. That factor keeps a few calls from earning much by chance, and keeps
  // the score at or below matching[kFavoured] / size(kFavoured), which is the search's bound.
  // A barcode that nobody matches, or whose bound is under `least`, scores minus infinity.
  double score(std::span<const Item> barcode, double least = 0) const;

 private:
  int matching(std::span<const Item> barcode, int group) const;
  int called(std::span<const Item> barcode, int group) const;

  ByGroup sizes_, words_;
  bool complete_;
  std::vector<ByGroup> missing_;
  Buffer<uint64_t> carriers_;
};

}  // namespace epicore::barcode
