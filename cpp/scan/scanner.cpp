#include "scan/scanner.hpp"

#include <stdexcept>

#include "genotype/panels.hpp"
#include "genotype/row_list.hpp"
#include "run/parallel.hpp"
#include "scan/panel_tables.hpp"
#include "scan/units.hpp"

namespace epicore {
namespace {

void sum_rows(Counter* counters, const Row<2>* rows, RowList list) {
  add_rows(counters, list.size(), [&](int64_t i) { return rows[list[i]]; });
}

// A missing call sets both planes, so a third counter needs no third load.
void sum_rows_with_gaps(Counter* counters, const Row<2>* rows, RowList list) {
  add_rows(counters, list.size(), [&](int64_t i) {
    const auto [low, high] = rows[list[i]];
    return Row<3>{low, high, low & high};
  });
}

// One thread's working memory, and the counting of a unit.
class alignas(64) UnitCounter {
 public:
  UnitCounter(const Planes& planes, const Search& search, const Panels& panels)
      : planes_(planes),
        search_(search),
        panels_(panels),
        chunks_(divide_up(planes.samples(), kChunkSamples)) {}

  void scan(const Unit& unit, const Statistic& statistic, Leaders& leaders) {
    Groups groups = statistic.groups();
    tables_.context.clear();
    for (int64_t place : unit.context) {
      tables_.context.push_back(search_.snps[place]);
      groups = groups.split(planes_, search_.snps[place]);
    }
    tables_.tallies.resize(groups.size());
    tables_.wide = false;
    for (int g = 0; g < groups.size(); ++g) {
      tables_.wide |= groups.members(g) + chunks_ * kStep > Counts::kNarrowRows;
    }
    make_lists(unit, groups);
    // With one chunk a lead is finished before the next starts, so all share one set of counters.
    counters_.reserve((chunks_ > 1 ? unit.end_lead - unit.first_lead : 1) * groups.size() * 9);
    for (int64_t panel = unit.first_partner / kLanes; panel * kLanes < unit.end_partner; ++panel) {
      scan_panel(unit, panel, statistic, leaders);
    }
  }

 private:
  struct List {
    uint32_t start, padded, samples;
  };

  // Slot 0 lists each group's members. Slot 1 + i lists those of lead i at levels 1, 2 and 3.
  List& list(int64_t slot, int64_t chunk, int group, int level) {
    return lists_[((slot * chunks_ + chunk) * tables_.groups() + group) * 4 + level];
  }

  void make_lists(const Unit& unit, const Groups& groups) {
    const int64_t slots = 1 + unit.end_lead - unit.first_lead,
                  words = divide_up(planes_.samples(), 64);
    lists_.assign(slots * chunks_ * groups.size() * 4, {});
    size_t used = 0;
    const auto add = [&](int64_t slot, int level, double share, auto carriers) {
      for (int64_t chunk = 0; chunk < chunks_; ++chunk) {
        const int64_t first = chunk * kChunkWords, last = std::min(first + kChunkWords, words);
        for (int g = 0; g < groups.size(); ++g) {
          if (entries_.size() < used + kChunkSamples + kListSlack) {
            entries_.resize(used + used / 4 + kChunkSamples + kListSlack);
          }
          const uint64_t* mask = groups.mask(g);
          const double expected = share * groups.members(g) * (last - first) / words;
          uint32_t* begin = &entries_[used];
          uint32_t* end = list_rows(begin, first, last, expected,
                                    [&](int64_t w) { return mask[w] & carriers(w); });
          const size_t padded = pad_rows(begin, end, panels_.blank_row()).size();
          list(slot, chunk, g, level) = {uint32_t(used), uint32_t(padded), uint32_t(end - begin)};
          used += padded;
        }
      }
    };
    add(0, kEveryone, 1, [](int64_t) { return ~uint64_t{0}; });
    for (int64_t slot = 1; slot < slots; ++slot) {
      const int64_t snp = search_.snps[unit.first_lead + slot - 1];
      const uint64_t *low = planes_.plane(snp, 0), *high = planes_.plane(snp, 1);
      for (int level = 1; level <= kMissing; ++level) {
        if (planes_.count(snp, level) == 0) continue;
        const uint64_t flip_low = level & 1 ? 0 : ~uint64_t{0},
                       flip_high = level & 2 ? 0 : ~uint64_t{0};
        add(slot, level, double(planes_.count(snp, level)) / planes_.samples(),
            [=](int64_t w) { return (low[w] ^ flip_low) & (high[w] ^ flip_high); });
      }
    }
  }

  // Adds one chunk of a slot's lists to `counters`. After the last, fills in their tallies.
  void count(int64_t slot, int64_t chunk, int first_level, int last_level, Counter* counters) {
    const Row<2>* rows = panels_.rows(tables_.panel);
    const bool gaps = tables_.panel_has_gaps;
    for (int g = 0; g < tables_.groups(); ++g) {
      for (int level = first_level; level <= last_level; ++level, counters += chunks_ > 1 ? 3 : 0) {
        if (chunk == 0) counters[0].rows = counters[1].rows = counters[2].rows = 0;
        const List& own = list(slot, chunk, g, level);
        (gaps ? sum_rows_with_gaps : sum_rows)(counters, rows, {&entries_[own.start], own.padded});
        if (chunk + 1 < chunks_) continue;
        Tally& tally = tables_.tallies[g][level];
        tally.low.read(counters[0], tables_.wide);
        tally.high.read(counters[1], tables_.wide);
        if (gaps) tally.both.read(counters[2], tables_.wide);
        tally.samples = 0;
        for (int64_t c = 0; c < chunks_; ++c) tally.samples += list(slot, c, g, level).samples;
      }
    }
  }

  void scan_panel(const Unit& unit, int64_t panel, const Statistic& statistic, Leaders& leaders) {
    const int64_t start = panel * kLanes;
    tables_.panel = panel;
    tables_.panel_snps = panels_.snps(panel).data();
    for (size_t i = 0; i < panels_.snps(panel).size() && !statistic.notes().empty(); ++i) {
      const Notes& notes = statistic.notes()[tables_.panel_snps[i]];
      for (int n = 0; n < 3; ++n)
        tables_.panel_notes[n].slice[i / kElements][i % kElements] = notes[n];
    }
    tables_.panel_has_gaps = panels_.has_gaps(panel);
    tables_.end = std::min<int64_t>(kLanes, unit.end_partner - start);
    for (int64_t chunk = 0; chunk < chunks_; ++chunk) {
      count(0, chunk, kEveryone, kEveryone, counters_.data());
    }
    const int64_t end_lead = std::min(unit.end_lead, start + tables_.end - 1);
    for (int64_t chunk = 0; chunk < chunks_; ++chunk) {
      for (int64_t place = unit.first_lead; place < end_lead; ++place) {
        const int64_t index = place - unit.first_lead;
        tables_.lead = search_.snps[place];
        tables_.lead_has_gaps = planes_.count(tables_.lead, kMissing) > 0;
        Counter* counters = &counters_[chunks_ > 1 ? index * tables_.groups() * 9 : 0];
        count(1 + index, chunk, 1, tables_.lead_has_gaps ? kMissing : 2, counters);
        if (chunk + 1 < chunks_) continue;
        if (!tables_.lead_has_gaps) {
          for (GroupTallies& tallies : tables_.tallies) tallies[kMissing].samples = 0;
        }
        tables_.first = std::max({place + 1, unit.first_partner, start}) - start;
        statistic.examine(tables_, leaders);
      }
    }
  }

  const Planes& planes_;
  const Search& search_;
  const Panels& panels_;
  const int64_t chunks_;
  std::vector<uint32_t> entries_;
  std::vector<List> lists_;
  Buffer<Counter> counters_;
  PanelTables tables_{};
};

class PanelScanner : public Scanner {
 public:
  PanelScanner(const Planes& planes, Search search, int threads)
      : planes_(planes),
        search_(std::move(search)),
        plan_(search_, planes.samples()),
        panels_(planes, search_.snps, threads) {}

  int order() const override { return search_.order; }
  int64_t units() const override { return plan_.size(); }

  std::vector<Hit> scan(const Statistic& statistic, std::span<const int64_t> units, int64_t top,
                        double floor, int threads) override {
    if (&statistic.planes() != &planes_) throw std::invalid_argument("another study's statistic");
    while (std::ssize(counters_) < threads) counters_.emplace_back(planes_, search_, panels_);
    std::vector<Leaders> leaders(threads, Leaders(top, floor));
    parallel_for(units.size(), threads, [&](int64_t i, int thread) {
      const Unit unit = plan_[units[i]];
      if (!unit.empty()) counters_[thread].scan(unit, statistic, leaders[thread]);
    });
    for (int thread = 1; thread < threads; ++thread) {
      for (const Hit& hit : leaders[thread].hits()) leaders[0].offer(hit);
    }
    return leaders[0].hits();
  }

 private:
  const Planes& planes_;
  const Search search_;
  const UnitPlan plan_;
  const Panels panels_;
  std::vector<UnitCounter> counters_;
};

}  // namespace

std::unique_ptr<Scanner> Scanner::create(const Planes& planes, Search search, int threads) {
  planes.check(search.snps);
  return std::make_unique<PanelScanner>(planes, std::move(search), threads);
}

}  // namespace epicore
