#include "scan/groups.hpp"

#include <bit>

namespace epicore {

Groups Groups::split(const Planes& planes, int64_t snp) const {
  Groups parts(planes);
  parts.masks_.resize(3 * masks_.size());
  uint64_t* part = parts.masks_.data();
  for (int level = 0; level < 3; ++level) {
    for (int group = 0; group < size(); ++group, part += words_) {
      const uint64_t* whole = mask(group);
      const int64_t words = words_;
      for (int64_t w = 0; w < words; ++w) part[w] = whole[w] & planes.carriers(snp, level, w);
      int32_t members = 0;
      for (int64_t w = 0; w < words; ++w) members += std::popcount(part[w]);
      parts.sizes_.push_back(members);
    }
  }
  return parts;
}

std::vector<int32_t> Groups::count(const Planes& planes, std::span<const int64_t> snps) const {
  return snps.empty() ? sizes_ : split(planes, snps[0]).count(planes, snps.subspan(1));
}

}  // namespace epicore
