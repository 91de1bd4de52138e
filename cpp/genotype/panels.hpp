// Genotypes turned on their side: for each panel of kLanes SNPs, one row of bits per sample.
#pragma once

#include <span>
#include <vector>

#include "genotype/planes.hpp"
#include "genotype/row_sums.hpp"

namespace epicore {

// Rows are summed in chunks of this many samples, which stay in the second-level cache.
inline constexpr int64_t kChunkSamples = 4096;
inline constexpr int64_t kChunkWords = kChunkSamples / 64;

// SNP i of a panel is in element i % kElements of slice i / kElements, and a slice is at this bit
// of the elements. Counts then packs neighbouring slices together.
constexpr int bit_of_slice(int slice) { return slice / 2 + 16 * (slice % 2); }
constexpr int slice_at_bit(int bit) { return bit % 16 * 2 + bit / 16; }

class Panels {
 public:
  Panels() = default;
  Panels(const Planes& planes, std::span<const int64_t> snps, int threads);

  int64_t size() const { return gaps_.size(); }

  std::span<const int64_t> snps(int64_t panel) const {
    const auto rest = std::span(snps_).subspan(panel * kLanes);
    return rest.first(std::min<size_t>(kLanes, rest.size()));
  }

  // The two planes of each sample's levels.
  const Row<2>* rows(int64_t panel) const { return &rows_[panel * stride_]; }

  // A row of zeros, to pad lists with.
  uint32_t blank_row() const { return stride_ - 1; }

  // Whether any call in the panel is missing.
  bool has_gaps(int64_t panel) const { return gaps_[panel]; }

 private:
  std::vector<int64_t> snps_;
  int64_t stride_ = 0;
  Buffer<Row<2>> rows_;
  std::vector<char> gaps_;
};

}  // namespace epicore
