// Counts the tables of three or more SNPs.
#pragma once

#include "scan/pair_counter.hpp"

namespace epicore {

// The rarest SNP of a combination, the pivot, splits the groups last. Rows are added only for the
// samples that are at the commonest level of neither the pivot nor the lead: about an eighth of
// them. The rest follows from the tallies without the pivot, which serve a whole block of pivots.
class PivotCounter {
 public:
  PivotCounter(const Planes& planes, const Search& search, const Panels& panels)
      : planes_(planes), search_(search), panels_(panels), pairs_(planes, search, panels) {}

  void scan(const Unit& unit, const Examiner& examiner, std::span<Leaders> leaders);

 private:
  // The members of one digit at one of the pivot's levels. It starts on a word of `lead_planes_`.
  struct Segment {
    uint32_t start, samples;
    int shift;
  };

  void scan_leads(const Unit& unit, const Groups& groups, const Examiner& examiner,
                  std::span<Leaders> leaders);
  void note_leads(int64_t first_lead, int64_t end_lead);
  void gather(int64_t pivot, const Groups& groups);
  void count(int list, int64_t lead, const GroupTallies* whole);
  void count_part(int part, int list, int64_t lead, Tally& tally);
  void count_segments(int part, int list, int64_t lead, Tally& tally);
  bool count_few(Segment segment, int list, int64_t lead, Tally& tally) const;

  const Planes& planes_;
  const Search& search_;
  const Panels& panels_;
  PairCounter pairs_;
  Buffer<GroupTallies> wholes_;  // by lead, then group: the tallies before the pivot splits them
  std::vector<std::array<uint32_t, 2>> lead_bits_;  // each sample's planes, a bit for each lead
  float densities_[kMostLeads][4];                  // bits in a word, by lead and level

  // What follows is about the pivot's carriers alone.
  std::vector<Segment> segments_;
  std::vector<uint32_t> parts_;  // where the segments start, by level from 1, then group
  std::vector<uint32_t> carriers_, entries_;
  std::vector<uint64_t> lead_planes_;  // by lead, then plane: a bit for each of `carriers_`
  int64_t words_;

  PanelTables tables_{};
  Counts::Range range_{};
};

}  // namespace epicore
