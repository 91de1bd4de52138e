#include "linkage/landscape.hpp"

#include <atomic>
#include <cmath>

#include "linkage/tiling.hpp"
#include "run/parallel.hpp"

namespace epicore::linkage {

Range Genome::segment_of(int64_t column) const {
  const auto end = std::ranges::upper_bound(segment_ends, column);
  return {end == segment_ends.begin() ? 0 : end[-1], *end};
}

template <class T>
Landscape::Landscape(Source<T> source, Genome genome, double max_distance, int threads)
    : unit_(source.columns.size(), source.rows.size()),
      genome_(std::move(genome)),
      max_distance_(max_distance),
      spread_(size()),
      means_(source.group_ends.size(), spread_) {
  constexpr int64_t kBlock = 64, kBand = 32;
  std::atomic<bool> in_range = true;
  parallel_for(divide_up(size(), kBlock), threads, [&](int64_t block, int) {
    const Range columns = Range{block * kBlock, (block + 1) * kBlock}.within({0, size()});
    for (int64_t column = columns.begin; column < columns.end; ++column) unit_.clear(column);
    // A band of rows at a time stays in the cache, whichever way the source is stored.
    for (int64_t top = 0; top < unit_.length(); top += kBand) {
      const int64_t height = std::min(kBand, unit_.length() - top);
      int64_t offsets[kBand];
      for (int64_t i = 0; i < height; ++i) offsets[i] = source.rows[top + i] * source.row_stride;
      for (int64_t column = columns.begin; column < columns.end; ++column) {
        const T* from = source.values + source.columns[column] * source.column_stride;
        float* to = unit_[column] + top;
        for (int64_t i = 0; i < height; ++i) to[i] = float(from[offsets[i]]);
      }
    }
    for (int64_t column = columns.begin; column < columns.end; ++column) {
      if (!standardise(column, source.group_ends)) in_range = false;
    }
  });
  in_range_ = in_range;
}

template Landscape::Landscape(Source<float>, Genome, double, int);
template Landscape::Landscape(Source<double>, Genome, double, int);

bool Landscape::standardise(int64_t column, std::span<const int64_t> group_ends) {
  float* z = unit_[column];
  double centred = 0, squares = 0;
  int outside = 0;
  for (size_t group = 0; group < group_ends.size(); ++group) {
    const int64_t begin = group ? group_ends[group - 1] : 0, end = group_ends[group];
    double sum = 0;
#pragma omp simd reduction(+ : sum, outside)
    for (int64_t row = begin; row < end; ++row) {
      sum += z[row];
      outside += !((z[row] >= 0) & (z[row] <= 1));
    }
    const double mean = sum / (end - begin);
#pragma omp simd reduction(+ : centred)
    for (int64_t row = begin; row < end; ++row) {
      const double deviation = z[row] - mean;
      z[row] = float(deviation);
      centred += deviation * deviation;
    }
    squares += mean * sum;
    means_[group][column] = float(mean * std::sqrt(end - begin));
  }
  squares += centred;
  const double per_length = squares > 0 ? 1 / std::sqrt(squares) : 0;
  for (auto& means : means_) means[column] *= per_length;
  spread_[column] = float(std::sqrt(centred) * per_length);
  // What is left of a constant column is rounding, which must not be scaled up to a signal.
  const float scale = spread_[column] > 1e-7 ? float(1 / std::sqrt(centred)) : 0;
  for (int64_t row = 0; row < unit_.length(); ++row) z[row] *= scale;
  return outside == 0;
}

void Landscape::values(int64_t row, Range columns, const float* correlations, float* out) const {
  const int64_t count = columns.size();
  const float *spreads = &spread_[columns.begin], spread = spread_[row];
  for (int64_t j = 0; j < count; ++j) out[j] = correlations[j] * (spread * spreads[j]);
  for (const auto& group : means_) {
    const float *means = &group[columns.begin], mean = group[row];
    for (int64_t j = 0; j < count; ++j) out[j] += mean * means[j];
  }
  const double *positions = &genome_.positions[columns.begin], here = genome_.positions[row];
  const double gap = std::max({0.0, positions[0] - here, here - positions[count - 1]});
  if (std::isnan(here) || gap >= max_distance_) return;
  if (genome_.segment_of(row).nearest(columns.begin) != columns.begin) return;
  const double slope = 1 / max_distance_;
  for (int64_t j = 0; j < count; ++j) {
    out[j] -= std::max(0.0f, float(1 - std::abs(positions[j] - here) * slope));
  }
}

void Landscape::square(float* out, int threads) const {
  const Tiling tiles(size(), 0);
  std::vector<Products> products(threads);
  parallel_for(tiles.count(), threads, [&](int64_t index, int thread) {
    const auto [rows, columns] = tiles[index];
    products[thread].compute(unit_, rows, columns, 0);
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      for_each_segment(genome_, columns.within({row, size()}), [&](Range part, Range) {
        values(row, part, products[thread].at(row, part.begin), out + row * size() + part.begin);
      });
    }
    for (int64_t column = columns.begin; column < columns.end; ++column) {
      for (int64_t row = rows.begin; row < std::min(rows.end, column); ++row) {
        out[column * size() + row] = out[row * size() + column];
      }
    }
  });
}

}  // namespace epicore::linkage
