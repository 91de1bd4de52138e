// Cuts the upper triangle of the square of pairs into units of work.
#pragma once

#include <cmath>

#include "linkage/landscape.hpp"

namespace epicore::linkage {

struct Tile {
  Range rows, columns;
};

class Tiling {
 public:
  // With a margin of `reach` on each side, a tile is a whole number of grains wide.
  Tiling(int64_t size, int64_t reach) : size_(size) {
    const int64_t side = std::max(std::min(kSide, size / kLeastStrips + 1), 6 * reach);
    step_ = round_up(side, kGrain) - 2 * reach;
  }

  int64_t count() const {
    const int64_t strips = divide_up(size_, step_);
    return strips * (strips + 1) / 2;
  }

  Tile operator[](int64_t index) const {
    const auto column = int64_t((std::sqrt(8.0 * index + 1) - 1) / 2);
    return {strip(index - column * (column + 1) / 2), strip(column)};
  }

 private:
  static constexpr int64_t kSide = 480, kLeastStrips = 4;

  Range strip(int64_t n) const { return {n * step_, std::min(size_, (n + 1) * step_)}; }

  int64_t size_, step_;
};

// Calls visit(part, segment) for the part of `columns` that lies in each segment.
void for_each_segment(const Genome& genome, Range columns, auto visit) {
  while (columns.size() > 0) {
    const Range segment = genome.segment_of(columns.begin);
    visit(columns.within(segment), segment);
    columns.begin = segment.end;
  }
}

}  // namespace epicore::linkage
