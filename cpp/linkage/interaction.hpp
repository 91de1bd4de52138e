// The correlation of sharing at two distant loci, and its greatest value in the genome.
#pragma once

#include <limits>
#include <tuple>

#include "linkage/tiling.hpp"

namespace epicore::linkage {

struct Peak {
  float value = -std::numeric_limits<float>::infinity();
  int64_t row = -1, column = -1;

  // Ties go to the lower index.
  bool beats(const Peak& other) const {
    return std::tie(value, other.row, other.column) > std::tie(other.value, row, column);
  }
  void raise_to(const Peak& other) {
    if (other.beats(*this)) *this = other;
  }
};

class Interactions {
 public:
  // Loci on one chromosome are compared only from `least_distance` apart, and their correlation
  // is measured from the mean at that distance, to the nearest `cell_width`.
  Interactions(const Landscape& landscape, double least_distance, double cell_width, int threads);

  const Landscape& landscape() const { return landscape_; }
  int64_t tiles() const { return tiling_.count(); }

  // NaN where the loci are too close. Needs row < column.
  float at(int64_t row, int64_t column) const;

  // Raises `best` to the strongest interaction in a tile whose products are at hand.
  void search(const Products& products, Tile tile, Peak& best) const;

  Peak strongest(std::span<const int64_t> tiles, int threads) const;

  // The greatest correlation once the second locus's entry k has moved to moved[k].
  float strongest_by_chance(std::span<const int64_t> tiles, std::span<const int32_t> moved,
                            int threads) const;

 private:
  void measure_means(int threads);
  float mean(int64_t row, int64_t column) const;
  Range partners(int64_t row, Range columns) const {
    return columns.within({first_partner_[row], landscape_.size()});
  }

  const Landscape& landscape_;
  Tiling tiling_;
  std::vector<int64_t> first_partner_, segment_end_, cell_;  // for each column
  std::vector<float> means_;                                 // by distance in cells
  float least_mean_ = 0;
};

}  // namespace epicore::linkage
