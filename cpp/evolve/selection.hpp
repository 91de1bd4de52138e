// Choosing parents.
#pragma once

#include <span>

#include "evolve/random.hpp"

namespace epicore {

// The fittest of `entrants` individuals drawn with replacement. The first drawn wins a tie.
inline int64_t tournament(std::span<const double> fitness, int entrants, Random& random) {
  int64_t winner = random.below(fitness.size());
  while (--entrants > 0) {
    const int64_t rival = random.below(fitness.size());
    if (fitness[rival] > fitness[winner]) winner = rival;
  }
  return winner;
}

}  // namespace epicore
