// The genotype tables of one SNP, the lead, against every SNP of a panel.
#pragma once

#include <vector>

#include "genotype/row_sums.hpp"
#include "scan/leaders.hpp"

namespace epicore {

// Samples by the lead's level, then by the panel SNP's, for one slice of the panel.
using Grid = std::array<std::array<Floats, 3>, 3>;

// The row sum over one list of samples.
struct Tally {
  Counts low, high, both;  // of the panel's planes; `both` counts missing calls
  float samples;
};

// A group has a tally of all its members, and of those at each of the lead's other levels. The
// lead's commonest level is what is left.
using GroupTallies = std::array<Tally, 4>;
inline constexpr int kEveryone = 0;

// Above order 2, further SNPs (the context) split each of the statistic's groups, as in
// Groups::split.
class PanelTables {
 public:
  std::vector<GroupTallies> tallies;
  bool wide, lead_has_gaps, panel_has_gaps;

  std::vector<int64_t> context;
  int64_t lead;
  const int64_t* panel_snps;
  Lanes<Floats> panel_notes[3];  // Statistic::notes, in the order of the tallies
  int64_t panel;
  int first, end;  // the panel's SNPs that are to be paired with the lead

  int groups() const { return tallies.size(); }
  bool has_gaps() const { return lead_has_gaps || panel_has_gaps; }

  // A tally's samples by the panel SNP's level.
  [[gnu::always_inline]] std::array<Floats, 3> levels(int group, int list, int slice) const {
    const Tally& tally = tallies[group][list];
    Floats second = to_floats(tally.low.slice(slice, wide));
    Floats third = to_floats(tally.high.slice(slice, wide));
    if (!panel_has_gaps) return {tally.samples - second - third, second, third};
    const Floats missing = to_floats(tally.both.slice(slice, wide));
    third -= missing;
    return {tally.samples - second - third, second - missing, third};
  }

  [[gnu::always_inline]] Grid grid(int group, int slice) const {
    Grid cells{levels(group, kEveryone, slice), levels(group, 1, slice), levels(group, 2, slice)};
    for (int b = 0; b < 3; ++b) cells[0][b] -= cells[1][b] + cells[2][b];
    if (lead_has_gaps) {
      const auto missing = levels(group, 3, slice);
      for (int b = 0; b < 3; ++b) cells[0][b] -= missing[b];
    }
    return cells;
  }

  // The members of a group that have both calls: the sum of its grid.
  [[gnu::always_inline]] Floats typed(int group, int slice) const {
    const auto in = [&](const Tally& tally) {
      return tally.samples - (panel_has_gaps ? to_floats(tally.both.slice(slice, wide)) : Floats{});
    };
    return in(tallies[group][kEveryone]) - (lead_has_gaps ? in(tallies[group][3]) : Floats{});
  }

  // Calls visit(index in the panel, value) wherever the value of screen(slice) reaches `cutoff`.
  [[gnu::always_inline]] void sift(float cutoff, auto screen, auto visit) const {
    Floats values[kSlices];
    Floats highest = Floats{} - INFINITY;
    for (int slice = first / kElements; slice * kElements < end; ++slice) {
      highest = greater(values[slice] = screen(slice), highest);
    }
    if (!any(highest >= cutoff)) return;
    for (int slice = first / kElements; slice * kElements < end; ++slice) {
      if (!any(values[slice] >= cutoff)) continue;
      for (int e = 0, index = slice * kElements; e < kElements; ++e, ++index) {
        if (values[slice][e] >= cutoff && index >= first && index < end)
          visit(index, values[slice][e]);
      }
    }
  }

  // The counts of one combination, in the order of Groups::count for (context, panel SNP, lead).
  void table(int index, std::vector<int32_t>& counts) const {
    counts.resize(9 * groups());
    for (int group = 0; group < groups(); ++group) {
      const Grid cells = grid(group, index / kElements);
      for (int cell = 0; cell < 9; ++cell) {
        counts[cell * groups() + group] = cells[cell / 3][cell % 3][index % kElements];
      }
    }
  }

  Combination combination(int index) const {
    Combination snps{int32_t(lead), int32_t(panel_snps[index])};
    std::ranges::copy(context, snps.begin() + 2);
    for (size_t i = 1; i < context.size() + 2; ++i) {
      for (size_t j = i; j > 0 && snps[j] < snps[j - 1]; --j) std::swap(snps[j], snps[j - 1]);
    }
    return snps;
  }
};

}  // namespace epicore
