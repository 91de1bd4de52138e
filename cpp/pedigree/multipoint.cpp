#include "pedigree/multipoint.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "pedigree/butterflies.hpp"
#include "pedigree/likelihood.hpp"
#include "run/parallel.hpp"

namespace epicore {
namespace {

constexpr int64_t kLeastBranching = 4;
constexpr int64_t kValuesBetweenPolls = 1 << 24;

// How many stops to keep at a time, at two arrays each. If not all fit, most are computed twice
// whatever the choice, and a root of their number takes the least memory with its checkpoints.
int64_t block_for(int64_t stops, int64_t arrays) {
  if (2 * stops <= arrays) return stops;
  return std::max<int64_t>(1, std::min<int64_t>(arrays / 4, std::sqrt(stops / 2)));
}

// The forward and backward passes for the families of a task, one after another.
class Chain {
 public:
  // Says whether to go on.
  using Proceed = std::function<bool()>;

  Chain(const MarkerData& data, Task& task, int64_t memory, Buffer<std::byte>& scratch,
        const Proceed& proceed)
      : data_(data),
        task_(task),
        shape_(*task.shape),
        route_(*task.route),
        proceed_(proceed),
        likelihood_(shape_),
        size_(shape_.vectors()),
        pages_(divide_up(size_, kPageValues)),
        block_(block_for(route_.stops(), memory / (size_ * sizeof(double)))),
        branching_(std::max<int64_t>(memory / (size_ * sizeof(double)) / 2, kLeastBranching)),
        steps_(block_) {
    int64_t checkpoints = 0;
    for (int64_t stops = route_.stops(); stops > block_; stops = stride_for(stops)) {
      checkpoints += std::min(branching_, divide_up(stops, block_)) - 1;
    }
    const int64_t arrays = 1 + 2 * block_ + checkpoints, bytes = size_ * sizeof(double);
    scratch.reserve(arrays * (bytes + pages_));
    values_ = reinterpret_cast<double*>(scratch.data());
    live_ = reinterpret_cast<uint8_t*>(scratch.data() + arrays * bytes);
  }

  void solve(int64_t family) {
    family_ = family;
    smooth(0, route_.stops(), {}, 1 + 2 * block_);
  }

 private:
  // The chance of each inheritance vector given the markers so far, times `sum`.
  struct Forward {
    Paged chances;  // empty before the first stop
    double sum = 1;
  };
  struct Step {
    Forward forward;
    MarkerLikelihood::Outcome outcome;
  };

  // The backward pass has the first array, each stop of a block has two, and checkpoints follow.
  Paged array(int64_t index) const {
    return {values_ + index * size_, live_ + index * pages_, size_};
  }
  Paged forward_slot(int64_t index) const { return array(1 + 2 * index); }
  Paged likelihood_slot(int64_t index) const { return array(2 + 2 * index); }

  int64_t stride_for(int64_t stops) const { return round_up(divide_up(stops, branching_), block_); }

  // Reports the stops from `last` - 1 down to `first`. A stretch that is too long to keep is cut at
  // checkpoints, which go to the arrays from `spare`.
  void smooth(int64_t first, int64_t last, Forward before, int64_t spare) {
    if (last - first <= block_) return smooth_block(first, last, before);
    const int64_t stride = stride_for(last - first);
    std::vector<Forward> checkpoints{before};
    for (int64_t start = first; start + stride < last; start += stride, ++spare) {
      for (int64_t stop = start; stop < start + stride && keep_going(); ++stop) {
        before = advance(stop, before, array(spare), likelihood_slot(0)).forward;
      }
      checkpoints.push_back(before);
    }
    for (int64_t part = checkpoints.size() - 1; part >= 0; --part) {
      const int64_t start = first + part * stride;
      smooth(start, std::min(last, start + stride), checkpoints[part], spare);
    }
  }

  void smooth_block(int64_t first, int64_t last, Forward before) {
    using enum MarkerLikelihood::Outcome;
    for (int64_t i = 0; i < last - first && keep_going(); ++i) {
      steps_[i] = advance(first + i, before, forward_slot(i), likelihood_slot(i));
      before = steps_[i].forward;
    }
    for (int64_t i = last - first - 1; i >= 0 && keep_going(); --i) {
      const int64_t stop = first + i;
      const auto [forward, outcome] = steps_[i];
      const Paged backward = array(0);
      if (stop + 1 == route_.stops()) {
        backward.fill(1, forward.chances.live);
        backward_sum_ = 1;
      } else {
        recombine(backward, backward, forward.chances.live, shape_.founder_flips(),
                  route_.thetas[stop + 1]);
      }
      if (route_.columns[stop] >= 0) report(forward, backward, route_.columns[stop]);
      if (outcome == kMendelianError) {
        task_.errors.insert(task_.errors.end(), {family_, route_.markers[stop]});
      }
      const double* factors = outcome == kWritten ? likelihood_slot(i).values : nullptr;
      backward_sum_ = multiply(backward, factors, 1 / backward_sum_);
    }
  }

  Step advance(int64_t stop, Forward before, Paged chances, Paged likelihoods) {
    using enum MarkerLikelihood::Outcome;
    auto outcome = kNoCalls;
    if (const int64_t marker = route_.markers[stop]; marker >= 0) {
      const int64_t* members = &task_.members[family_ * shape_.members()];
      const int64_t ahead = std::min(marker + 4, data_.calls.markers - 1);
      __builtin_prefetch(data_.calls.at(ahead) + members[0]);
      outcome = likelihood_.compute(data_.calls.at(marker), members, data_.frequencies_at(marker),
                                    likelihoods);
    }
    if (outcome != kWritten) likelihoods = {};
    if (before.chances.values) {
      recombine(chances, before.chances, likelihoods.live, shape_.founder_flips(),
                route_.thetas[stop]);
    } else {
      chances.fill(1, likelihoods.live);
    }
    return {{chances, multiply(chances, likelihoods.values, 1 / before.sum)}, outcome};
  }

  // Uses up `forward`.
  void report(Forward forward, Paged backward, int64_t column) {
    const double total =
        multiply(forward.chances, backward.values, 1 / forward.sum / backward_sum_);
    walsh_transform(forward.chances, shape_.spectrum_pages());
    const double* posterior = forward.chances.values;
    for (int pair = 0; pair < shape_.pairs(); ++pair) {
      double one = 0, two = 0;
      for (const Shape::Term& term : shape_.spectrum(pair)) {
        one += term.one * posterior[term.index];
        two += term.two * posterior[term.index];
      }
      float* cell =
          task_.probabilities + ((family_ * shape_.pairs() + pair) * route_.width + column) * 3;
      for (double chance : {total - one - two, one, two})
        *cell++ = std::clamp(chance / total, 0.0, 1.0);
    }
  }

  bool keep_going() {
    if (going_ && (unpolled_ += size_) >= kValuesBetweenPolls) unpolled_ = 0, going_ = proceed_();
    return going_;
  }

  const MarkerData& data_;
  Task& task_;
  const Shape& shape_;
  const Route& route_;
  const Proceed& proceed_;
  MarkerLikelihood likelihood_;
  const int64_t size_, pages_, block_, branching_;
  std::vector<Step> steps_;
  double* values_;
  uint8_t* live_;
  double backward_sum_ = 1;
  int64_t family_ = 0, unpolled_ = 0;
  bool going_ = true;
};

}  // namespace

void solve_tasks(const MarkerData& data, std::span<Task> tasks, int64_t memory, int threads,
                 const std::function<void()>& poll) {
  std::vector<Buffer<std::byte>> scratch(threads);
  std::atomic<bool> cancelled = false;
  parallel_for(tasks.size(), threads, [&](int64_t index, int thread) {
    Task& task = tasks[index];
    if (task.shape->is_sib_pair()) return solve_sib_pairs(data, task, scratch[thread]);
    const Chain::Proceed proceed = [&] {
      try {
        if (thread == 0) poll();
      } catch (...) {
        cancelled = true;
        throw;
      }
      return !cancelled;
    };
    Chain chain(data, task, memory, scratch[thread], proceed);
    for (int64_t family = 0; family < task.families(); ++family) chain.solve(family);
  });
}

}  // namespace epicore
