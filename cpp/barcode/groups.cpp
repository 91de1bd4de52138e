#include "barcode/groups.hpp"

#include <cmath>
#include <stdexcept>

#include "barcode/words.hpp"
#include "run/parallel.hpp"

namespace epicore::barcode {

constexpr int64_t kWordsPerTask = 1 << 16;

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
}

Tally Groups::tally(std::span<const Item> barcode) const {
  const uint64_t *rows[kMostOrder], *incomplete[kMostOrder];
  Tally tally;
  for (int group : {kFavoured, kOther}) {
    const int start = group * words_[kFavoured];
    int order = 0, incompletes = 0;
    for (Item item : barcode) {
      rows[order++] = row(item) + start;
      if (missing(item, group)) incomplete[incompletes++] = row(item / 3 * 3) + start;
    }
    tally.matching[group] = count_vectors(words_[group], [&](int64_t w) {
      Words all = load<Words>(rows[0] + w);
      for (int k = 1; k < order; ++k) all &= load<Words>(rows[k] + w);
      return all;
    });
    const auto called = [&](int64_t w) {
      Words all = ~Words{};
      for (int k = 0; k < incompletes; ++k) {
        const uint64_t* first = incomplete[k] + w;
        all &=
            load<Words>(first) | load<Words>(first + stride()) | load<Words>(first + 2 * stride());
      }
      return all;
    };
    tally.called[group] = incompletes ? count_vectors(words_[group], called) : sizes_[group];
  }
  return tally;
}

double Groups::score(std::span<const Item> barcode) const {
  const auto [matching, called] = tally(barcode);
  if (matching[kFavoured] + matching[kOther] == 0) return -INFINITY;
  // Whole numbers and one division, so that equal scores are equal on every processor.
  const auto cross = [&](const ByGroup& counts, int group) {
    return int64_t{counts[group]} * called[1 - group];
  };
  const int64_t lead = cross(matching, kFavoured) - cross(matching, kOther);
  return double(lead) / double(std::max(cross(sizes_, kFavoured), cross(sizes_, kOther)));
}

}  // namespace epicore::barcode
