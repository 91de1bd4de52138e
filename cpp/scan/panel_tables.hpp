// The genotype tables of one SNP, the lead, against every SNP of a panel.
#pragma once

#include <vector>

#include "genotype/panels.hpp"
#include "scan/examiner.hpp"

namespace epicore {

// Samples by the lead's level, then by the panel SNP's, for one slice of the panel.
using Grid = std::array<std::array<Floats, 3>, 3>;

// The row sum over one list of samples.
struct Tally {
  Counts low, high, both;  // of the panel's planes; `both` counts missing calls
  float samples;

  void read(const Counter* counters, Counts::Range range, bool gaps) {
    low.read(counters[0], range);
    high.read(counters[1], range);
    if (gaps) both.read(counters[2], range);
  }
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
  // Examiner::notes. The panel's are in the order of the tallies.
  Notes lead_notes;
  Lanes<Floats> panel_notes[Notes().size()];
  int64_t panel;
  int first, end;  // the panel's SNPs that are to be paired with the lead

  int groups() const { return tallies.size(); }
  bool has_gaps() const { return lead_has_gaps || panel_has_gaps; }

  int last_list() const { return lead_has_gaps ? kMissing : 2; }

  // The part of the tallies that holds the SNPs from `first` to `end`.
  Counts::Range range() const {
    return wide ? Counts::kWide
                : Counts::Range{first / (2 * kElements), int(divide_up(end, 2 * kElements))};
  }

  // Turns to a panel, of which the SNPs before place `end_partner` of the search are wanted.
  void open(const Panels& panels, int64_t number, int64_t end_partner,
            std::span<const Notes> notes) {
    const auto snps = panels.snps(panel = number);
    notes_ = notes;
    panel_snps = snps.data();
    panel_has_gaps = panels.has_gaps(panel);
    first = 0;
    end = std::min<int64_t>(kLanes, end_partner - panel * kLanes);
    for (size_t i = 0; i < snps.size() && !notes.empty(); ++i) {
      for (size_t n = 0; n < notes[0].size(); ++n)
        panel_notes[n].slice[i / kElements][i % kElements] = notes[snps[i]][n];
    }
  }

  // Turns to a lead, whose partners start at that place of the search.
  void lead_with(const Planes& planes, int64_t snp, int64_t first_partner) {
    lead = snp;
    if (!notes_.empty()) lead_notes = notes_[snp];
    lead_has_gaps = planes.count(snp, kMissing) > 0;
    first = std::max<int64_t>(0, first_partner - panel * kLanes);
    if (lead_has_gaps) return;
    for (GroupTallies& own : tallies) own[kMissing].samples = 0;
  }

  // `levels` and `grid` for any sum of tallies, given how to read a plane or a list's levels.
  template <class Vector>
  [[gnu::always_inline]] std::array<Vector, 3> levels_from(Vector samples, auto read) const {
    const Vector second = read(&Tally::low), third = read(&Tally::high);
    if (!panel_has_gaps) return {samples - second - third, second, third};
    const Vector missing = read(&Tally::both);
    return {samples - second - (third - missing), second - missing, third - missing};
  }

  [[gnu::always_inline]] auto grid_from(auto levels_of) const {
    std::array cells{levels_of(kEveryone), levels_of(1), levels_of(2)};
    for (int b = 0; b < 3; ++b) cells[0][b] -= cells[1][b] + cells[2][b];
    if (lead_has_gaps) {
      const auto missing = levels_of(kMissing);
      for (int b = 0; b < 3; ++b) cells[0][b] -= missing[b];
    }
    return cells;
  }

  // A tally's samples by the panel SNP's level.
  [[gnu::always_inline]] std::array<Floats, 3> levels(int group, int list, int slice) const {
    const Tally& tally = tallies[group][list];
    return levels_from(tally.samples - Floats{}, [&](Counts Tally::* plane) {
      return to_floats((tally.*plane).slice(bit_of_slice(slice), wide));
    });
  }

  [[gnu::always_inline]] Grid grid(int group, int slice) const {
    return grid_from([&](int list)
                         __attribute__((always_inline)) { return levels(group, list, slice); });
  }

  // The members of a group that have both calls: the sum of its grid.
  [[gnu::always_inline]] Floats typed(int group, int slice) const {
    const auto in = [&](const Tally& tally) {
      return tally.samples -
             (panel_has_gaps ? to_floats(tally.both.slice(bit_of_slice(slice), wide)) : Floats{});
    };
    return in(tallies[group][kEveryone]) - (lead_has_gaps ? in(tallies[group][3]) : Floats{});
  }

  // Calls visit(index in the panel, value) wherever the value of screen(slice) reaches `cutoff`,
  // and that of closer(slice) too, which is worked out only where the first lets something through.
  [[gnu::always_inline]] void sift(float cutoff, auto screen, auto closer, auto visit) const {
    Floats values[kSlices];
    Floats highest = Floats{} - INFINITY;
    for (int slice = first / kElements; slice * kElements < end; ++slice) {
      highest = greater(values[slice] = screen(slice), highest);
    }
    if (!any(highest >= cutoff)) return;
    for (int slice = first / kElements; slice * kElements < end; ++slice) {
      if (!any(values[slice] >= cutoff)) continue;
      const Floats value = lesser(closer(slice), values[slice]);
      if (!any(value >= cutoff)) continue;
      for (int e = 0, index = slice * kElements; e < kElements; ++e, ++index) {
        if (value[e] >= cutoff && index >= first && index < end) visit(index, value[e]);
      }
    }
  }

  [[gnu::always_inline]] void sift(float cutoff, auto screen, auto visit) const {
    sift(cutoff, screen, [](int) { return Floats{} + INFINITY; }, visit);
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

 private:
  std::span<const Notes> notes_;
};

}  // namespace epicore
