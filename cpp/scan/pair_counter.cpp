#include "scan/pair_counter.hpp"

namespace epicore {

void PairCounter::scan(const Unit& unit, const Examiner& examiner, std::span<Leaders> leaders) {
  prepare(unit, examiner.groups());
  for (int64_t panel = unit.first_partner / kLanes; panel * kLanes < unit.end_partner; ++panel) {
    count(unit, panel, examiner.notes(),
          [&](const PanelTables& tables) { examiner.nominate(tables, leaders); });
  }
}

void PairCounter::prepare(const Unit& unit, const Groups& groups) {
  tables_.tallies.resize(groups.size());
  std::vector<int64_t> rows(groups.size());
  for (const auto [group, shift, members] : groups.digits()) {
    rows[group] += padded_rows(members, planes_.samples()) << shift;
  }
  tables_.wide = std::ranges::max(rows) > Counts::kNarrowRows;
  make_lists(unit, groups);
  // With one chunk a lead is finished before the next starts, so all share one set of counters.
  counters_.reserve((chunks_ > 1 ? unit.end_lead - unit.first_lead : 1) * groups.size() * 9);
}

// The lists are laid out in the order in which they are summed, so each prefetches for the next.
void PairCounter::make_lists(const Unit& unit, const Groups& groups) {
  const int64_t slots = 1 + unit.end_lead - unit.first_lead,
                words = divide_up(planes_.samples(), 64);
  const auto& digits = groups.digits();
  parts_.assign(slots * chunks_ * groups.size() * 4, {});
  lists_.clear();
  size_t used = 0;
  const auto add = [&](Part& part, int64_t chunk, int group, size_t digit, double share,
                       auto carriers) {
    const int64_t first = chunk * kChunkWords, last = std::min(first + kChunkWords, words);
    part.first = lists_.size();
    for (; digit < digits.size() && digits[digit].group == group; ++digit) {
      if (entries_.size() < used + kChunkSamples + kListSlack) {
        entries_.resize(used + used / 4 + kChunkSamples + kListSlack);
      }
      const uint64_t* mask = groups.mask(digit);
      const double expected = share * digits[digit].members * (last - first) / words;
      uint32_t* begin = &entries_[used];
      uint32_t* end =
          list_rows(begin, first, last, expected, [&](int64_t w) { return mask[w] & carriers(w); });
      if (end == begin) continue;
      const uint32_t padded = pad_rows(begin, end, panels_.blank_row()).size();
      lists_.push_back({uint32_t(used), padded, digits[digit].shift});
      part.samples += (end - begin) << digits[digit].shift;
      used += padded;
    }
    part.end = lists_.size();
  };

  for (int64_t chunk = 0; chunk < chunks_; ++chunk) {
    for (int64_t slot = 0; slot < slots; ++slot) {
      for (int g = 0, digit = 0; g < groups.size(); ++g) {
        while (digits[digit].group < g) ++digit;
        if (slot == 0)
          add(part(0, chunk, g, kEveryone), chunk, g, digit, 1,
              [](int64_t) { return ~uint64_t{0}; });
        for (int level = 1; level <= kMissing && slot > 0; ++level) {
          const int64_t snp = search_.snps[unit.first_lead + slot - 1];
          const double share = double(planes_.count(snp, level)) / planes_.samples();
          if (share > 0)
            add(part(slot, chunk, g, level), chunk, g, digit, share, Level(planes_, snp, level));
        }
      }
    }
  }
}

// Adds one chunk of a slot's lists to `counters`. After the last, fills in their tallies.
void PairCounter::add_chunk(int64_t slot, int64_t chunk, int first_level, int last_level,
                            Counter* counters) {
  const Row<2>* rows = panels_.rows(tables_.panel);
  for (int g = 0; g < tables_.groups(); ++g) {
    for (int level = first_level; level <= last_level; ++level, counters += chunks_ > 1 ? 3 : 0) {
      if (chunk == 0) counters[0].rows = counters[1].rows = counters[2].rows = 0;
      const Part& own = part(slot, chunk, g, level);
      for (const List& list : std::span(lists_).subspan(own.first, own.end - own.first)) {
        sum_rows(counters, tables_.panel_has_gaps, list.padded, list.shift, rows,
                 [entries = &entries_[list.start]](int64_t i) { return entries[i]; });
      }
      if (chunk + 1 < chunks_) continue;
      Tally& tally = tables_.tallies[g][level];
      tally.read(counters, tables_.range(), tables_.panel_has_gaps);
      tally.samples = 0;
      for (int64_t c = 0; c < chunks_; ++c) tally.samples += part(slot, c, g, level).samples;
    }
  }
}

void PairCounter::count(const Unit& unit, int64_t panel, std::span<const Notes> notes,
                        const std::function<void(const PanelTables&)>& visit) {
  tables_.open(panels_, panel, unit.end_partner, notes);
  for (int64_t chunk = 0; chunk < chunks_; ++chunk) {
    add_chunk(0, chunk, kEveryone, kEveryone, counters_.data());
  }
  const int64_t end_lead = std::min(unit.end_lead, panel * kLanes + tables_.end - 1);
  for (int64_t chunk = 0; chunk < chunks_; ++chunk) {
    for (int64_t place = unit.first_lead; place < end_lead; ++place) {
      const int64_t index = place - unit.first_lead;
      tables_.lead_with(planes_, search_.snps[place], std::max(place + 1, unit.first_partner));
      Counter* counters = &counters_[chunks_ > 1 ? index * tables_.groups() * 9 : 0];
      add_chunk(1 + index, chunk, 1, tables_.last_list(), counters);
      if (chunk + 1 == chunks_) visit(tables_);
    }
  }
}

}  // namespace epicore
