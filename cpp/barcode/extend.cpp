#include "barcode/heuristics.hpp"
#include "run/parallel.hpp"

namespace epicore::barcode {

constexpr int64_t kWordsPerTask = 1 << 18;

std::vector<Scored> extend(const Groups& groups, const std::vector<Barcode>& stems, int64_t top,
                           int threads) {
  std::vector<Leaders> leaders(threads, Leaders(top, kAnyScore));
  const int64_t items_per_task = divide_up(kWordsPerTask, groups.stride());
  parallel_for(divide_up(groups.items(), items_per_task), threads, [&](int64_t task, int thread) {
    const Item end = std::min<int64_t>((task + 1) * items_per_task, groups.items());
    for (const Barcode& stem : stems) {
      Barcode barcode = stem;
      barcode.emplace_back();
      for (Item item = task * items_per_task; item < end; ++item) {
        if (std::ranges::any_of(stem, [&](Item held) { return held / 3 == item / 3; })) continue;
        barcode.back() = item;
        leaders[thread].offer(groups.score(barcode, leaders[thread].floor()), barcode);
      }
    }
  });
  for (int thread = 1; thread < threads; ++thread) {
    for (const auto& [score, barcode] : leaders[thread].list()) leaders[0].offer(score, barcode);
  }
  return leaders[0].list();
}

}  // namespace epicore::barcode
