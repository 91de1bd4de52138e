// Relief scores: how much more each feature differs between neighbours of different outcome
// (misses) than between neighbours of the same (hits).
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "genotype/planes.hpp"

namespace epicore {

enum class Neighbourhood {
  kMeanDistance,  // SURF
  kOwnSpread,     // MultiSURF
  kNearest,       // ReliefF
};

struct ReliefMethod {
  Neighbourhood neighbourhood;
  bool far_term;   // the starred methods
  int nearest;     // for kNearest: neighbours per class
  bool by_counts;  // sum over neighbours instead of averaging
};

// Features that are not genotypes: samples x features, NaN where missing. Two values differ by
// min(1, |a - b|), so scale a continuous feature to [0, 1] and give a discrete one whole codes.
struct MeasurementView {
  const float* values;
  int64_t features;
};

// What is worth keeping between one scoring and the next.
enum class Reuse { kNothing, kDistances, kEverything };

// Features are numbered with the SNPs first. A unit of work is a block of samples, the targets.
// Distances are in features: the mean difference times the number of features in use.
class Relief {
 public:
  // It keeps no more than `memory` bytes for reuse, and recomputes what does not fit.
  static std::unique_ptr<Relief> create(const Planes& planes, MeasurementView measurements,
                                        ReliefMethod method, Reuse reuse, int64_t memory,
                                        int threads);
  virtual ~Relief() = default;

  virtual int64_t units() const = 0;
  virtual int64_t features() const = 0;

  // With no tolerance, the values number classes from 0. Otherwise hits are closer than it.
  virtual void set_outcome(std::span<const double> values, std::optional<double> tolerance) = 0;

  // Stops using these features. Their scores mean nothing from then on.
  virtual void drop(std::span<const int64_t> features, int threads) = 0;

  // The mean distance, where genotype counts alone give it.
  virtual std::optional<double> known_mean_distance() const = 0;

  // Otherwise: writes each unit's sum of distances to later samples, and the number of them.
  virtual void sum_distances(std::span<const int64_t> units, double* sums, int threads) = 0;

  // Adds these units' part of each feature's score. Whole numbers add up to the same total in any
  // order; `score_step` is what one of them is worth.
  virtual void score(std::span<const int64_t> units, double mean_distance, int64_t* totals,
                     int threads) = 0;
  virtual double score_step() const = 0;
};

}  // namespace epicore
