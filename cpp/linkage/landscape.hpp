// The value of every pair of columns: their cosine, less a correction for their distance.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "linkage/columns.hpp"

namespace epicore::linkage {

// The caller's matrix, and the order in which to take it.
template <class T>
struct Source {
  const T* values;
  int64_t row_stride, column_stride;
  std::span<const int64_t> rows, columns;
  std::span<const int64_t> group_ends;  // rows of one relationship are adjacent
};

// Columns in order along the genome. A segment is a chromosome, or one environmental factor.
struct Genome {
  std::vector<double> positions;
  std::vector<int64_t> segment_ends;

  Range segment_of(int64_t column) const;
};

// It keeps the columns centred within each group of rows and scaled to unit length, so that one
// product is both the correlation of two columns and, with their means put back, their cosine.
class Landscape {
 public:
  template <class T>
  Landscape(Source<T> source, Genome genome, double max_distance, int threads);

  int64_t size() const { return unit_.count(); }
  const Columns& unit() const { return unit_; }
  const Genome& genome() const { return genome_; }

  // Whether every entry of the source was from 0 to 1.
  bool in_range() const { return in_range_; }

  // Turns the correlations of `row` with `columns`, which lie in one segment, into values.
  void values(int64_t row, Range columns, const float* correlations, float* out) const;

  // Writes every pair's value.
  void square(float* out, int threads) const;

 private:
  bool standardise(int64_t column, std::span<const int64_t> group_ends);

  Columns unit_;
  Genome genome_;
  double max_distance_;
  bool in_range_;
  // As shares of a column's length: that of its centred part, and that of each group's mean.
  std::vector<float> spread_;
  std::vector<std::vector<float>> means_;
};

}  // namespace epicore::linkage
