#include "genotype/panels.hpp"

#include "run/parallel.hpp"

namespace epicore {
namespace {

// Transposes one vector's width of samples from each SNP's plane.
void fill_rows(const Planes& planes, std::span<const int64_t> snps, int bit, int64_t first_sample,
               int64_t samples, Row<2>* rows) {
  Bits blocks[kElements][kSlices];
  for (int k = 0; k < kSlices; ++k) {
    Bits words[kElements] = {};
    for (size_t e = 0, i = k * kElements; e < kElements && i < snps.size(); ++e, ++i) {
      words[e] = load<Bits>(planes.plane(snps[i], bit) + first_sample / 64);
    }
    transpose_elements(words);
    for (int block = 0; block < kElements; ++block) blocks[block][bit_of_slice(k)] = words[block];
  }
  for (int block = 0; block < kElements && 32 * block < samples; ++block) {
    transpose_bits(blocks[block]);
    for (int k = 0; k < kSlices; ++k) rows[first_sample + 32 * block + k][bit] = blocks[block][k];
  }
}

}  // namespace

Panels::Panels(const Planes& planes, std::span<const int64_t> snps, int threads)
    : snps_(snps.begin(), snps.end()),
      stride_(round_up(planes.samples(), 32) + 1),
      rows_(divide_up(snps.size(), kLanes) * stride_),
      gaps_(divide_up(snps.size(), kLanes)) {
  parallel_for(size(), threads, [&](int64_t panel, int) {
    const auto own = this->snps(panel);
    Row<2>* rows = &rows_[panel * stride_];
    for (int64_t first = 0; first < planes.samples(); first += kLanes) {
      for (int bit : {0, 1}) fill_rows(planes, own, bit, first, planes.samples() - first, rows);
    }
    rows[blank_row()] = {};
    gaps_[panel] = std::ranges::any_of(own, [&](auto snp) { return planes.count(snp, kMissing); });
  });
}

}  // namespace epicore
