// The arithmetic of features that are numbers, not genotypes.
#pragma once

#include <vector>

#include "genotype/row_list.hpp"
#include "relief/relief.hpp"

namespace epicore {

// Sums of differences, and how many of the terms were left out for a missing value.
struct Differences {
  Lanes<Floats> sum, absent;
};

class Measurements {
 public:
  Measurements() = default;
  Measurements(MeasurementView all, std::vector<int64_t> chosen, int64_t samples, int threads);

  int64_t size() const { return chosen_.size(); }
  bool has_gaps() const { return gaps_; }

  // Whether any value is not a whole number, so that sums are rounded.
  bool has_fractions() const { return fractions_; }

  // Over all features, in double precision: the sum of differences, and the features left out.
  std::pair<double, int64_t> compare_pair(int64_t a, int64_t b) const;

  // Features are scored in strips, which are narrow enough to stay in the cache.
  static constexpr int kStripSlices = 4, kStripFeatures = kStripSlices * kElements;
  int64_t strips() const { return divide_up(size(), kStripFeatures); }
  std::span<const int64_t> features(int64_t strip) const {
    const auto rest = std::span(chosen_).subspan(strip * kStripFeatures);
    return rest.first(std::min<size_t>(kStripFeatures, rest.size()));
  }

  // Over all features, between each target and the samples of one block of kLanes. Target t's
  // result goes to results[t * stride].
  void compare_samples(int64_t first_target, int targets, int64_t block, Differences* results,
                       int64_t stride) const;

  // Over the listed samples, between them and the target at each feature of a strip. It adds to
  // the first kStripSlices slices.
  void compare_features(int64_t target, RowList samples, int64_t strip, Floats* sum,
                        Floats* absent) const;

 private:
  using Strip = std::array<Floats, kStripSlices>;

  std::vector<int64_t> chosen_;
  int64_t samples_ = 0;
  bool gaps_ = false, fractions_ = false;
  bool plain_ = false;              // nothing is missing, and no difference can exceed 1
  Buffer<Strip> by_strip_;          // strips x samples
  Buffer<Lanes<Floats>> by_block_;  // blocks of samples x features
};

}  // namespace epicore
