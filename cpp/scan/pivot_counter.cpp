#include "scan/pivot_counter.hpp"

namespace epicore {
namespace {

constexpr int kWholesKept = 640;  // leads x groups: bounds the memory for their tallies
constexpr int kLeastLeads = 8;
constexpr int kMostWithoutCounter = 60;  // rows, less four, x vectors

void subtract(Tally& rest, const Tally& whole, const Tally& a, const Tally& b, Counts::Range range,
              bool gaps) {
  rest.low.assign_rest(whole.low, a.low, b.low, range);
  rest.high.assign_rest(whole.high, a.high, b.high, range);
  if (gaps) rest.both.assign_rest(whole.both, a.both, b.both, range);
  rest.samples = whole.samples - a.samples - b.samples;
}

}  // namespace

void PivotCounter::scan(const Unit& unit, const Examiner& examiner, std::span<Leaders> leaders) {
  Groups groups = examiner.groups();
  tables_.context.clear();
  for (int64_t place : unit.context) {
    tables_.context.push_back(search_.snps[place]);
    groups = groups.split(planes_, search_.snps[place]);
  }
  tables_.context.emplace_back();
  tables_.tallies.resize(3 * groups.size());

  const int64_t leads = unit.end_lead - unit.first_lead;
  const int64_t turns = divide_up(leads, std::max(kWholesKept / groups.size(), kLeastLeads));
  for (int64_t turn = 0; turn < turns; ++turn) {
    Unit part = unit;
    part.first_lead = unit.first_lead + leads * turn / turns;
    part.end_lead = unit.first_lead + leads * (turn + 1) / turns;
    part.first_partner = std::max(unit.first_partner, part.first_lead + 1);
    if (!part.empty()) scan_leads(part, groups, examiner, leaders);
  }
}

void PivotCounter::scan_leads(const Unit& unit, const Groups& groups, const Examiner& examiner,
                              std::span<Leaders> leaders) {
  const int size = groups.size();
  pairs_.prepare(unit, groups);
  note_leads(unit.first_lead, unit.end_lead);
  wholes_.reserve((unit.end_lead - unit.first_lead) * size);
  tables_.wide = pairs_.tables().wide;
  for (int64_t panel = unit.first_partner / kLanes; panel * kLanes < unit.end_partner; ++panel) {
    tables_.open(panels_, panel, unit.end_partner, examiner.notes());
    int64_t end_lead = unit.first_lead;
    pairs_.count(unit, panel, {}, [&](const PanelTables& pair) {
      GroupTallies* whole = &wholes_[(end_lead++ - unit.first_lead) * size];
      for (int g = 0; g < size; ++g) {
        for (int list = 1; list <= pair.last_list(); ++list) {
          const Tally& own = pair.tallies[g][list];
          whole[g][list].low.assign(own.low, pair.range());
          whole[g][list].high.assign(own.high, pair.range());
          if (pair.panel_has_gaps) whole[g][list].both.assign(own.both, pair.range());
          whole[g][list].samples = own.samples;
        }
      }
    });
    for (int64_t pivot = unit.first_pivot; pivot < std::min(unit.end_pivot, end_lead - 1);
         ++pivot) {
      gather(tables_.context.back() = search_.snps[pivot], groups);
      const int64_t first_lead = std::max(unit.first_lead, pivot + 1);
      const auto turn_to = [&](int64_t place) {
        tables_.lead_with(planes_, search_.snps[place], std::max(place + 1, unit.first_partner));
        range_ = tables_.range();
      };
      turn_to(first_lead);  // whose partners include those of all later leads
      count(kEveryone, 0, pairs_.tables().tallies.data());
      for (int64_t place = first_lead; place < end_lead; ++place) {
        const int64_t lead = place - unit.first_lead;
        turn_to(place);
        for (int list = 1; list <= tables_.last_list(); ++list) {
          count(list, lead, &wholes_[lead * size]);
        }
        examiner.nominate(tables_, leaders);
      }
    }
  }
}

void PivotCounter::note_leads(int64_t first_lead, int64_t end_lead) {
  const int64_t samples = planes_.samples();
  lead_bits_.resize(planes_.words() * 64 + 1);
  for (int plane : {0, 1}) {
    for (int64_t first = 0; first < samples; first += kLanes) {
      Bits block[kMostLeads] = {};
      for (int64_t place = first_lead; place < end_lead; ++place) {
        block[place - first_lead] =
            load<Bits>(planes_.plane(search_.snps[place], plane) + first / 64);
      }
      transpose_bits(block);
      for (int i = 0; i < kLanes; ++i) lead_bits_[first + i][plane] = block[i % 32][i / 32];
    }
  }
  for (int64_t place = first_lead; place < end_lead; ++place) {
    for (int level = 0; level < 4; ++level) {
      densities_[place - first_lead][level] =
          64.0f * planes_.count(search_.snps[place], level) / samples;
    }
  }
}

// Lists the pivot's carriers by level and group, and the leads' planes in that order. A lead's
// lists then come from a few full words, where the study's own would be many and nearly empty.
void PivotCounter::gather(int64_t pivot, const Groups& groups) {
  const int64_t words = divide_up(planes_.samples(), 64);
  const uint32_t blank = panels_.blank_row();
  size_t used = 0, longest = 0;
  segments_.clear();
  parts_.assign(1, 0);
  for (int level = 1; level <= (planes_.count(pivot, kMissing) ? kMissing : 2); ++level) {
    const Level carried(planes_, pivot, level);
    for (size_t digit = 0; digit < groups.digits().size(); ++digit) {
      const auto [group, shift, members] = groups.digits()[digit];
      const size_t room = used + members + kLanes + kListSlack + 64;
      if (carriers_.size() < room) carriers_.resize(room + room / 4);
      const double expected = 1.0 * members * planes_.count(pivot, level) / planes_.samples();
      const uint64_t* mask = groups.mask(digit);
      uint32_t* begin = &carriers_[used];
      uint32_t* end =
          list_rows(begin, 0, words, expected, [=](int64_t w) { return mask[w] & carried(w); });
      std::fill_n(end, 64, blank);
      if (end > begin) segments_.push_back({uint32_t(used), uint32_t(end - begin), shift});
      parts_.resize((level - 1) * groups.size() + group + 2);
      parts_.back() = segments_.size();
      longest = std::max<size_t>(longest, end - begin);
      used += round_up(end - begin, 64);
    }
  }
  std::fill_n(&carriers_[used], kLanes, blank);
  if (entries_.size() < longest + kListSlack) entries_.resize(longest + kListSlack);

  words_ = round_up(used + 1, kLanes) / 64;
  lead_planes_.resize(2 * kMostLeads * words_);
  for (size_t first = 0; first < used; first += kLanes) {
    alignas(Bits) uint32_t blocks[2][kMostLeads][kElements];
    for (int e = 0; e < kElements; ++e) {
#pragma GCC unroll 8
      for (int k = 0; k < 32; ++k) {
        const auto [low, high] = lead_bits_[carriers_[first + 32 * e + k]];
        blocks[0][k][e] = low, blocks[1][k][e] = high;
      }
    }
    for (int plane : {0, 1}) {
      Bits block[kMostLeads];
      std::memcpy(block, blocks[plane], sizeof block);
      transpose_bits(block);
      for (int lead = 0; lead < kMostLeads; ++lead) {
        store(&lead_planes_[(2 * lead + plane) * words_ + first / 64], block[lead]);
      }
    }
  }
}

// Fills in one list's tally for every group at every level of the pivot.
void PivotCounter::count(int list, int64_t lead, const GroupTallies* whole) {
  const int size = tables_.groups() / 3;
  for (int g = 0; g < size; ++g) {
    Tally &first = tables_.tallies[g][list], &second = tables_.tallies[size + g][list],
          &third = tables_.tallies[2 * size + g][list];
    const Tally* typed = &whole[g][list];
    if (std::ssize(parts_) > 2 * size + 1) {
      count_part(2 * size + g, list, lead, second);
      static constexpr Tally kNobody{};
      subtract(first, *typed, second, kNobody, range_, tables_.panel_has_gaps);
      typed = &first;
    }
    count_part(g, list, lead, second);
    count_part(size + g, list, lead, third);
    subtract(first, *typed, second, third, range_, tables_.panel_has_gaps);
  }
}

// The folds of a cross-validation leave most sums too short to be worth a list and a counter.
// Returns whether this one was.
inline bool PivotCounter::count_few(Segment segment, int list, int64_t lead, Tally& tally) const {
  const uint64_t* low = &lead_planes_[2 * lead * words_];
  const Level carried(low, low + words_, list);
  const uint64_t members = segment.samples ? carried(segment.start / 64) : 0;
  const int samples = std::popcount(members);
  if (segment.samples > 64 || (samples - 4) * range_.size() > kMostWithoutCounter) return false;

  tally.samples = samples;
  const Row<2>* rows = panels_.rows(tables_.panel);
  const auto each_row = [=, carriers = &carriers_[segment.start]](auto visit) {
    for (uint64_t rest = members; rest; rest &= rest - 1) {
      const auto& [low, high] = rows[carriers[std::countr_zero(rest)]];
      visit(low, high);
    }
  };
  if (tables_.panel_has_gaps) {
    Counts::sum<3>({&tally.low, &tally.high, &tally.both}, range_, [&](auto add) {
      each_row([&](Bits low, Bits high) { add({low, high, low & high}); });
    });
  } else {
    Counts::sum<2>({&tally.low, &tally.high}, range_,
                   [&](auto add) { each_row([&](Bits low, Bits high) { add({low, high}); }); });
  }
  return true;
}

inline void PivotCounter::count_part(int part, int list, int64_t lead, Tally& tally) {
  const int segments = parts_[part + 1] - parts_[part];
  const Segment only = segments ? segments_[parts_[part]] : Segment{};
  const bool plain = segments <= 1 && only.shift == 0 && list != kEveryone && !tables_.wide;
  if (!(plain && count_few(only, list, lead, tally))) count_segments(part, list, lead, tally);
}

void PivotCounter::count_segments(int part, int list, int64_t lead, Tally& tally) {
  const Row<2>* rows = panels_.rows(tables_.panel);
  const uint32_t* carriers = carriers_.data();
  const bool gaps = tables_.panel_has_gaps;
  Counter counters[3];
  tally.samples = 0;
  for (uint32_t s = parts_[part]; s < parts_[part + 1]; ++s) {
    const auto [start, samples, shift] = segments_[s];
    if (list == kEveryone) {
      tally.samples += samples << shift;
      sum_rows(counters, gaps, round_up(samples, kStep), shift, rows,
               [own = carriers + start](int64_t i) { return own[i]; });
      continue;
    }
    const uint64_t* low = &lead_planes_[2 * lead * words_];
    const int64_t first = start / 64, words = divide_up(samples, 64);
    uint32_t* entries = entries_.data();
    uint32_t* end = list_rows(entries, first, first + words, densities_[lead][list] * words,
                              Level(low, low + words_, list));
    tally.samples += (end - entries) << shift;
    sum_rows(counters, gaps, pad_rows(entries, end, 64 * words_ - 1).size(), shift, rows,
             [=](int64_t i) { return carriers[entries[i]]; });
  }
  tally.read(counters, range_, gaps);
}

}  // namespace epicore
