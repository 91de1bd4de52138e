#include "linkage/cube.hpp"

#include <cmath>

#include "run/parallel.hpp"
#include "simd/vector.hpp"

namespace epicore::linkage {

// The cube is never cut short at a chromosome's end: a place beyond it repeats the last column.
std::span<const float> Cube::evaluate(std::span<const Range> box, bool bound) {
  box_ = box;
  segments_.resize(box.size()), axes_.resize(box.size());
  int64_t cells = 1;
  for (size_t axis = 0; axis < box.size(); ++axis) {
    segments_[axis] = landscape_.genome().segment_of(box[axis].begin);
    cells *= axes_[axis].length = box[axis].grown(reach_).size();
  }
  values_.reserve(cells + kElements), spare_.reserve(cells + kElements);
  average_pairs();
  int64_t reach_left = reach_;
  for (const Filter& filter : filters_) {
    place_windows(reach_left -= filter.reach(), filter.reach());
    filter.is_median() ? select(filter.size, bound) : weigh(filter.weights);
    for (Axis& axis : axes_) axis.length = axis.starts.size();
  }
  return {values_.data(), size_t(count_)};
}

// Adds one axis at a time, with the values of the pairs that it forms with the earlier axes.
void Cube::average_pairs() {
  const size_t order = axes_.size();
  count_ = axes_[0].length;
  std::fill_n(values_.data(), count_, 0.0f);
  int64_t longest = 0;
  for (const Axis& axis : axes_) longest = std::max(longest, axis.length);
  const int64_t pitch = round_up(longest, kElements), table_size = longest * pitch;
  tables_.reserve(order * table_size), correlations_.reserve(table_size);
  for (size_t added = 1; added < order; ++added) {
    for (size_t axis = 0; axis < added; ++axis) {
      tabulate_pairs(axis, added, &tables_[axis * table_size], pitch);
    }
    const int64_t length = axes_[added].length;
    const float share = added + 1 == order ? 2.0f / (order * (order - 1)) : 1;
    coordinates_.assign(added, 0);
    for (int64_t cell = 0; cell < count_; ++cell) {
      for (int64_t x = 0; x < length; x += kElements) {
        Floats sum = Floats{} + values_[cell];
        for (size_t axis = 0; axis < added; ++axis) {
          sum += load<Floats>(&tables_[axis * table_size + coordinates_[axis] * pitch + x]);
        }
        store(&spare_[cell * length + x], sum * share);  // the next cell overwrites the excess
      }
      for (size_t axis = added; axis-- && ++coordinates_[axis] == axes_[axis].length;) {
        coordinates_[axis] = 0;
      }
    }
    count_ *= length;
    std::swap(values_, spare_);
  }
}

void Cube::tabulate_pairs(size_t first, size_t second, float* table, int64_t pitch) {
  const Range down = box_[first].grown(reach_), across = box_[second].grown(reach_);
  const Range rows = down.within(segments_[first]), columns = across.within(segments_[second]);
  dots(landscape_.unit(), rows, columns, correlations_.data(), pitch);
  for (int64_t place = down.begin; place < down.end; ++place, table += pitch) {
    const int64_t row = rows.nearest(place);
    float *inside = table + columns.begin - across.begin, *beyond = inside + columns.size();
    landscape_.values(row, columns, &correlations_[(row - rows.begin) * pitch], inside);
    std::fill(table, inside, *inside);
    std::fill(beyond, table + pitch, beyond[-1]);
  }
}

void Cube::place_windows(int64_t reach_left, int64_t reach) {
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    const Range centres = box_[axis].grown(reach_left);
    const int64_t origin = centres.begin - reach;
    axes_[axis].starts.clear();
    for (int64_t centre = centres.begin; centre < centres.end; ++centre) {
      axes_[axis].starts.push_back(segments_[axis].nearest(centre) - reach - origin);
    }
  }
}

void Cube::weigh(const std::vector<float>& weights) {
  int64_t outer = 1, inner = count_;
  for (const Axis& axis : axes_) {
    inner /= axis.length;
    float* out = spare_.data();
    for (int64_t slice = 0; slice < outer; ++slice) {
      for (const int64_t start : axis.starts) {
        const float* in = &values_[(slice * axis.length + start) * inner];
        for (int64_t x = 0; x < inner; x += kElements) {
          Floats sum{};
          for (size_t k = 0; k < weights.size(); ++k) {
            sum += weights[k] * load<Floats>(in + k * inner + x);
          }
          store(out + x, sum);  // the next window overwrites the excess
        }
        out += inner;
      }
    }
    outer *= axis.starts.size();
    std::swap(values_, spare_);
  }
  count_ = outer;
}

void Cube::select(int64_t size, bool maximum) {
  int64_t window = 1, windows = 1;
  for (const Axis& axis : axes_) window *= size, windows *= axis.starts.size();
  ranks_.select({values_.data(), size_t(count_)}, axes_, size, maximum ? window - 1 : window / 2,
                spare_.data());
  count_ = windows;
  std::swap(values_, spare_);
}

std::span<Cube> Fitness::cubes(int threads) {
  while (std::ssize(cubes_) < threads) cubes_.emplace_back(landscape_, filters_);
  return cubes_;
}

void Fitness::evaluate(std::span<const int32_t> sets, int64_t order, float* values, int threads) {
  // Waking another thread costs as much as filtering some thousands of cells.
  constexpr double kCellsPerTask = 4000;
  const double cells = std::pow(2.0 * reach_of(filters_) + 1, order) + 50;
  const int64_t count = sets.size() / order, share = int64_t(kCellsPerTask / cells) + 1;
  const std::span<Cube> room = cubes(threads);
  parallel_for(divide_up(count, share), threads, [&](int64_t task, int thread) {
    std::vector<Range> box(order);
    for (int64_t set = task * share; set < std::min(count, (task + 1) * share); ++set) {
      for (int64_t axis = 0; axis < order; ++axis) {
        box[axis] = {sets[set * order + axis], sets[set * order + axis] + 1};
      }
      values[set] = room[thread].evaluate(box)[0];
    }
  });
}

}  // namespace epicore::linkage
