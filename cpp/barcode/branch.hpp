// A node of the exact search: a prefix, seen through the samples that match it.
#pragma once

#include <algorithm>

#include "barcode/groups.hpp"

namespace epicore::barcode {

// An item that may still be added to the prefix.
struct Candidate {
  Item item;
  int favoured;  // matches of the prefix and this item
  int missing;   // the item's favoured samples with no call
  const uint64_t* row;
};

// Candidates go from the rarest to the commonest, and each is extended only by later ones. So the
// barcodes with many extensions are those with few matches, which the bound soon ends.
struct Branch {
  Barcode prefix;
  int missing = 0;  // summed over the prefix
  std::vector<Candidate> candidates;
  ByGroup words;  // a row is the favoured samples' words, then the others'
  Buffer<uint64_t> rows;

  void sort() {
    std::ranges::sort(candidates, {}, [](const Candidate& candidate) {
      return int64_t{candidate.favoured} << 32 | candidate.item;
    });
  }
};

}  // namespace epicore::barcode
