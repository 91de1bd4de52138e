#include "linkage/triples.hpp"

#include "linkage/tiling.hpp"
#include "run/parallel.hpp"

namespace epicore::linkage {
namespace {

// Triples in one box share their medians, but a wide box has a loose bound.
constexpr int64_t kBlockWidth = 8;

using Box = std::array<Range, 3>;
using Triple = std::array<int32_t, 3>;

// Whether test(triple) holds for all the triples of rising columns in a box.
bool all_triples(const Box& box, auto test) {
  for (int32_t i = box[0].begin; i < box[0].end; ++i) {
    for (int32_t j = std::max<int32_t>(box[1].begin, i + 1); j < box[1].end; ++j) {
      for (int32_t k = std::max<int32_t>(box[2].begin, j + 1); k < box[2].end; ++k) {
        if (!test(Triple{i, j, k})) return false;
      }
    }
  }
  return true;
}

// `values` covers `area`, which is `box` and a margin of one column.
void find_peaks(const Box& box, const Box& area, std::span<const float> values, float floor,
                std::vector<TriplePeak>& found) {
  const auto value_of = [&](const Triple& triple) {
    int64_t index = 0;
    for (int axis = 0; axis < 3; ++axis) {
      index = index * area[axis].size() + triple[axis] - area[axis].begin;
    }
    return values[index];
  };
  all_triples(box, [&](const Triple& triple) {
    const float value = value_of(triple);
    if (value < floor) return true;
    Box near;
    for (int axis = 0; axis < 3; ++axis) {
      near[axis] = Range{triple[axis] - 1, triple[axis] + 2}.within(area[axis]);
    }
    const auto no_better = [&](const Triple& other) {
      return other < triple ? value_of(other) < value : value_of(other) <= value;
    };
    if (all_triples(near, no_better)) found.push_back({triple, value});
    return true;
  });
}

}  // namespace

TripleSearch::TripleSearch(Fitness& fitness) : fitness_(fitness) {
  const Landscape& landscape = fitness.landscape();
  for_each_segment(landscape.genome(), {0, landscape.size()}, [&](Range segment, Range) {
    for (int64_t begin = segment.begin; begin < segment.end; begin += kBlockWidth) {
      blocks_.push_back(Range{begin, begin + kBlockWidth}.within(segment));
    }
  });
}

// A median of sums is at most the sum of the maxima, and a mean of sums is the sum of the means.
void TripleSearch::bound(std::span<const int64_t> firsts, float* rows, int threads) {
  const std::span<Cube> cubes = fitness_.cubes(threads);
  parallel_for(firsts.size(), threads, [&](int64_t index, int thread) {
    float* row = rows + index * blocks();
    std::fill_n(row, firsts[index], -std::numeric_limits<float>::infinity());
    for (int64_t second = firsts[index]; second < blocks(); ++second) {
      const std::array box{blocks_[firsts[index]], blocks_[second]};
      row[second] = std::ranges::max(cubes[thread].evaluate(box, true));
    }
  });
}

std::vector<TriplePeak> TripleSearch::peaks(std::span<const int32_t> boxes, float floor,
                                            int threads) {
  const std::span<Cube> cubes = fitness_.cubes(threads);
  std::vector<std::vector<TriplePeak>> found(threads);
  parallel_for(boxes.size() / 3, threads, [&](int64_t index, int thread) {
    Box box, area;
    for (int axis = 0; axis < 3; ++axis) {
      box[axis] = blocks_[boxes[3 * index + axis]];
      const Range segment = fitness_.landscape().genome().segment_of(box[axis].begin);
      area[axis] = box[axis].grown(1).within(segment);
    }
    find_peaks(box, area, cubes[thread].evaluate(area), floor, found[thread]);
  });
  std::vector<TriplePeak> all;
  for (const auto& part : found) all.insert(all.end(), part.begin(), part.end());
  return all;
}

}  // namespace epicore::linkage
