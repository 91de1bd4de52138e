// The likelihood ratio of a pair's saturated model against its two main effects.
#include "scan/case_control.hpp"
#include "statistics/distributions.hpp"
#include "statistics/logistic.hpp"

namespace epicore {
namespace {

int interaction_df(const CaseControlTable& table) {
  int rows = 0, columns = 0;
  for (int i = 0; i < 3; ++i) {
    rows += table.total(3 * i) + table.total(3 * i + 1) + table.total(3 * i + 2) > 0;
    columns += table.total(i) + table.total(i + 3) + table.total(i + 6) > 0;
  }
  return rows > 1 && columns > 1 ? (rows - 1) * (columns - 1) : 0;
}

double main_effects_loss(const CaseControlTable& table) {
  thread_local LogisticModel model;
  model.reset(5);
  for (int cell = 0; cell < 9; ++cell) {
    if (table.total(cell) == 0) continue;
    const int a = cell / 3, b = cell % 3;
    const double predictors[] = {1, double(a == 1), double(a == 2), double(b == 1), double(b == 2)};
    model.add(predictors, table.cases(cell), table.controls(cell));
  }
  model.coefficient(0) = std::log(double(table.all_cases) / table.all_controls);
  return model.fit(5);
}

class Boost : public CaseControlStatistic {
 public:
  using CaseControlStatistic::CaseControlStatistic;

  // The best main-effects model has no more deviance than any other. The screen takes the one in
  // which each SNP's odds ratios are those of its own margin, which is close to the best.
  void examine(const PanelTables& tables, Leaders& leaders) const override {
    const float overall = float(groups_.members(1)) / groups_.members(0);
    const auto odds_of = [&](auto controls, auto cases) {
      return (cases + 0.25f * overall) / (controls + 0.25f);
    };
    float lead_ratio[3];
    for (int a = 0; a < 3; ++a) {
      const auto carriers = [&](int group) {
        const GroupTallies& own = tables.tallies[group];
        return a ? own[a].samples
                 : own[kEveryone].samples - own[1].samples - own[2].samples - own[3].samples;
      };
      lead_ratio[a] = odds_of(carriers(0), carriers(1)) / overall;
    }
    const auto half_bound = [&](int slice) {
      const auto all_controls = tables.levels(0, kEveryone, slice);
      const auto all_cases = tables.levels(1, kEveryone, slice);
      const Grid controls = tables.grid(0, slice), cases = tables.grid(1, slice);
      Floats sum{};
#pragma GCC unroll 3
      for (int b = 0; b < 3; ++b) {
        const Floats odds = odds_of(all_controls[b], all_cases[b]);
#pragma GCC unroll 3
        for (int a = 0; a < 3; ++a) {
          sum += half_deviance_bound(controls[a][b], cases[a][b], odds * lead_ratio[a]);
        }
      }
      return sum;
    };
    // One degree of freedom needs the least deviance, so its cutoff is safe for every pair.
    const float cutoff =
        leaders.cutoff([](double floor) { return with_slack(chi_square_below(-floor, 1) / 2); });
    tables.sift(cutoff, half_bound, [&](int index, float half) {
      const CaseControlTable table = table_at(tables, index);
      const double bound = 2 * (half * (1 + 1e-3) + 1e-3);
      if (-log_chi_square_tail(bound, interaction_df(table)) < leaders.floor()) return;
      leaders.offer({judge(table).merit, tables.combination(index)});
    });
  }

 private:
  Finding judge(const CaseControlTable& table) const override {
    if (table.cells() != 9) throw std::invalid_argument("boost is a test of pairs");
    Finding found{.df = interaction_df(table), .samples = table.samples()};
    if (found.df == 0 || table.all_cases == 0 || table.all_controls == 0) return found;
    const double deviance = main_effects_loss(table) - table.saturated_loss();
    found.stat = without_rounding_noise(std::max(0.0, deviance), 24);
    found.log_p = log_chi_square_tail(found.stat, found.df);
    found.merit = -found.log_p;
    return found;
  }
};

}  // namespace

std::unique_ptr<Statistic> make_boost(const Planes& planes, std::span<const bool> cases) {
  return std::make_unique<Boost>(planes, cases);
}

}  // namespace epicore
