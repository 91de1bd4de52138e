// PLINK's two-bit coding, in which studies are held: a row of bytes per SNP, four samples a byte.
#pragma once

#include <cstdint>

namespace epicore {

struct BedView {
  const uint8_t* bytes;
  int64_t snps, samples;

  int64_t row_bytes() const { return (samples + 3) / 4; }
  const uint8_t* row(int64_t snp) const { return bytes + snp * row_bytes(); }
};

// A samples x SNPs array with strides counted in elements.
template <class T>
struct MatrixView {
  const T* values;
  int64_t samples, snps, sample_stride, snp_stride;
};

// Packs counts of the first allele. NaN and negative integers are missing. `foreign` is set for
// each SNP that holds any other value than those, 0, 1 and 2.
template <class T>
void pack_bed(MatrixView<T> matrix, uint8_t* bed, bool* foreign, int threads);

}  // namespace epicore
