#include "genotype/bed.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "run/buffer.hpp"
#include "run/parallel.hpp"

namespace epicore {
namespace {

constexpr uint8_t kForeign = 4;
constexpr int kStrip = 512;  // SNPs, or bytes of one SNP, that are coded at a time

template <class T>
inline uint8_t code_of(T value) {
  bool missing = false;
  if constexpr (std::is_floating_point_v<T>) {
    missing = value != value;
  } else if constexpr (std::is_signed_v<T>) {
    missing = value < 0;
  }
  const uint8_t other = missing ? 1 : kForeign;
  return value == 0 ? 3 : value == 1 ? 2 : value == 2 ? 0 : other;
}

template <class T>
inline void code_values(const T* values, int64_t stride, int count, uint8_t* __restrict codes) {
  if (stride == 1) {
    for (int i = 0; i < count; ++i) codes[i] = code_of(values[i]);
  } else {
    for (int i = 0; i < count; ++i) codes[i] = code_of(values[i * stride]);
  }
}

// For arrays in which a SNP's values are adjacent.
template <class T>
bool pack_column(const T* values, int64_t stride, int64_t samples, uint8_t* row) {
  uint8_t codes[4 * kStrip + 4], seen = 0;
  for (int64_t first = 0; first < samples; first += 4 * kStrip) {
    const int count = std::min<int64_t>(4 * kStrip, samples - first);
    code_values(values + first * stride, stride, count, codes);
    std::fill_n(codes + count, 4, 0);
    for (int i = 0; i < count; ++i) seen |= codes[i];
    for (int i = 0; i < divide_up(count, 4); ++i) {
      uint32_t four;
      std::memcpy(&four, codes + 4 * i, 4);
      row[first / 4 + i] = (four & 0x03030303u) * 0x01041040u >> 24;
    }
  }
  return seen & kForeign;
}

// For arrays in which a sample's values are adjacent: packs `count` SNPs side by side.
template <class T>
void pack_strip(MatrixView<T> matrix, int64_t first_snp, int count, uint8_t* bed, bool* foreign) {
  const int64_t row_bytes = divide_up(matrix.samples, 4);
  const T* values = matrix.values + first_snp * matrix.snp_stride;
  uint8_t codes[kStrip], seen[kStrip] = {};
  for (int64_t start = 0; start < row_bytes; start += 8) {
    uint8_t bytes[8][kStrip] = {};
    for (int64_t s = 4 * start; s < std::min(4 * start + 32, matrix.samples); ++s) {
      code_values(values + s * matrix.sample_stride, matrix.snp_stride, count, codes);
      const uint8_t place = 1 << 2 * (s % 4);
      for (int i = 0; i < count; ++i) {
        seen[i] |= codes[i];
        bytes[s / 4 % 8][i] |= (codes[i] & 3) * place;
      }
    }
    uint8_t words[kStrip][8];
    for (int i = 0; i < kStrip; ++i) {
      for (int b = 0; b < 8; ++b) words[i][b] = bytes[b][i];
    }
    uint8_t* target = bed + first_snp * row_bytes + start;
    if (row_bytes - start >= 8) {
      for (int i = 0; i < count; ++i) std::memcpy(target + i * row_bytes, words[i], 8);
    } else {
      for (int i = 0; i < count; ++i)
        std::copy_n(words[i], row_bytes - start, target + i * row_bytes);
    }
  }
  for (int i = 0; i < count; ++i) foreign[first_snp + i] = seen[i] & kForeign;
}

}  // namespace

template <class T>
void pack_bed(MatrixView<T> matrix, uint8_t* bed, bool* foreign, int threads) {
  const bool by_sample = std::abs(matrix.snp_stride) < std::abs(matrix.sample_stride);
  const int64_t row_bytes = divide_up(matrix.samples, 4);
  parallel_for(divide_up(matrix.snps, kStrip), threads, [&](int64_t strip, int) {
    const int64_t first = strip * kStrip, end = std::min(first + kStrip, matrix.snps);
    if (by_sample) return pack_strip(matrix, first, end - first, bed, foreign);
    for (int64_t snp = first; snp < end; ++snp) {
      foreign[snp] = pack_column(matrix.values + snp * matrix.snp_stride, matrix.sample_stride,
                                 matrix.samples, bed + snp * row_bytes);
    }
  });
}

template void pack_bed(MatrixView<int8_t>, uint8_t*, bool*, int);
template void pack_bed(MatrixView<uint8_t>, uint8_t*, bool*, int);
template void pack_bed(MatrixView<int16_t>, uint8_t*, bool*, int);
template void pack_bed(MatrixView<int32_t>, uint8_t*, bool*, int);
template void pack_bed(MatrixView<int64_t>, uint8_t*, bool*, int);
template void pack_bed(MatrixView<float>, uint8_t*, bool*, int);
template void pack_bed(MatrixView<double>, uint8_t*, bool*, int);

}  // namespace epicore
