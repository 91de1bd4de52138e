// Counts the tables of a block of leads against a panel.
#pragma once

#include <functional>

#include "genotype/row_list.hpp"
#include "scan/panel_tables.hpp"
#include "scan/units.hpp"

namespace epicore {

// The words that mark the samples at one level of a SNP, other than the commonest.
class Level {
 public:
  Level(const uint64_t* low, const uint64_t* high, int level)
      : low_(low), high_(high), flip_low_(level & 1 ? 0 : -1), flip_high_(level & 2 ? 0 : -1) {}
  Level(const Planes& planes, int64_t snp, int level)
      : Level(planes.plane(snp, 0), planes.plane(snp, 1), level) {}

  uint64_t operator()(int64_t w) const { return (low_[w] ^ flip_low_) & (high_[w] ^ flip_high_); }

 private:
  const uint64_t *low_, *high_;
  uint64_t flip_low_, flip_high_;
};

// A missing call sets both planes, so with `gaps` a third counter needs no third load.
inline void sum_rows(Counter* counters, bool gaps, int64_t count, int shift, const Row<2>* rows,
                     auto number) {
  const auto row = [=](int64_t i) {
    const Row<2>& own = listed_row(rows, number, i);
    return Row<2>{own[0], own[1]};  // GCC moves a whole array through the stack, in smaller pieces
  };
  if (!gaps) return add_rows(counters, count, row, shift);
  add_rows(
      counters, count,
      [row](int64_t i) {
        const auto [low, high] = row(i);
        return Row<3>{low, high, low & high};
      },
      shift);
}

// The most rows that a sum over one of a group's digits can have, with its padding.
inline int64_t padded_rows(int64_t members, int64_t samples) {
  return members + divide_up(samples, kChunkSamples) * kStep;
}

// One thread's working memory.
class alignas(64) PairCounter {
 public:
  PairCounter(const Planes& planes, const Search& search, const Panels& panels)
      : planes_(planes),
        search_(search),
        panels_(panels),
        chunks_(divide_up(planes.samples(), kChunkSamples)) {}

  void scan(const Unit& unit, const Examiner& examiner, std::span<Leaders> leaders);

  // The steps of `scan`. `count` visits the tables of each lead in turn that has partners there.
  void prepare(const Unit& unit, const Groups& groups);
  void count(const Unit& unit, int64_t panel, std::span<const Notes> notes,
             const std::function<void(const PanelTables&)>& visit);
  const PanelTables& tables() const { return tables_; }

 private:
  // The samples of one digit, in one chunk, that are at one level of a lead.
  struct List {
    uint32_t start, padded;
    int32_t shift;
  };

  // The lists that make up one chunk of one tally.
  struct Part {
    uint32_t first, end;
    int32_t samples;
  };

  // Slot 0 has each group's members. Slot 1 + i has those of lead i at levels 1, 2 and 3.
  Part& part(int64_t slot, int64_t chunk, int group, int level) {
    return parts_[((slot * chunks_ + chunk) * tables_.groups() + group) * 4 + level];
  }

  void make_lists(const Unit& unit, const Groups& groups);
  void add_chunk(int64_t slot, int64_t chunk, int first_level, int last_level, Counter* counters);

  const Planes& planes_;
  const Search& search_;
  const Panels& panels_;
  const int64_t chunks_;
  std::vector<uint32_t> entries_;
  std::vector<List> lists_;
  std::vector<Part> parts_;
  Buffer<Counter> counters_;
  PanelTables tables_{};
};

}  // namespace epicore
