#include "relief/scoring.hpp"

#include <cmath>

namespace epicore {
namespace {

// Counts who differs from `own`; with Width 2, also who lacks the call (and so differs).
template <size_t Width, bool Leaving>
void count_differences(Counter* counters, const Row<2>* rows, const Row<2> own, RowList list) {
  add_rows(counters, list.size(), [=](int64_t i) {
    const auto& [low, high] = listed_row(rows, [=](int64_t j) { return list.data()[j]; }, i);
    Row<Width> row{(low ^ own[0]) | (high ^ own[1])};
    if constexpr (Width == 2) row[1] = low & high;
    if constexpr (Leaving) {
      for (Bits& bits : row) bits = ~bits;
    }
    return row;
  });
}

uint64_t word_of(const Bits* set, int64_t word) {
  return load<uint64_t>(reinterpret_cast<const char*>(set) + 8 * word);
}

constexpr int kStripSlices = Measurements::kStripSlices;

// MultiSURF* counts the far neighbours that agree, where SURF* takes off those that differ. As
// means, the two come to the same.
bool counts_agreement(ReliefMethod method) {
  return method.by_counts && method.neighbourhood == Neighbourhood::kOwnSpread;
}

int sets_per_target(ReliefMethod method) { return method.far_term ? 4 : 2; }

}  // namespace

int64_t NeighbourSums::bytes_per_target(const Features& features, ReliefMethod method) {
  const int64_t counters = features.panels.size() * (1 + features.has_missing_calls);
  return sets_per_target(method) * (counters * sizeof(Counter) + features.blocks() * sizeof(Bits));
}

Scorer::Scorer(const Features& features, ReliefMethod method)
    : features_(features),
      method_(method),
      chunks_(divide_up(features.samples(), kChunkSamples)),
      width_(1 + features.has_missing_calls),
      sides_(4) {}

void Scorer::begin(Targets targets, NeighbourSums* kept) {
  targets_ = targets;
  kept_ = kept;
  added_ = used_ = 0;
  sets_.clear();
  runs_.clear();
  if (!kept) return;
  const int64_t sets = targets.count * sets_per_target(method_);
  kept->members.resize(sets * features_.blocks());
  kept->offsets.resize(sets);
  kept->counters.reserve(sets * features_.panels.size() * width_);
}

size_t Scorer::add_list(int64_t target, int64_t expected, auto word, int64_t* padded) {
  const int64_t words = divide_up(features_.samples(), 64);
  const size_t room = used_ + expected + (chunks_ + 1) * kListSlack;
  if (entries_.size() < room) entries_.resize(room + room / 4);
  for (int64_t first = 0; first < words; first += kChunkWords) {
    const int64_t last = std::min(first + kChunkWords, words);
    uint32_t* begin = &entries_[used_];
    uint32_t* end =
        expected ? list_rows(begin, first, last, double(expected) * (last - first) / words, word)
                 : begin;
    runs_.push_back({used_, pad_rows(begin, end, target).size(), size_t(end - begin)});
    used_ += runs_.back().padded;
    if (padded) *padded += runs_.back().padded;
  }
  return runs_.size() - chunks_;
}

void Scorer::add(const Neighbours& neighbours) {
  const int64_t target = targets_.first + added_, blocks = features_.blocks();
  for (size_t s = 0; s < neighbours.sets().size(); ++s) {
    const Bits* now = neighbours.members(s);
    Set set{neighbours.sets()[s], added_, count_members(now, blocks), 0, true, 0, 0, 0};
    if (kept_) {
      Bits* before = &kept_->members[sets_.size() * blocks];
      int64_t& offset = kept_->offsets[sets_.size()];
      const auto enters = [&](int64_t w) { return word_of(now, w) & ~word_of(before, w); };
      const auto leaves = [&](int64_t w) { return ~word_of(now, w) & word_of(before, w); };
      int64_t entering = 0, leaving = 0;
      for (int64_t w = 0; w * 64 < features_.samples(); ++w) {
        entering += std::popcount(enters(w));
        leaving += std::popcount(leaves(w));
      }
      const bool full = offset > 1 << (Counter::kPlanes - 4);
      set.afresh = kept_->packing != features_.packings || entering + leaving >= set.size || full;
      if (set.afresh) {
        offset = 0;
      } else {
        set.entering = add_list(target, entering, enters);
        set.leaving = add_list(target, leaving, leaves, &offset);
      }
      set.offset = offset;
      std::copy_n(now, blocks, before);
    }
    if (set.afresh || features_.measurements.size()) {
      set.everyone = add_list(target, set.size, [&](int64_t w) { return word_of(now, w); });
    }
    if (set.afresh) set.entering = set.everyone;
    sets_.push_back(set);
  }
  ++added_;
}

void Scorer::finish(int64_t* totals) {
  for (int64_t panel = 0; panel < features_.panels.size(); ++panel) score_panel(panel, totals);
  for (int64_t strip = 0; strip < features_.measurements.strips(); ++strip) {
    score_strip(strip, totals + features_.planes.snps());
  }
  if (kept_) kept_->packing = features_.packings;
}

// Adds the part of one target, whose sets are first to end - 1, where no value is missing. Every
// feature then has the same neighbours, so a set's weight is one number.
void Scorer::add_complete(size_t first, size_t end, int slices, Scores& scores, auto sums_of) {
  double sizes[4] = {};
  for (size_t s = first; s < end; ++s) sizes[sets_[s].side] += sets_[s].weight * sets_[s].size;
  for (size_t s = first; s < end; ++s) {
    const Side side = sets_[s].side;
    double weight = side == kNearMisses || side == kFarHits ? sets_[s].weight : -sets_[s].weight;
    if (!method_.by_counts) weight = sizes[side] && sizes[side ^ 1] ? weight / sizes[side] : 0;
    const double base = side >= kFarHits && counts_agreement(method_) ? -weight * sets_[s].size : 0;
    const auto sums = sums_of(s);
    for (int k = 0; k < slices; ++k) {
      const auto differences = to_doubles(sums(k)[0]);
      for (int h : {0, 1}) scores[k][h] += weight * differences[h] + base;
    }
  }
}

void Scorer::add_with_gaps(size_t first, size_t end, int slices, Scores& scores, auto sums_of) {
  for (size_t s = first; s < end; ++s) {
    SideSums& side = sides_[sets_[s].side];
    const bool opens = s - first < size_t(sets_per_target(method_));  // the first are one to a side
    const float weight = sets_[s].weight, size = sets_[s].size;
    const auto sums = sums_of(s);
    for (int k = 0; k < slices; ++k) {
      const auto [differences, absent] = sums(k);
      side.differences[k] = (opens ? Floats{} : side.differences[k]) + weight * differences;
      side.typed[k] = (opens ? Floats{} : side.typed[k]) + weight * (size - absent);
    }
  }
  combine_sides(slices, scores);
}

void Scorer::combine_sides(int slices, Scores& scores) {
  for (int far = 0; far <= method_.far_term; ++far) {
    const SideSums &hits = sides_[2 * far], &misses = sides_[2 * far + 1];
    for (int k = 0; k < slices; ++k) {
      Floats part;
      if (method_.by_counts) {
        part = misses.differences[k] - hits.differences[k];
        if (far && counts_agreement(method_)) part -= misses.typed[k] - hits.typed[k];
      } else {
        const Floats both = hits.typed[k] * misses.typed[k];
        part = misses.differences[k] * hits.typed[k] - hits.differences[k] * misses.typed[k];
        part = both > 0 ? part / both : Floats{};
      }
      const auto precise = to_doubles(far ? -part : part);
      for (int h : {0, 1}) scores[k][h] += precise[h];
    }
  }
}

// `sums_of(number of a set)` returns a function from a slice to the set's differences and absences.
void Scorer::add_scores(std::span<const int64_t> features, bool gaps, int64_t* totals,
                        auto sums_of) {
  constexpr int kHalf = kElements / 2;
  const int slices = divide_up(features.size(), kElements);
  Scores scores{};
  for (size_t first = 0, end = 0; first < sets_.size(); first = end) {
    while (end < sets_.size() && sets_[end].target == sets_[first].target) ++end;
    if (gaps) {
      add_with_gaps(first, end, slices, scores, sums_of);
    } else {
      add_complete(first, end, slices, scores, sums_of);
    }
  }
  for (size_t i = 0; i < features.size(); ++i) {
    totals[features[i]] +=
        std::llrint(scores[i / kElements][i / kHalf % 2][i % kHalf] * scale(method_));
  }
}

void Scorer::score_panel(int64_t panel, int64_t* totals) {
  const Row<2>* rows = features_.panels.rows(panel);
  const bool gaps = features_.panels.has_gaps(panel);
  counters_.reserve(sets_.size() * width_);
  Counter* const counters =
      kept_ ? &kept_->counters[panel * sets_.size() * width_] : counters_.data();
  const auto count = [&](size_t s, int64_t chunk) {
    const Set& set = sets_[s];
    Counter* own = counters + s * width_;
    if (chunk == 0 && set.afresh) own[0].rows = own[width_ - 1].rows = 0;
    const Row<2>& target = rows[targets_.first + set.target];
    const auto list = [&](size_t runs) {
      return RowList(&entries_[runs_[runs + chunk].start], runs_[runs + chunk].padded);
    };
    (gaps ? count_differences<2, false> : count_differences<1, false>)(own, rows, target,
                                                                       list(set.entering));
    if (set.afresh) return;
    (gaps ? count_differences<2, true> : count_differences<1, true>)(own, rows, target,
                                                                     list(set.leaving));
  };
  for (int64_t chunk = 0; chunk + 1 < chunks_; ++chunk) {
    for (size_t s = 0; s < sets_.size(); ++s) count(s, chunk);
  }

  Counts differing, lacking;
  add_scores(features_.panels.snps(panel), gaps, totals, [&](size_t s) {
    if (kept_ && s + 1 < sets_.size()) prefetch(counters + (s + 1) * width_, width_);
    count(s, chunks_ - 1);
    const Counter* own = counters + s * width_;
    const bool wide = own->rows > Counts::kNarrowRows;
    differing.read(own[0], wide);
    if (gaps) lacking.read(own[1], wide);
    const Row<2>& target = rows[targets_.first + sets_[s].target];
    return [&, gaps, wide, untyped = target[0] & target[1], offset = int32_t(sets_[s].offset),
            size = float(sets_[s].size)](int slice) -> std::array<Floats, 2> {
      const int k = bit_of_slice(slice);
      const Floats differences = to_floats(differing.slice(k, wide) - offset);
      if (!gaps) return {differences, Floats{}};
      const Floats absent = to_floats(lacking.slice(k, wide) - offset);
      const auto unknown = (untyped & 1u << k) != 0;
      return {unknown ? Floats{} : differences - absent, unknown ? Floats{} + size : absent};
    };
  });
}

void Scorer::score_strip(int64_t strip, int64_t* totals) {
  strip_sums_.assign(sets_.size() * 2 * kStripSlices, Floats{});
  for (int64_t chunk = 0; chunk < chunks_; ++chunk) {
    for (size_t s = 0; s < sets_.size(); ++s) {
      const Run& run = runs_[sets_[s].everyone + chunk];
      Floats* own = &strip_sums_[s * 2 * kStripSlices];
      features_.measurements.compare_features(targets_.first + sets_[s].target,
                                              {&entries_[run.start], run.samples}, strip, own,
                                              own + kStripSlices);
    }
  }
  const Measurements& measurements = features_.measurements;
  add_scores(measurements.features(strip), measurements.has_gaps(), totals, [&](size_t s) {
    return [own = &strip_sums_[s * 2 * kStripSlices]](int k) {
      return std::array{own[k], own[kStripSlices + k]};
    };
  });
}

}  // namespace epicore
