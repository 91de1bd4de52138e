#include "linkage/columns.hpp"

#include <limits>
#include <utility>

#include "simd/lanes.hpp"

namespace epicore::linkage {
namespace {

// The accumulators of kTall x kVectors products fill three quarters of the registers.
#if defined(__AVX512F__) || defined(__aarch64__)
constexpr int kTall = 8;
#else
constexpr int kTall = 4;
#endif
constexpr int kVectors = 3, kWide = kVectors * kElements;
constexpr int64_t kDepth = 1024;  // rows of a panel that stay in the second-level cache
constexpr int64_t kLine = 16;     // floats in a cache line

// Lays kWide columns side by side, so that one row of them is kVectors vectors.
void pack(const Columns& matrix, int64_t first, std::span<const int32_t> moved, float* panel) {
  for (int offset = 0; offset < kWide; offset += kElements) {
    for (int64_t top = 0; top < matrix.length(); top += kElements) {
      Bits block[kElements];
      for (int i = 0; i < kElements; ++i) block[i] = load<Bits>(matrix[first + offset + i] + top);
      transpose_elements(block);
      for (int i = 0; i < kElements; ++i) {
        const size_t row = top + i, place = row < moved.size() ? moved[row] : row;
        store(panel + place * kWide + offset, block[i]);
      }
    }
  }
}

[[gnu::noinline]] void multiply(const float* left, int64_t stride, const float* panel,
                                int64_t depth, bool add, float* out, int64_t pitch) {
  Floats sums[kTall][kVectors] = {};
  for (int64_t k = 0; k < depth; ++k, panel += kWide) {
#pragma GCC unroll 8
    for (int i = 0; i < kTall; ++i) {
      for (int v = 0; v < kVectors; ++v) {
        sums[i][v] += left[i * stride + k] * load<Floats>(panel + v * kElements);
      }
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < kTall; ++i) {
    for (int v = 0; v < kVectors; ++v) {
      float* target = out + i * pitch + v * kElements;
      store(target, add ? load<Floats>(target) + sums[i][v] : sums[i][v]);
    }
  }
}

template <size_t... Lane>
Floats pair_sums(Floats a, Floats b, std::index_sequence<Lane...>) {
  return __builtin_shufflevector(a, b, (2 * Lane)...) +
         __builtin_shufflevector(a, b, (2 * Lane + 1)...);
}

// The sums of the lanes of Count vectors, each by the same tree of additions wherever it stands.
template <int Count, int Width = kElements>
[[gnu::always_inline]] inline void sum_lanes(const Floats (&vectors)[Count], float* sums) {
  if constexpr (Width == 1) {
    std::memcpy(sums, vectors, sizeof vectors);
  } else {
    Floats halved[(Count + 1) / 2];
    for (int i = 0; i < Count; i += 2) {
      halved[i / 2] = pair_sums(vectors[i], vectors[std::min(i + 1, Count - 1)],
                                std::make_index_sequence<kElements>{});
    }
    sum_lanes<(Count + 1) / 2, Width / 2>(halved, sums);
  }
}

}  // namespace

// An odd number of cache lines keeps neighbouring columns out of each other's cache sets.
Columns::Columns(int64_t count, int64_t length)
    : count_(count),
      length_(length),
      stride_((divide_up(length, kLine) | 1) * kLine),
      values_((count + kGrain) * stride_) {
  for (int64_t column = count; column < count + kGrain; ++column) clear(column);
}

void Products::compute(const Columns& matrix, Range rows, Range columns, int64_t band,
                       std::span<const int32_t> moved) {
  first_row_ = rows.begin;
  first_column_ = columns.begin;
  pitch_ = (round_up(columns.size(), kGrain) / kLine | 1) * kLine;
  if (const size_t size = round_up(rows.size(), kTall) * pitch_; size > values_.size()) {
    values_.reserve(size);
    std::fill_n(values_.data(), size, 0.0f);  // skipped products are read, though never used
  }
  panel_.reserve(matrix.stride() * kWide);
  for (int64_t column = columns.begin; column < columns.end; column += kWide) {
    pack(matrix, column, moved, panel_.data());
    const int64_t last = std::min(rows.end, column + kWide + band);
    for (int64_t top = 0; top < matrix.length(); top += kDepth) {
      for (int64_t row = rows.begin; row < last; row += kTall) {
        multiply(matrix[row] + top, matrix.stride(), &panel_[top * kWide],
                 std::min(kDepth, matrix.length() - top), top > 0,
                 &values_[(row - rows.begin) * pitch_ + column - columns.begin], pitch_);
      }
    }
  }
}

void dots(const Columns& matrix, Range rows, Range columns, float* out, int64_t pitch) {
  constexpr int side = 3;
  for (int64_t row = 0; row < rows.size(); row += side) {
    for (int64_t column = 0; column < columns.size(); column += side) {
      const float *left = matrix[rows.begin + row], *right = matrix[columns.begin + column];
      Floats products[side * side] = {};
      for (int64_t k = 0; k < matrix.length(); k += kElements) {
#pragma GCC unroll 9
        for (int n = 0; n < side * side; ++n) {
          products[n] += load<Floats>(left + n / side * matrix.stride() + k) *
                         load<Floats>(right + n % side * matrix.stride() + k);
        }
      }
      float sums[round_up(side * side, kElements)];
      sum_lanes(products, sums);
      for (int n = 0; n < side * side; ++n) {
        const int64_t i = row + n / side, j = column + n % side;
        if (i < rows.size() && j < columns.size()) out[i * pitch + j] = sums[n];
      }
    }
  }
}

float highest(const float* values, int64_t count) {
  float most = -std::numeric_limits<float>::infinity();
  if (count >= kElements) {
    Floats lanes = load<Floats>(values + count - kElements);
    for (int64_t i = 0; i + kElements < count; i += kElements) {
      lanes = greater(lanes, load<Floats>(values + i));
    }
    for (int lane = 0; lane < kElements; ++lane) most = std::max(most, lanes[lane]);
  } else {
    for (int64_t i = 0; i < count; ++i) most = std::max(most, values[i]);
  }
  return most;
}

}  // namespace epicore::linkage
