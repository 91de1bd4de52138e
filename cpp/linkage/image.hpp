// Filters in two dimensions, for whole tiles of pairs.
#pragma once

#include "linkage/filter.hpp"
#include "linkage/tiling.hpp"

namespace epicore::linkage {

// Values for a rectangle of pairs, which may reach past the ends of its two chromosomes.
class Image {
 public:
  // Makes room for `area`, of which only the part within `block` is to be written.
  void cover(Tile area, Tile block);

  float* at(int64_t row, int64_t column) const {
    return &values_[(row - area_.rows.begin) * pitch_ + column - area_.columns.begin];
  }

  // Gives each pair outside the block the value of the nearest one inside.
  void extend();

  // Becomes `source` filtered, which is smaller by the filter's reach on every side.
  void filter(const Image& source, const Filter& filter);

 private:
  Tile area_{}, block_{};
  int64_t pitch_ = 0;
  Buffer<float> values_;
};

}  // namespace epicore::linkage
