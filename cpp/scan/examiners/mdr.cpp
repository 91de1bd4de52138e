// The balanced accuracy of calling each cell high or low risk.
#include "scan/examiners/mdr.hpp"

#include "scan/examiners/case_control.hpp"
#include "scan/examiners/statistics.hpp"

namespace epicore {
namespace {

class Mdr : public CaseControlStatistic {
 public:
  using CaseControlStatistic::CaseControlStatistic;

  void examine(const PanelTables& tables, Leaders& leaders) const override {
    const float study = planes_.samples();
    const auto gain = [&](int slice) {
      Floats all_controls{}, all_cases{}, sum{};
      for (int group = 0; group < tables.groups(); group += 2) {
        all_controls += tables.typed(group, slice);
        all_cases += tables.typed(group + 1, slice);
      }
      for (int group = 0; group < tables.groups(); group += 2) {
        const Grid controls = tables.grid(group, slice), cases = tables.grid(group + 1, slice);
#pragma GCC unroll 9
        for (int cell = 0; cell < 9; ++cell) {
          const int a = cell / 3, b = cell % 3;
          sum += magnitude(cases[a][b] * all_controls - controls[a][b] * all_cases);
        }
      }
      return sum * (all_controls + all_cases) / (4 * study * all_controls * all_cases + 1e-30f);
    };
    const float cutoff = (leaders.floor() - 0.5) * (1 - 1e-4) - 1e-6;
    tables.sift(cutoff, gain, [&](int index, float) {
      leaders.offer({accuracy(table_at(tables, index)), tables.combination(index)});
    });
  }

 private:
  double accuracy(const CaseControlTable& table) const {
    return balanced_accuracy(table, planes_.samples());
  }

  Finding judge(const CaseControlTable& table) const override {
    Finding found = table.g_test();
    found.merit = found.stat = accuracy(table);
    return found;
  }
};

}  // namespace

double balanced_accuracy(const CaseControlTable& table, int64_t samples) {
  if (table.all_cases == 0 || table.all_controls == 0) return NAN;
  int64_t sum = 0;
  for (int cell = 0; cell < table.cells(); ++cell) {
    sum +=
        std::abs(table.cases(cell) * table.all_controls - table.controls(cell) * table.all_cases);
  }
  return 0.5 +
         double(sum) * table.samples() / (4.0 * samples * table.all_controls * table.all_cases);
}

std::unique_ptr<Statistic> make_mdr(const Planes& planes, std::span<const bool> cases) {
  return std::make_unique<Mdr>(planes, cases);
}

}  // namespace epicore
