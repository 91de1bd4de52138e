// The filtered value of sets of any number of columns.
#pragma once

#include "linkage/filter.hpp"
#include "linkage/landscape.hpp"
#include "linkage/window_ranks.hpp"

namespace epicore::linkage {

// One thread's room for filtering the cube that shifting each column of a set spans.
class Cube {
 public:
  Cube(const Landscape& landscape, const Filters& filters)
      : landscape_(landscape), filters_(filters), reach_(reach_of(filters)) {}

  // The value of every set with one column from each range, the last changing fastest. A range
  // lies in one segment. As a `bound`, it takes maxima in place of medians.
  std::span<const float> evaluate(std::span<const Range> box, bool bound = false);

 private:
  void average_pairs();
  void tabulate_pairs(size_t first, size_t second, float* table, int64_t pitch);
  void place_windows(int64_t reach_left, int64_t reach);
  void weigh(const std::vector<float>& weights);
  void select(int64_t size, bool maximum);

  const Landscape& landscape_;
  const Filters& filters_;
  int64_t reach_;
  std::span<const Range> box_;
  std::vector<Range> segments_;
  std::vector<Axis> axes_;
  std::vector<int64_t> coordinates_;
  int64_t count_ = 0;  // of the values that are in use
  Buffer<float> values_, spare_, tables_, correlations_;
  WindowRanks ranks_;
};

// The value of one set after another.
class Fitness {
 public:
  Fitness(const Landscape& landscape, Filters filters)
      : landscape_(landscape), filters_(std::move(filters)) {}
  Fitness(const Fitness&) = delete;

  const Landscape& landscape() const { return landscape_; }

  // `sets` holds `order` columns for each value.
  void evaluate(std::span<const int32_t> sets, int64_t order, float* values, int threads);

  // A cube for each thread.
  std::span<Cube> cubes(int threads);

 private:
  const Landscape& landscape_;
  Filters filters_;
  std::vector<Cube> cubes_;
};

}  // namespace epicore::linkage
