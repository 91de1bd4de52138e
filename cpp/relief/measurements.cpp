#include "relief/measurements.hpp"

#include <atomic>
#include <cmath>
#include <numeric>

#include "run/parallel.hpp"

namespace epicore {
namespace {

// Adds the differences of `count` pairs of Width vectors.
template <int Width, bool Gaps, bool Plain>
inline void add_differences(int64_t count, auto gap_at, Floats* sum, Floats* absent) {
  Floats sums[Width] = {}, absences[Width] = {};
  for (int64_t i = 0; i < count; ++i) {
#pragma GCC unroll 8
    for (int w = 0; w < Width; ++w) {
      const Floats gap = magnitude(gap_at(i, w));
      sums[w] += Plain ? gap : lesser(gap, Floats{} + 1);  // 1 for NaN, which is taken off below
      if constexpr (Gaps) absences[w] = gap != gap ? absences[w] + 1 : absences[w];
    }
  }
  for (int w = 0; w < Width; ++w) {
    sum[w] += sums[w] - absences[w];
    if constexpr (Gaps) absent[w] += absences[w];
  }
}

template <int Width>
inline void add_differences(bool gaps, bool plain, int64_t count, auto gap_at, Floats* sum,
                            Floats* absent) {
  if (gaps) return add_differences<Width, true, false>(count, gap_at, sum, absent);
  if (plain) return add_differences<Width, false, true>(count, gap_at, sum, absent);
  add_differences<Width, false, false>(count, gap_at, sum, absent);
}

}  // namespace

Measurements::Measurements(MeasurementView all, std::vector<int64_t> chosen, int64_t samples,
                           int threads)
    : chosen_(std::move(chosen)),
      samples_(samples),
      by_strip_(strips() * samples),
      by_block_(divide_up(samples, kLanes) * size()) {
  std::atomic<bool> gaps = false, codes = false, fractions = false;
  parallel_for(strips(), threads, [&](int64_t strip, int) {
    const auto own = features(strip);
    bool gap = false, code = false, fraction = false;
    for (int64_t sample = 0; sample < round_up(samples, kLanes); ++sample) {
      float values[kStripFeatures] = {};
      Lanes<Floats>* lanes = &by_block_[sample / kLanes * size() + strip * kStripFeatures];
      for (size_t i = 0; i < own.size(); ++i) {
        if (sample < samples) values[i] = all.values[sample * all.features + own[i]];
        gap |= std::isnan(values[i]);
        code |= values[i] > 1;
        fraction |= (values[i] > 0) & (values[i] < 1);
        lanes[i].set(sample % kLanes, values[i]);
      }
      if (sample < samples) by_strip_[strip * samples + sample] = load<Strip>(values);
    }
    if (gap) gaps = true;
    if (code) codes = true;
    if (fraction) fractions = true;
  });
  gaps_ = gaps;
  fractions_ = fractions;
  plain_ = !gaps && !codes;
}

void Measurements::compare_samples(int64_t first_target, int targets, int64_t block,
                                   Differences* results, int64_t stride) const {
  constexpr int kWidth = 4;
  const int slices = std::min<int64_t>(kSlices, samples_ - block * kLanes);
  std::vector<float> own_sums(targets);
  for (int t = 0; t < targets; ++t) results[t * stride] = {};
  for (int64_t strip = 0; strip < strips(); ++strip) {
    const Lanes<Floats>* others = &by_block_[block * size() + strip * kStripFeatures];
    const int count = features(strip).size();
    for (int t = 0; t < targets && plain_; ++t) {
      const auto own = std::bit_cast<std::array<float, kStripFeatures>>(
          by_strip_[strip * samples_ + first_target + t]);
      own_sums[t] = std::accumulate(own.begin(), own.end(), 0.0f);
    }
    for (int k = 0; k < slices; k += kWidth) {
      // Adjacent copies stay in the first-level cache, where the originals' stride would not.
      Floats near_at_hand[kStripFeatures][kWidth];
      for (int i = 0; i < count; ++i) std::copy_n(others[i].slice + k, kWidth, near_at_hand[i]);
      Floats their_sums[kWidth] = {};
      for (int i = 0; i < count && plain_; ++i) {
        for (int w = 0; w < kWidth; ++w) their_sums[w] += near_at_hand[i][w];
      }
      for (int t = 0; t < targets; ++t) {
        const auto* own =
            reinterpret_cast<const float*>(&by_strip_[strip * samples_ + first_target + t]);
        Differences& result = results[t * stride];
        if (plain_) {
          // |a - b| = a + b - 2 min(a, b), which takes two instructions a term instead of four.
          Floats least[kWidth] = {};
          for (int i = 0; i < count; ++i) {
            const Floats value = own[i] - Floats{};
#pragma GCC unroll 8
            for (int w = 0; w < kWidth; ++w) least[w] += lesser(near_at_hand[i][w], value);
          }
          for (int w = 0; w < kWidth; ++w)
            result.sum.slice[k + w] += their_sums[w] + own_sums[t] - 2 * least[w];
          continue;
        }
        add_differences<kWidth>(
            gaps_, false, count, [&](int64_t i, int w) { return near_at_hand[i][w] - own[i]; },
            result.sum.slice + k, result.absent.slice + k);
      }
    }
  }
}

std::pair<double, int64_t> Measurements::compare_pair(int64_t a, int64_t b) const {
  double sum = 0;
  int64_t absent = 0;
  for (int64_t strip = 0; strip < strips(); ++strip) {
    const Strip &first = by_strip_[strip * samples_ + a], &second = by_strip_[strip * samples_ + b];
    for (int i = 0; i < kStripFeatures; ++i) {
      const double gap =
          double(first[i / kElements][i % kElements]) - second[i / kElements][i % kElements];
      absent += std::isnan(gap);
      sum += std::isnan(gap) ? 0 : std::min(std::abs(gap), 1.0);
    }
  }
  return {sum, absent};
}

void Measurements::compare_features(int64_t target, RowList samples, int64_t strip, Floats* sum,
                                    Floats* absent) const {
  constexpr size_t kRun = 256;  // short sums keep their precision
  const Strip* rows = &by_strip_[strip * samples_];
  const Strip own = rows[target];
  for (size_t first = 0; first < samples.size(); first += kRun) {
    add_differences<kStripSlices>(
        gaps_, plain_, std::min(kRun, samples.size() - first),
        [&](int64_t i, int w) { return rows[samples[first + i]][w] - own[w]; }, sum, absent);
  }
}

}  // namespace epicore
