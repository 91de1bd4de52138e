// A matrix stored column by column, and the dot products of its columns.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "run/buffer.hpp"

namespace epicore::linkage {

struct Range {
  int64_t begin, end;

  int64_t size() const { return end - begin; }
  int64_t nearest(int64_t index) const { return std::clamp(index, begin, end - 1); }
  Range grown(int64_t by) const { return {begin - by, end + by}; }
  Range within(Range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
};

// Every build's kernels work on a number of columns that divides this.
inline constexpr int64_t kGrain = 48;

// Each column is padded with zeros to whole vectors, and kGrain empty columns follow the last.
class Columns {
 public:
  Columns(int64_t count, int64_t length);

  int64_t count() const { return count_; }
  int64_t length() const { return length_; }
  int64_t stride() const { return stride_; }
  float* operator[](int64_t column) const { return &values_[column * stride_]; }

  // Columns start with no value; this gives one zeros, its padding included.
  void clear(int64_t column) { std::fill_n((*this)[column], stride_, 0.0f); }

 private:
  int64_t count_, length_, stride_;
  Buffer<float> values_;
};

// A large block of dot products, with the room that it takes to compute them.
class Products {
 public:
  // Multiplies the columns `rows` by the columns `columns`, skipping products that are more than
  // `band` below the diagonal. With `moved`, entry k of each of the latter goes to place moved[k].
  void compute(const Columns& matrix, Range rows, Range columns, int64_t band,
               std::span<const int32_t> moved = {});

  // The products from (row, column) rightwards.
  const float* at(int64_t row, int64_t column) const {
    return &values_[(row - first_row_) * pitch_ + column - first_column_];
  }

 private:
  int64_t first_row_ = 0, first_column_ = 0, pitch_ = 0;
  Buffer<float> values_, panel_;
};

// A small block of dot products, written row by row, `pitch` apart.
void dots(const Columns& matrix, Range rows, Range columns, float* out, int64_t pitch);

// The greatest of `count` values, or -infinity.
float highest(const float* values, int64_t count);

}  // namespace epicore::linkage
