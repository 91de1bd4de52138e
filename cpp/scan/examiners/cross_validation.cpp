#include <stdexcept>

#include "scan/examiners/case_control.hpp"
#include "scan/examiners/mdr.hpp"

namespace epicore {
namespace {

// The screen works in whole numbers, and in 16 bits if it can, which takes two slices at a time.
// Sums may wrap on the way; the weights keep every value that is compared within range.
struct ShortSums {
  using Value = uint16_t;
  using Vector [[gnu::vector_size(kVectorBytes)]] = uint16_t;
  using Signed [[gnu::vector_size(kVectorBytes)]] = int16_t;
  static constexpr int kSlicesAtOnce = 2;

  static Vector read(const Counts& counts, int k, bool) { return Vector(counts.two_slices(k)); }
  static Floats part(Vector sums, int half) {
    return to_floats(Ints(Bits(sums) << (16 - 16 * half)) >> 16);
  }
};

struct LongSums {
  using Value = uint32_t;
  using Vector = Bits;
  using Signed = Ints;
  static constexpr int kSlicesAtOnce = 1;

  static Vector read(const Counts& counts, int k, bool wide) {
    return Bits(counts.slice(bit_of_slice(k), wide));
  }
  static Floats part(Vector sums, int) { return to_floats(Ints(sums)); }
};

}  // namespace

CrossValidation::CrossValidation(const Planes& planes, std::span<const bool> cases,
                                 std::span<const int64_t> fold)
    : Examiner(planes) {
  if (std::ssize(cases) != planes.samples() || fold.size() != cases.size() || fold.empty()) {
    throw std::length_error("one label and one fold a sample are needed");
  }
  const auto [lowest, highest] = std::ranges::minmax(fold);
  if (lowest < 0 || highest >= kMostFolds) throw std::out_of_range("no such fold");
  folds_ = highest + 1;
  for (int group = 0; group < 2 * folds_; ++group) {
    groups_.add([&](int64_t i) { return 2 * fold[i] + cases[i] == group; });
    (group % 2 ? cases_ : controls_) += groups_.members(group);
  }
  if (cases_ == 0 || controls_ == 0) throw std::invalid_argument("cases and controls are needed");
  short_weights_ = weights_within(INT16_MAX);
  long_weights_ = weights_within(1 << 24);
  // Uneven weights only loosen the screen. This much is about one standard deviation of noise.
  const auto [control, of_case] = short_weights_;
  shorts_suffice_ = of_case > 0 && std::abs(of_case * cases_ - control * controls_) <=
                                       of_case * std::sqrt(double(cases_));
}

// The evenest weights at which neither class passes `total`, or zeros.
CrossValidation::Weights CrossValidation::weights_within(int64_t total) const {
  Weights best{};
  double least = INFINITY;
  const int64_t more = std::max(cases_, controls_), fewer = std::min(cases_, controls_);
  for (int32_t light = 1; light * more <= total && light <= 4096; ++light) {
    const int32_t heavy = std::min((light * more + fewer / 2) / fewer, total / fewer);
    const double error = double(std::abs(heavy * fewer - light * more)) / light;
    if (error >= least) continue;
    least = error;
    best = cases_ < controls_ ? Weights{light, heavy} : Weights{heavy, light};
  }
  return best;
}

double CrossValidation::accuracy(std::span<const int32_t> counts, int fold) const {
  if (folds_ == 1) return balanced_accuracy(CaseControlTable(counts), planes_.samples());
  thread_local std::vector<int32_t> training;
  training.assign(counts.size() / folds_, 0);
  for (size_t cell = 0; cell < training.size() / 2; ++cell) {
    for (int other = 0; other < folds_; ++other) {
      if (other == fold) continue;
      for (int i : {0, 1}) training[2 * cell + i] += counts[2 * (cell * folds_ + other) + i];
    }
  }
  const int64_t held_out = groups_.members(2 * fold) + groups_.members(2 * fold + 1);
  return balanced_accuracy(CaseControlTable(training), planes_.samples() - held_out);
}

void CrossValidation::measure(std::span<const int64_t> snps, double* accuracies) const {
  const std::vector<int32_t> counts = groups_.count(planes_, snps);
  for (int fold = 0; fold < folds_; ++fold) accuracies[fold] = accuracy(counts, fold);
}

void CrossValidation::nominate(const PanelTables& tables, std::span<Leaders> leaders) const {
  if (folds_ == 1) throw std::invalid_argument("a search needs two folds or more");
  if (shorts_suffice_ && !tables.wide) return screen<ShortSums>(tables, leaders, short_weights_);
  screen<LongSums>(tables, leaders, long_weights_);
}

// A cell's balance is its weighted cases less its weighted controls. Let P and Q be the sums of
// the positive and the negative balances in a training set. Whatever the weights, the sum over
// cells of |cases / all cases - controls / all controls| is at most 2 max(P, Q) / weighted cases.
// And P is the sum of max(study's balance, fold's balance), less the fold's whole balance.
template <class Sums>
void CrossValidation::screen(const PanelTables& tables, std::span<Leaders> leaders,
                             Weights weights) const {
  using Vector = typename Sums::Vector;
  using Signed = typename Sums::Signed;
  using Value = typename Sums::Value;
  const Value control = weights.control, of_case = weights.of_case;
  const int folds = folds_, contexts = tables.groups() / (2 * folds);

  const auto sum_maxima = [&](int k, Vector* maxima) {
    std::fill_n(maxima, folds, Vector{});
    for (int context = 0; context < contexts; ++context) {
      std::array<std::array<Vector, 3>, 3> study{}, own[kMostFolds];
      for (int fold = 0; fold < folds; ++fold) {
        const GroupTallies* pair = &tables.tallies[2 * (context * folds + fold)];
        const auto cells = tables.grid_from([&](int list) __attribute__((always_inline)) {
          const Tally &controls = pair[0][list], &cases = pair[1][list];
          const Value all = int32_t(cases.samples) * of_case - int32_t(controls.samples) * control;
          return tables.levels_from(Vector{} + all, [&](Counts Tally::* plane) {
            return Sums::read(cases.*plane, k, tables.wide) * of_case -
                   Sums::read(controls.*plane, k, tables.wide) * control;
          });
        });
#pragma GCC unroll 9
        for (int c = 0; c < 9; ++c)
          study[c / 3][c % 3] += own[fold][c / 3][c % 3] = cells[c / 3][c % 3];
      }
      for (int fold = 0; fold < folds; ++fold) {
        Vector sum = maxima[fold];
#pragma GCC unroll 9
        for (int c = 0; c < 9; ++c) {
          sum += Vector(greater(Signed(study[c / 3][c % 3]), Signed(own[fold][c / 3][c % 3])));
        }
        maxima[fold] = sum;
      }
    }
  };

  // A lane passes if its sum of maxima reaches its fold's limit, which rests on who has calls.
  Floats limits[kMostFolds];
  const auto set_limits = [&](int slice) {
    Floats typed[2 * kMostFolds], controls{}, cases{};
    for (int group = 0; group < 2 * folds; ++group) {
      typed[group] = Floats{};
      for (int g = group; g < tables.groups(); g += 2 * folds)
        typed[group] += tables.typed(g, slice);
      (group % 2 ? cases : controls) += typed[group];
    }
    for (int fold = 0; fold < folds; ++fold) {
      const Floats own_controls = typed[2 * fold], own_cases = typed[2 * fold + 1];
      const Floats n0 = controls - own_controls, n1 = cases - own_cases;
      const int64_t training =
          planes_.samples() - groups_.members(2 * fold) - groups_.members(2 * fold + 1);
      const float gain = std::max(0.0, leaders[fold].floor() - 0.5 - 1e-5) * (1 - 1e-4);
      const Floats needed = gain * 2 * training * of_case * n1 / (n0 + n1 + 1e-30f);
      const Floats whole = n1 * float(of_case) - n0 * float(control);
      limits[fold] = needed + lesser(whole, Floats{}) +
                     (own_cases * float(of_case) - own_controls * float(control));
    }
  };
  if (!tables.panel_has_gaps) set_limits(0);

  const auto wanted = [&](int slice) {
    return slice >= tables.first / kElements && slice * kElements < tables.end;
  };
  thread_local std::vector<int32_t> counts;
  constexpr int kAtOnce = Sums::kSlicesAtOnce;
  for (int k = tables.first / (kAtOnce * kElements); k * kAtOnce * kElements < tables.end; ++k) {
    Vector maxima[kMostFolds];
    sum_maxima(k, maxima);
    for (int half = 0, slice = k * kAtOnce; half < kAtOnce; ++half, ++slice) {
      if (!wanted(slice)) continue;
      if (tables.panel_has_gaps) set_limits(slice);
      Floats margin = Floats{} - INFINITY;
      for (int fold = 0; fold < folds; ++fold) {
        margin = greater(Sums::part(maxima[fold], half) - limits[fold], margin);
      }
      if (!any(margin >= 0)) continue;
      for (int e = 0, index = slice * kElements; e < kElements; ++e, ++index) {
        if (margin[e] < 0 || index < tables.first || index >= tables.end) continue;
        tables.table(index, counts);
        for (int fold = 0; fold < folds; ++fold) {
          if (Sums::part(maxima[fold], half)[e] < limits[fold][e]) continue;
          leaders[fold].offer({accuracy(counts, fold), tables.combination(index)});
        }
        set_limits(slice);
      }
    }
  }
}

}  // namespace epicore
