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
        block_(block_for(route_.stops(), memory / (size_ * sizeof(double)))),
        branching_(std::max<int64_t>(memory / (size_ * sizeof(double)) / 2, kLeastBranching)),
        steps_(block_) {
    int64_t checkpoints = 0;
    for (int64_t stops = route_.stops(); stops > block_; stops = stride_for(stops)) {
      checkpoints += std::min(branching_, divide_up(stops, block_)) - 1;
    }
    scratch.reserve((1 + 2 * block_ + checkpoints) * size_ * sizeof(double));
    backward_ = reinterpret_cast<double*>(scratch.data());
  }

  void solve(int64_t family) {
    family_ = family;
    std::fill_n(backward_, size_, 1.0);
    backward_sum_ = size_;
    smooth(0, route_.stops(), {}, forward_slot(block_));
  }

 private:
  // The chance of each inheritance vector given the markers so far, times `sum`.
  struct Forward {
    double* values = nullptr;  // null before the first stop
    double sum = 1;
  };
  struct Step {
    Forward forward;
    MarkerLikelihood::Outcome outcome;
  };

  double* forward_slot(int64_t index) const { return backward_ + (1 + 2 * index) * size_; }
  double* likelihood_slot(int64_t index) const { return forward_slot(index) + size_; }

  int64_t stride_for(int64_t stops) const { return round_up(divide_up(stops, branching_), block_); }

  // Reports the stops from `last` - 1 down to `first`. A stretch that is too long to keep is cut at
  // checkpoints, which go to `spare`.
  void smooth(int64_t first, int64_t last, Forward before, double* spare) {
    if (last - first <= block_) return smooth_block(first, last, before);
    const int64_t stride = stride_for(last - first);
    std::vector<Forward> checkpoints{before};
    for (int64_t start = first; start + stride < last; start += stride, spare += size_) {
      for (int64_t stop = start; stop < start + stride && keep_going(); ++stop) {
        before = advance(stop, before, spare, likelihood_slot(0)).forward;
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
      if (route_.columns[stop] >= 0) report(forward, route_.columns[stop]);
      if (outcome == kMendelianError) {
        task_.errors.insert(task_.errors.end(), {family_, route_.markers[stop]});
      }
      const double* likelihoods = outcome == kWritten ? likelihood_slot(i) : nullptr;
      backward_sum_ = multiply(backward_, backward_, likelihoods, 1 / backward_sum_, size_);
      recombine(backward_, backward_, size_, shape_.founder_flips(), route_.thetas[stop]);
    }
  }

  Step advance(int64_t stop, Forward before, double* values, double* likelihoods) {
    using enum MarkerLikelihood::Outcome;
    if (before.values) {
      recombine(values, before.values, size_, shape_.founder_flips(), route_.thetas[stop]);
    } else {
      std::fill_n(values, size_, 1.0);
    }
    auto outcome = kNoCalls;
    if (const int64_t marker = route_.markers[stop]; marker >= 0) {
      const int64_t* members = &task_.members[family_ * shape_.members()];
      const int64_t ahead = std::min(marker + 4, data_.calls.markers - 1);
      __builtin_prefetch(data_.calls.at(ahead) + members[0]);
      outcome = likelihood_.compute(data_.calls.at(marker), members, data_.frequencies_at(marker),
                                    likelihoods);
    }
    if (outcome != kWritten) likelihoods = nullptr;
    return {{values, multiply(values, values, likelihoods, 1 / before.sum, size_)}, outcome};
  }

  // Uses up `forward`.
  void report(Forward forward, int64_t column) {
    double* posterior = forward.values;
    const double total = multiply(posterior, posterior, backward_, 1 / forward.sum, size_);
    walsh_transform(posterior, size_);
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
  const int64_t size_, block_, branching_;
  std::vector<Step> steps_;
  double* backward_;  // followed by the block's slots, and then the checkpoints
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
