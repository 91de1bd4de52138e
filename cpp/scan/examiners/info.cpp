// The mutual information of a combination's genotypes and the outcome.
#include "scan/examiners/case_control.hpp"
#include "scan/examiners/statistics.hpp"

namespace epicore {
namespace {

class Info : public CaseControlStatistic {
 public:
  using CaseControlStatistic::CaseControlStatistic;

  // The information is half the deviance for each sample, and no one risk has less deviance than
  // the table's own, so the screen takes the study's. It is half_deviance_bound with the variance
  // at the cell's risk lowered to a chord through the study's, which leaves eight operations.
  void examine(const PanelTables& tables, Leaders& leaders) const override {
    const float risk = float(groups_.members(1)) / planes_.samples();
    const float odds = float(groups_.members(1)) / groups_.members(0);
    const float spared = float(groups_.members(0)) / planes_.samples();
    const auto bound = [&](int slice) {
      Floats sums[3] = {}, typed = Floats{} + 1e-6f;
      for (int group = 0; group < tables.groups(); group += 2) {
        const Grid controls = tables.grid(group, slice), cases = tables.grid(group + 1, slice);
        typed += tables.typed(group, slice) + tables.typed(group + 1, slice);
#pragma GCC unroll 9
        for (int cell = 0; cell < 9; ++cell) {
          const int a = cell / 3, b = cell % 3;
          const Floats expected = controls[a][b] * odds + 1e-12f, excess = cases[a][b] - expected;
          const Floats variance = expected + risk * excess + lesser(expected, cases[a][b]);
          sums[b] += excess * excess * at_least_reciprocal(variance);
        }
      }
      return ((sums[0] + sums[1] + sums[2]) * spared + 1e-3f) / typed;
    };
    tables.sift(leaders.floor() * (1 - 1e-2), bound, [&](int index, float) {
      leaders.offer({information(table_at(tables, index)), tables.combination(index)});
    });
  }

 private:
  static double information(const CaseControlTable& table) {
    if (table.all_cases == 0 || table.all_controls == 0) return NAN;
    return without_rounding_noise(table.deviance(), 24) / (2.0 * table.samples());
  }

  Finding judge(const CaseControlTable& table) const override {
    Finding found = table.g_test();
    found.merit = found.stat = information(table);
    return found;
  }
};

}  // namespace

std::unique_ptr<Statistic> make_info(const Planes& planes, std::span<const bool> cases) {
  return std::make_unique<Info>(planes, cases);
}

}  // namespace epicore
