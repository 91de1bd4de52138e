#include "pedigree/thinning.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>
#include <span>
#include <vector>

#include "run/buffer.hpp"
#include "run/parallel.hpp"
#include "statistics/correlation.hpp"

namespace epicore {
namespace {

// For each marker and each number of copies, the set of the people who have them.
class Carriers {
 public:
  Carriers(CallView calls, int threads)
      : words_(divide_up(calls.people, 64)),
        sets_(calls.markers * 3 * words_),
        others_(calls.markers) {
    parallel_for(divide_up(calls.markers, kMarkersAtATime), threads, [&](int64_t part, int) {
      const int64_t last = std::min(calls.markers, (part + 1) * kMarkersAtATime);
      for (int64_t marker = part * kMarkersAtATime; marker < last; ++marker) {
        add(marker, {calls.at(marker), size_t(calls.people)});
      }
    });
  }

  // How many called alleles are not the commonest: a measure of what a marker can tell.
  int64_t others(int64_t marker) const { return others_[marker]; }

  CopyTable cross(int64_t a, int64_t b) const {
    CopyTable table;
    for (int x = 0; x < 3; ++x) {
      for (int y = 0; y < 3; ++y) {
        const uint64_t* first = sets_.data() + (a * 3 + x) * words_;
        const uint64_t* second = sets_.data() + (b * 3 + y) * words_;
        int64_t count = 0;
        for (int64_t word = 0; word < words_; ++word)
          count += std::popcount(first[word] & second[word]);
        table[x][y] = count;
      }
    }
    return table;
  }

 private:
  static constexpr int64_t kMarkersAtATime = 1024;

  void add(int64_t marker, std::span<const Call> calls) {
    std::array<int32_t, 256> counts{};
    for (Call call : calls) ++counts[call.first], ++counts[call.second];
    const int commonest = std::max_element(counts.begin() + 1, counts.end()) - counts.begin();
    others_[marker] = 2 * calls.size() - counts[0] - counts[commonest];
    for (size_t i = 0; i < calls.size(); ++i) {
      const int copies = (calls[i].first == commonest) + (calls[i].second == commonest);
      sets_[(marker * 3 + copies) * words_ + i / 64] |= uint64_t(bool(calls[i])) << i % 64;
    }
  }

  int64_t words_;
  std::vector<uint64_t> sets_;
  std::vector<int64_t> others_;
};

bool in_disequilibrium(const CopyTable& table, ThinningRule rule) {
  const auto [r2, n] = correlation_of(table);
  if (r2 <= rule.r_squared || n * r2 <= rule.chi_square) return false;

  // n r² overstates the evidence when rare alleles meet by chance. The likelihood ratio does not.
  double ratio = 0;
  for (int x = 0; x < 3; ++x) {
    const double row = table[x][0] + table[x][1] + table[x][2];
    for (int y = 0; y < 3; ++y) {
      const double cell = table[x][y], column = table[0][y] + table[1][y] + table[2][y];
      if (cell > 0) ratio += cell * std::log(cell * n / (row * column));
    }
  }
  return 2 * ratio > rule.chi_square;
}

}  // namespace

void thin_markers(CallView calls, const double* positions, ThinningRule rule, bool* kept,
                  int threads) {
  const Carriers carriers(calls, threads);
  std::vector<int64_t> order(calls.markers);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int64_t m) { return carriers.others(m); });

  std::set<int64_t> chosen;
  for (int64_t marker : order) {
    const auto clashes = [&](auto neighbour, auto end) {
      for (int n = 0; n < rule.neighbours && neighbour != end; ++n, ++neighbour) {
        if (std::abs(positions[*neighbour] - positions[marker]) > rule.window) break;
        if (in_disequilibrium(carriers.cross(marker, *neighbour), rule)) return true;
      }
      return false;
    };
    const auto above = chosen.lower_bound(marker);
    kept[marker] =
        !clashes(above, chosen.end()) && !clashes(std::reverse_iterator(above), chosen.rend());
    if (kept[marker]) chosen.insert(above, marker);
  }
}

}  // namespace epicore
