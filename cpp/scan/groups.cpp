#include "scan/groups.hpp"

#include <bit>

namespace epicore {

Groups Groups::split(const Planes& planes, int64_t snp) const {
  Groups parts(planes);
  parts.masks_.resize(3 * masks_.size());
  parts.digits_.reserve(3 * digits_.size());
  parts.sizes_.resize(3 * size());
  uint64_t* part = parts.masks_.data();
  for (int level = 0; level < 3; ++level) {
    for (size_t digit = 0; digit < digits_.size(); ++digit, part += words_) {
      const uint64_t* whole = mask(digit);
      const int64_t words = words_;
      for (int64_t w = 0; w < words; ++w) part[w] = whole[w] & planes.carriers(snp, level, w);
      int32_t members = 0;
      for (int64_t w = 0; w < words; ++w) members += std::popcount(part[w]);
      const int group = level * size() + digits_[digit].group, shift = digits_[digit].shift;
      parts.digits_.push_back({group, shift, members});
      parts.sizes_[group] += members << shift;
    }
  }
  return parts;
}

std::vector<int32_t> Groups::count(const Planes& planes, std::span<const int64_t> snps) const {
  if (snps.empty()) return sizes_;
  if (snps.size() > 2) return split(planes, snps[0]).count(planes, snps.subspan(1));
  // The last two SNPs need no masks to be kept. A single one is read as a pair with itself.
  const int64_t a = snps.front(), b = snps.back(), words = divide_up(samples_, 64);
  std::vector<int32_t> counts((snps.size() == 2 ? 9 : 3) * size());
  for (int group = 0; group < size(); ++group) {
    const uint64_t* members = mask(group);
    for (int first = 0; first < 3; ++first) {
      int32_t cells[3] = {};
      for (int64_t w = 0; w < words; ++w) {
        const uint64_t row = members[w] & planes.carriers(a, first, w);
        for (int second = 0; second < 3; ++second) {
          cells[second] += std::popcount(row & planes.carriers(b, second, w));
        }
      }
      for (int second = 0; second < 3; ++second) {
        counts[((snps.size() == 2 ? 3 * second : 0) + first) * size() + group] += cells[second];
      }
    }
  }
  return counts;
}

}  // namespace epicore
