#include "pedigree/calls.hpp"

#include <algorithm>

namespace epicore {

void count_alleles(CallView view, int alleles, int64_t* counts) {
  for (int64_t marker = 0; marker < view.markers; ++marker, counts += alleles) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(view.at(marker));
    uint8_t highest = 0;
    for (int64_t i = 0; i < 2 * view.people; ++i) highest = std::max(highest, bytes[i]);
    std::fill_n(counts, alleles, 0);
    // A vector pass for each allele is quicker than a histogram, which waits on its own stores.
    for (int allele = 1; allele <= std::min<int>(highest, alleles - 1); ++allele) {
      int32_t count = 0;
      for (int64_t i = 0; i < 2 * view.people; ++i) count += bytes[i] == uint8_t(allele);
      counts[allele] = count;
    }
  }
}

}  // namespace epicore
