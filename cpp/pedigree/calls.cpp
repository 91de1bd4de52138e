#include "pedigree/calls.hpp"

#include <algorithm>

namespace epicore {

void count_alleles(CallView view, int alleles, int64_t* counts, bool* typed) {
  std::fill_n(typed, view.people, false);
  auto* __restrict any_call = reinterpret_cast<uint8_t*>(typed);
  for (int64_t marker = 0; marker < view.markers; ++marker, counts += alleles) {
    const auto* __restrict bytes = reinterpret_cast<const uint8_t*>(view.at(marker));
    uint8_t highest = 0;
    for (int64_t person = 0; person < view.people; ++person) {
      any_call[person] |= bytes[2 * person] != 0;
      highest = std::max({highest, bytes[2 * person], bytes[2 * person + 1]});
    }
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
