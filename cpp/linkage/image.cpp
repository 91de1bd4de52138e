#include "linkage/image.hpp"

#include <array>
#include <limits>

#include "simd/vector.hpp"

namespace epicore::linkage {
namespace {

// A filter's input and output. Both have room to spare to the right and below.
struct Pass {
  const float* in;
  int64_t in_pitch;
  float* out;
  int64_t out_pitch, height, width;
};

// Sorting networks on whole vectors. The compiler drops what does not lead to a median.
template <size_t Count>
using Sorted = std::array<Floats, Count>;

template <size_t First, size_t Step, size_t Count, size_t Size>
[[gnu::always_inline]] inline Sorted<Count> slice(const Sorted<Size>& values) {
  return [&]<size_t... I>(std::index_sequence<I...>) __attribute__((always_inline)) {
    return Sorted<Count>{values[First + I * Step]...};
  }(std::make_index_sequence<Count>{});
}

// Batcher's odd-even merge.
template <size_t M, size_t N>
[[gnu::always_inline]] inline Sorted<M + N> merge(const Sorted<M>& a, const Sorted<N>& b) {
  if constexpr (M == 0) {
    return b;
  } else if constexpr (N == 0) {
    return a;
  } else if constexpr (M + N == 2) {
    return {lesser(a[0], b[0]), greater(a[0], b[0])};
  } else {
    const auto even = merge(slice<0, 2, (M + 1) / 2>(a), slice<0, 2, (N + 1) / 2>(b));
    const auto odd = merge(slice<1, 2, M / 2>(a), slice<1, 2, N / 2>(b));
    constexpr size_t pairs = (M + N - 1) / 2;
    Sorted<M + N> merged;
    merged.front() = even.front();
    merged.back() = M % 2 ? even.back() : odd.back();  // stays only if M + N is even
#pragma GCC unroll 64
    for (size_t i = 0; i < pairs; ++i) {
      merged[2 * i + 1] = lesser(odd[i], even[i + 1]);
      merged[2 * i + 2] = greater(odd[i], even[i + 1]);
    }
    return merged;
  }
}

template <size_t Count>
[[gnu::always_inline]] inline Sorted<Count> sort_across(const float* values) {
  if constexpr (Count == 1) {
    return {load<Floats>(values)};
  } else {
    return merge(sort_across<Count / 2>(values), sort_across<(Count + 1) / 2>(values + Count / 2));
  }
}

template <size_t Count, size_t Size>
[[gnu::always_inline]] inline auto merge_all(const Sorted<Size>* lists) {
  if constexpr (Count == 1) {
    return lists[0];
  } else {
    return merge(merge_all<Count - 1>(lists), lists[Count - 1]);
  }
}

// The median of `middle`, which has one value more than `row`, and `row` together.
template <size_t Size>
[[gnu::always_inline]] inline Floats median_of(const Sorted<Size + 1>& middle,
                                               const Sorted<Size>& row) {
  Floats median = middle[Size];
#pragma GCC unroll 16
  for (size_t i = 0; i < Size; ++i) median = lesser(median, greater(middle[i], row[Size - 1 - i]));
  return median;
}

// Walks down each strip two rows at a time. Their windows share all rows but one, and of those
// rows' values only the middle Size + 1 can be either median.
template <size_t Size>
void small_median(Pass pass) {
  constexpr size_t kPairs = Size / 2;
  for (int64_t x = 0; x < pass.width; x += kElements) {
    const float* in = pass.in + x;
    Sorted<Size> rows[Size + 1];
    Sorted<2 * Size> pairs[kPairs];
#pragma GCC unroll 8
    for (size_t i = 0; i + 1 < Size; ++i) rows[i] = sort_across<Size>(in + i * pass.in_pitch);
#pragma GCC unroll 8
    for (size_t i = 0; i + 1 < kPairs; ++i) pairs[i] = merge(rows[2 * i + 1], rows[2 * i + 2]);
    for (int64_t y = 0; y < pass.height; y += 2) {
      rows[Size - 1] = sort_across<Size>(in + (y + Size - 1) * pass.in_pitch);
      rows[Size] = sort_across<Size>(in + (y + Size) * pass.in_pitch);
      pairs[kPairs - 1] = merge(rows[Size - 2], rows[Size - 1]);
      const auto middle = slice<Size * Size / 2 - Size, 1, Size + 1>(merge_all<kPairs>(pairs));
      store(pass.out + y * pass.out_pitch + x, median_of(middle, rows[0]));
      store(pass.out + (y + 1) * pass.out_pitch + x, median_of(middle, rows[Size]));
#pragma GCC unroll 8
      for (size_t i = 0; i + 1 < Size; ++i) rows[i] = rows[i + 2];
#pragma GCC unroll 8
      for (size_t i = 0; i + 1 < kPairs; ++i) pairs[i] = pairs[i + 1];
    }
  }
}

// Finds each median bit by bit: it is the greatest number with at most half the window below it.
void large_median(Pass pass, int64_t size) {
  for (int64_t y = 0; y < pass.height; ++y) {
    for (int64_t x = 0; x < pass.width; x += kElements) {
      Ints median = Ints{} + std::numeric_limits<int32_t>::min();
      for (uint32_t bit = 1u << 31; bit; bit >>= 1) {
        const Ints trial = Ints(Bits(median) ^ bit);
        const Floats limit = Floats(sortable(trial));
        Ints below{};
        for (int64_t i = 0; i < size; ++i) {
          const float* row = pass.in + (y + i) * pass.in_pitch + x;
          for (int64_t j = 0; j < size; ++j) below -= load<Floats>(row + j) < limit;
        }
        median = below <= int32_t(size * size / 2) ? trial : median;
      }
      store(pass.out + y * pass.out_pitch + x, sortable(median));
    }
  }
}

// out[x] is the weighted sum of in[x], in[x + step], and so on.
void weigh(const float* in, int64_t step, const std::vector<float>& weights, float* out,
           int64_t width) {
  constexpr int kVectors = 3;
  for (int64_t x = 0; x < width; x += kVectors * kElements) {
    Floats sums[kVectors] = {};
    const float* from = in + x;
    for (const float weight : weights) {
      for (int v = 0; v < kVectors; ++v) sums[v] += weight * load<Floats>(from + v * kElements);
      from += step;
    }
    for (int v = 0; v < kVectors; ++v) store(out + x + v * kElements, sums[v]);
  }
}

void weighted_mean(Pass pass, const std::vector<float>& weights) {
  std::vector<float> row(pass.in_pitch + kGrain);
  for (int64_t y = 0; y < pass.height; ++y) {
    weigh(pass.in + y * pass.in_pitch, pass.in_pitch, weights, row.data(),
          pass.width + weights.size() - 1);
    weigh(row.data(), 1, weights, pass.out + y * pass.out_pitch, pass.width);
  }
}

}  // namespace

void Image::cover(Tile area, Tile block) {
  area_ = area;
  block_ = block;
  pitch_ = (round_up(area.columns.size(), kGrain) / 16 | 1) * 16;
  if (const size_t size = (area.rows.size() + 2) * pitch_; size > values_.size()) {
    values_.reserve(size);
    std::fill_n(values_.data(), size, 0.0f);  // the room to spare is read, though never used
  }
}

void Image::extend() {
  const Range rows = area_.rows.within(block_.rows), columns = area_.columns.within(block_.columns);
  if (columns.size() < area_.columns.size()) {
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      std::fill(at(row, area_.columns.begin), at(row, columns.begin), *at(row, columns.begin));
      std::fill(at(row, columns.end), at(row, area_.columns.end), *at(row, columns.end - 1));
    }
  }
  for (int64_t row = area_.rows.begin; row < area_.rows.end; ++row) {
    if (row == rows.nearest(row)) continue;
    std::copy_n(at(rows.nearest(row), area_.columns.begin), area_.columns.size(),
                at(row, area_.columns.begin));
  }
}

void Image::filter(const Image& source, const Filter& filter) {
  const auto [rows, columns] = source.area_;
  cover({rows.grown(-filter.reach()), columns.grown(-filter.reach())}, source.block_);
  const Pass pass{source.values_.data(), source.pitch_,       values_.data(), pitch_,
                  area_.rows.size(),     area_.columns.size()};
  if (!filter.is_median()) {
    weighted_mean(pass, filter.weights);
  } else if (filter.size == 3) {
    small_median<3>(pass);
  } else if (filter.size == 5) {
    small_median<5>(pass);
  } else if (filter.size == 7) {
    small_median<7>(pass);
  } else {
    large_median(pass, filter.size);
  }
  extend();
}

}  // namespace epicore::linkage
