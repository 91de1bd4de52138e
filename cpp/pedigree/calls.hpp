// Marker genotypes with any number of alleles.
#pragma once

#include <cstdint>

namespace epicore {

// Alleles are numbered from 1. No call is two zeros.
struct Call {
  uint8_t first, second;

  explicit operator bool() const { return first != 0; }
};

struct CallView {
  const Call* calls;  // markers x people
  int64_t markers, people;

  const Call* at(int64_t marker) const { return calls + marker * people; }
};

// Writes markers x `alleles` counts, of which column 0 is 0.
void count_alleles(CallView view, int alleles, int64_t* counts);

}  // namespace epicore
