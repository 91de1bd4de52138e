// Chooses markers that are not in linkage disequilibrium with each other.
#pragma once

#include "pedigree/calls.hpp"

namespace epicore {

struct ThinningRule {
  double window;      // markers farther apart are never compared
  int neighbours;     // the most kept markers to compare on each side
  double chi_square;  // two markers are in LD if their association passes this ...
  double r_squared;   // ... and this
};

// Marks the markers to keep, of one chromosome in map order, from the calls of unrelated people.
// A marker counts as the copies of its commonest allele. The most informative are tried first.
void thin_markers(CallView calls, const double* positions, ThinningRule rule, bool* kept,
                  int threads);

}  // namespace epicore
