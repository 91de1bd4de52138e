#include "linkage/interaction.hpp"

#include "run/parallel.hpp"

namespace epicore::linkage {

Interactions::Interactions(const Landscape& landscape, double least_distance, double cell_width,
                           int threads)
    : landscape_(landscape), tiling_(landscape.size(), 0) {
  const std::vector<double>& positions = landscape.genome().positions;
  for_each_segment(landscape.genome(), {0, landscape.size()}, [&](Range segment, Range) {
    int64_t partner = segment.begin + 1;
    for (int64_t column = segment.begin; column < segment.end; ++column) {
      while (partner < segment.end && positions[partner] - positions[column] < least_distance) {
        ++partner;
      }
      const double offset = segment.size() > 1 ? positions[column] - positions[segment.begin] : 0;
      first_partner_.push_back(partner);
      segment_end_.push_back(segment.end);
      cell_.push_back(int64_t(offset / cell_width));
    }
  });
  measure_means(threads);
}

// The product of two cells' summed columns is the sum of all the correlations between them.
void Interactions::measure_means(int threads) {
  std::vector<Range> cells;
  std::vector<int64_t> chromosome_end;  // for each cell, in cells
  for_each_segment(landscape_.genome(), {0, landscape_.size()}, [&](Range segment, Range) {
    for (int64_t column = segment.begin; column < segment.end; ++column) {
      if (column == segment.begin || cell_[column] != cell_[column - 1])
        cells.push_back({column, 0});
      cells.back().end = column + 1;
    }
    chromosome_end.resize(cells.size(), cells.size());
  });
  const Columns& unit = landscape_.unit();
  Columns sums(cells.size(), unit.length());
  parallel_for(sums.count(), threads, [&](int64_t cell, int) {
    sums.clear(cell);
    float* sum = sums[cell];
    for (int64_t column = cells[cell].begin; column < cells[cell].end; ++column) {
      for (int64_t k = 0, length = unit.length(); k < length; ++k) sum[k] += unit[column][k];
    }
  });

  // Fixed-point totals come out the same in any order, and so on any number of threads.
  constexpr double kScale = 1 << 20;
  struct Total {
    int64_t sum = 0, pairs = 0;
  };
  means_.resize(std::ranges::max(cell_) + 1);
  std::vector totals(threads, std::vector<Total>(means_.size()));
  std::vector<Products> products(threads);
  const Tiling tiling(sums.count(), 0);
  parallel_for(tiling.count(), threads, [&](int64_t index, int thread) {
    const Tile tile = tiling[index];
    const Range columns = tile.columns.within({0, chromosome_end[tile.rows.end - 1]});
    if (columns.size() <= 0) return;
    products[thread].compute(sums, tile.rows, columns, 0);
    for (int64_t a = tile.rows.begin; a < tile.rows.end; ++a) {
      const Range others = columns.within({a + 1, chromosome_end[a]});
      for (int64_t b = others.begin; b < others.end; ++b) {
        Total& total = totals[thread][cell_[cells[b].begin] - cell_[cells[a].begin]];
        total.sum += int64_t(*products[thread].at(a, b) * kScale);
        total.pairs += cells[a].size() * cells[b].size();
      }
    }
  });
  for (size_t distance = 0; distance < means_.size(); ++distance) {
    int64_t sum = 0, pairs = 0;
    for (const auto& part : totals) sum += part[distance].sum, pairs += part[distance].pairs;
    if (pairs) means_[distance] = float(sum / kScale / pairs);
  }
  least_mean_ = std::min(0.0f, std::ranges::min(means_));
}

float Interactions::mean(int64_t row, int64_t column) const {
  return column < segment_end_[row] ? means_[cell_[column] - cell_[row]] : 0;
}

float Interactions::at(int64_t row, int64_t column) const {
  if (column < first_partner_[row]) return std::numeric_limits<float>::quiet_NaN();
  float correlation;
  dots(landscape_.unit(), {row, row + 1}, {column, column + 1}, &correlation, 1);
  return correlation - mean(row, column);
}

void Interactions::search(const Products& products, Tile tile, Peak& best) const {
  for (int64_t row = tile.rows.begin; row < tile.rows.end; ++row) {
    const Range columns = partners(row, tile.columns);
    if (columns.size() <= 0) continue;
    const float* correlations = products.at(row, columns.begin);
    const float least_mean = columns.begin < segment_end_[row] ? least_mean_ : 0;
    if (highest(correlations, columns.size()) - least_mean < best.value) continue;
    for (int64_t column = columns.begin; column < columns.end; ++column) {
      const float value = *correlations++ - mean(row, column);
      if (value >= best.value) best.raise_to({value, row, column});
    }
  }
}

Peak Interactions::strongest(std::span<const int64_t> tiles, int threads) const {
  std::vector<Products> products(threads);
  std::vector<Peak> best(threads);
  parallel_for(tiles.size(), threads, [&](int64_t index, int thread) {
    const Tile tile = tiling_[tiles[index]];
    products[thread].compute(landscape_.unit(), tile.rows, tile.columns, 0);
    search(products[thread], tile, best[thread]);
  });
  return std::ranges::min(best, &Peak::beats);
}

float Interactions::strongest_by_chance(std::span<const int64_t> tiles,
                                        std::span<const int32_t> moved, int threads) const {
  std::vector<Products> products(threads);
  std::vector<float> best(threads, Peak{}.value);
  parallel_for(tiles.size(), threads, [&](int64_t index, int thread) {
    const Range rows = tiling_[tiles[index]].rows;
    const Range columns = partners(rows.begin, tiling_[tiles[index]].columns);
    if (columns.size() <= 0) return;
    products[thread].compute(landscape_.unit(), rows, columns, 0, moved);
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      const Range far = partners(row, columns);
      if (far.size() <= 0) break;
      best[thread] =
          std::max(best[thread], highest(products[thread].at(row, far.begin), far.size()));
    }
  });
  return std::ranges::max(best);
}

}  // namespace epicore::linkage
