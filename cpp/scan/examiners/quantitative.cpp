#include "scan/examiners/quantitative.hpp"

#include <numeric>

#include "genotype/row_list.hpp"
#include "scan/examiners/pair_design.hpp"

namespace epicore {

QuantitativeStatistic::QuantitativeStatistic(const Planes& planes, std::span<const double> trait)
    : Statistic(planes), trait_(trait.begin(), trait.end()), everyone_(planes) {
  if (std::ssize(trait) != planes.samples())
    throw std::length_error("one value a sample is needed");
  const double samples = trait.size(), mean = std::reduce(trait.begin(), trait.end()) / samples;
  for (double& value : trait_) value -= mean;
  scale_ =
      std::sqrt(std::inner_product(trait_.begin(), trait_.end(), trait_.begin(), 0.0) / samples);
  if (!(scale_ > 0 && std::isfinite(scale_))) throw std::invalid_argument("the trait must vary");
  for (double& value : trait_) value /= scale_;

  // Enough digits for the errors to have a length of about a half: more would slow the counting,
  // and fewer would let more pairs through the screen.
  const auto [lowest, highest] = std::ranges::minmax(trait_);
  const double steps = (highest - lowest) * std::sqrt(samples / 3);
  const int digits = std::clamp<int>(std::lround(std::log2(steps)), 3, 16);
  lowest_ = lowest;
  step_ = (highest - lowest) / ((1 << digits) - 1);
  std::vector<int> rounded;
  double errors = 0;
  for (double value : trait_) {
    rounded.push_back(
        std::clamp<int>(std::lround((value - lowest_) / step_), 0, (1 << digits) - 1));
    errors += std::pow(lowest_ + double(step_) * rounded.back() - value, 2);
  }
  const double float_rounding = 2e-7 * digits * std::sqrt(samples) * (highest - lowest);
  radius_ = std::sqrt(errors) + float_rounding;

  everyone_.add([](int64_t) { return true; });
  groups_ = everyone_;
  for (int digit = 0; digit < digits; ++digit) {
    groups_.add([&](int64_t sample) { return rounded[sample] >> digit & 1; });
  }
  notes_.resize(planes.snps());
  for (int64_t snp = 0; snp < planes.snps(); ++snp)
    notes_[snp][kLostSquares] = moments_at(snp, kMissing).squares;
}

Moments QuantitativeStatistic::moments_of(double expected, auto word) const {
  if (expected == 0) return {};
  thread_local std::vector<uint32_t> list;
  list.resize(planes_.samples() + kListSlack);
  const uint32_t* rows = list.data();
  const int64_t count =
      list_rows(list.data(), 0, divide_up(planes_.samples(), 64), expected, word) - rows;
  Moments parts[4];  // so that one addition need not wait for the last
  int64_t i = 0;
  const auto add = [&](Moments& part) {
    const double value = trait_[rows[i++]];
    part.sum += value;
    part.squares += value * value;
  };
  while (i + 4 <= count) {
    for (Moments& part : parts) add(part);
  }
  Moments total{.count = double(count)};
  while (i < count) add(total);
  for (const Moments& part : parts) total += part;
  return total;
}

Moments QuantitativeStatistic::moments_at(int64_t snp, int level) const {
  const uint64_t* real = everyone_.mask(0);
  return moments_of(planes_.count(snp, level),
                    [&](int64_t w) { return real[w] & planes_.carriers(snp, level, w); });
}

std::vector<Moments> QuantitativeStatistic::moments(std::span<const int64_t> snps) const {
  Groups cells = everyone_;
  for (int64_t snp : snps) cells = cells.split(planes_, snp);
  std::vector<Moments> table;
  for (int cell = 0; cell < cells.size(); ++cell) {
    const uint64_t* mask = cells.mask(cell);
    table.push_back(moments_of(cells.members(cell), [&](int64_t w) { return mask[w]; }));
  }
  return table;
}

void QuantitativeStatistic::note_main_effects(Coding coding) {
  for (int64_t snp = 0; snp < planes_.snps(); ++snp) {
    std::array<double, 3> sums{0, moments_at(snp, 1).sum, moments_at(snp, 2).sum}, means, counts;
    sums[0] = -sums[1] - sums[2] - moments_at(snp, kMissing).sum;
    for (int level = 0; level < 3; ++level) {
      counts[level] = planes_.count(snp, level);
      means[level] = counts[level] ? sums[level] / counts[level] : 0;
    }
    const auto effects = main_effect(planes_, snp, coding, means, counts);
    for (int level : {1, 2}) notes_[snp][level] = effects[level] - effects[0];
  }
}

}  // namespace epicore
