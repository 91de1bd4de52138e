// Turns the neighbours of a block of targets into each feature's score.
#pragma once

#include "relief/neighbours.hpp"

namespace epicore {

// Row sums over each set of neighbours. When they are kept from one TuRF round to the next, only
// the samples that enter or leave a set are visited.
struct NeighbourSums {
  static int64_t bytes_per_target(const Features& features, ReliefMethod method);

  int packing = 0;  // of the panels that the counters belong to
  std::vector<Bits> members;
  std::vector<int64_t> offsets;  // leavers add their opposite, so each counts once in every lane
  Buffer<Counter> counters;
};

// One thread's working memory.
class Scorer {
 public:
  Scorer(const Features& features, ReliefMethod method);

  // Whole steps in one target's score of 1: as fine as the totals have room for.
  static double scale(ReliefMethod method) { return method.by_counts ? 0x1p16 : 0x1p38; }

  // Call `add` for each target in turn between these two. `kept` may be null.
  void begin(Targets targets, NeighbourSums* kept);
  void add(const Neighbours& neighbours);
  void finish(int64_t* totals);

 private:
  // A list has a run of entries for each chunk of samples, padded with the target itself.
  struct Run {
    size_t start, padded, samples;
  };
  struct Set : Neighbours::Set {
    int target;  // within the block
    int64_t size, offset;
    bool afresh;
    size_t entering, leaving, everyone;  // each list's first run
  };
  using Scores = std::array<std::array<Doubles, 2>, kSlices>;
  struct SideSums {
    Floats differences[kSlices], typed[kSlices];
  };

  size_t add_list(int64_t target, int64_t expected, auto word, int64_t* padded = nullptr);
  void score_panel(int64_t panel, int64_t* totals);
  void score_strip(int64_t strip, int64_t* totals);
  void add_scores(std::span<const int64_t> features, bool gaps, int64_t* totals, auto sums_of);
  void add_complete(size_t first, size_t end, int slices, Scores& scores, auto sums_of);
  void add_with_gaps(size_t first, size_t end, int slices, Scores& scores, auto sums_of);
  void combine_sides(int slices, Scores& scores);

  const Features& features_;
  const ReliefMethod method_;
  const int64_t chunks_;
  const int width_;  // counters to a set
  Targets targets_{};
  int added_ = 0;
  NeighbourSums* kept_ = nullptr;
  std::vector<Set> sets_;
  std::vector<Run> runs_;
  std::vector<uint32_t> entries_;
  size_t used_ = 0;
  Buffer<Counter> counters_;
  std::vector<Floats> strip_sums_;
  Buffer<SideSums> sides_;
};

}  // namespace epicore
