#include "barcode/groups.hpp"

#include <cmath>
#include <stdexcept>

#include "barcode/words.hpp"
#include "run/parallel.hpp"

namespace epicore::barcode {

constexpr int64_t kWordsPerTask = 1 << 16;
constexpr int kUnrolledOrders = 9;

Groups::Groups(const Planes& planes, std::span<const bool> favoured, int threads)
    : missing_(planes.snps()) {
  if (std::ssize(favoured) != planes.samples()) throw std::invalid_argument("one label a sample");
  const int words = planes.words();
  std::vector<uint64_t> members(2 * words);
  for (size_t sample = 0; sample < favoured.size(); ++sample)
    members[!favoured[sample] * words + sample / 64] |= uint64_t{1} << sample % 64;
  for (int group : {kFavoured, kOther}) {
    sizes_[group] = count_shared(&members[group * words], &members[group * words], words);
    words_[group] = round_up(sizes_[group], 512) / 64;
    if (sizes_[group] == 0) throw std::invalid_argument("a group is empty");
  }
  carriers_ = Buffer<uint64_t>(int64_t{items()} * stride() + kWords);

  const int64_t snps_per_task = divide_up(kWordsPerTask, words);
  parallel_for(divide_up(snps(), snps_per_task), threads, [&](int64_t task, int) {
    Squeezer squeezer;
    const int64_t end = std::min<int64_t>((task + 1) * snps_per_task, snps());
    for (int group : {kFavoured, kOther}) {
      const int size = sizes_[group], length = words_[group];
      std::vector<uint64_t> low(length + 1), high(length + 1), everyone(length + 1);
      squeezer.plan(&members[group * words], words);
      squeezer.apply(&members[group * words], everyone.data());
      for (int64_t snp = task * snps_per_task; snp < end; ++snp) {
        squeezer.apply(planes.plane(snp, 0), low.data());
        squeezer.apply(planes.plane(snp, 1), high.data());
        missing_[snp][group] = count_shared(low.data(), high.data(), divide_up(size, 64));
        for (int level = 0; level < 3; ++level) {
          const int64_t item = 3 * snp + planes.dosage(snp, level);
          uint64_t* carriers = &carriers_[item * stride() + group * words_[kFavoured]];
          for (int w = 0; w < length; ++w) {
            carriers[w] =
                everyone[w] & (level & 1 ? low[w] : ~low[w]) & (level & 2 ? high[w] : ~high[w]);
          }
        }
      }
    }
  });
  complete_ = std::ranges::count(missing_, ByGroup{}) == snps();
}

inline int Groups::matching(std::span<const Item> barcode, int group) const {
  const uint64_t* rows[kMostOrder];
  for (size_t k = 0; k < barcode.size(); ++k) rows[k] = row(barcode[k]) + group * words_[kFavoured];
  return with_constant<kUnrolledOrders>(barcode.size(), [&](auto known) {
    const int order = known ? known : barcode.size();
    return count_vectors(words_[group], [&](int64_t w) {
      Words all = ~Words{};
      for (int k = 0; k < order; ++k) all &= load<Words>(rows[k] + w);
      return all;
    });
  });
}

inline int Groups::called(std::span<const Item> barcode, int group) const {
  if (complete_) return sizes_[group];
  const uint64_t* rows[kMostOrder];
  int incomplete = 0;
  for (Item item : barcode) {
    if (missing(item, group)) rows[incomplete++] = row(item / 3 * 3) + group * words_[kFavoured];
  }
  if (incomplete == 0) return sizes_[group];
  return count_vectors(words_[group], [&](int64_t w) {
    Words all = ~Words{};
    for (int k = 0; k < incomplete; ++k) {
      const uint64_t* first = rows[k] + w;
      all &= load<Words>(first) | load<Words>(first + stride()) | load<Words>(first + 2 * stride());
    }
    return all;
  });
}

Tally Groups::tally(std::span<const Item> barcode) const {
  return {{matching(barcode, kFavoured), matching(barcode, kOther)},
          {called(barcode, kFavoured), called(barcode, kOther)}};
}

double Groups::score(std::span<const Item> barcode, double least) const {
  const int favoured = matching(barcode, kFavoured);
  if (favoured + 1 < least * sizes_[kFavoured]) return -INFINITY;
  const ByGroup matches{favoured, matching(barcode, kOther)};
  if (matches == ByGroup{}) return -INFINITY;
  const ByGroup calls{called(barcode, kFavoured), called(barcode, kOther)};
  // Whole numbers and one division, so that equal scores are equal on every processor.
  const auto cross = [&](const ByGroup& counts, int group) {
    return int64_t{counts[group]} * calls[1 - group];
  };
  const int64_t lead = cross(matches, kFavoured) - cross(matches, kOther);
  return double(lead) / double(std::max(cross(sizes_, kFavoured), cross(sizes_, kOther)));
}

}  // namespace epicore::barcode
