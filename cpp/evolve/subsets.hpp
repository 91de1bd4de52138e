// A genetic algorithm's operators for individuals that choose a fixed number of columns.
#pragma once

#include <span>
#include <vector>

#include "evolve/random.hpp"

namespace epicore {

// The chosen columns in rising order: the set bits of a word that has a bit for each column.
using Subset = std::span<int32_t>;
using ConstSubset = std::span<const int32_t>;

void draw_subset(Subset subset, int32_t columns, Random& random);

// The cuts, each before the column of its number, that have equally many choices of `a` and `b` on
// their left.
std::vector<int32_t> crossover_sites(ConstSubset a, ConstSubset b, int32_t columns);

// One of those, or 0 if there is none.
int32_t draw_site(ConstSubset a, ConstSubset b, int32_t columns, Random& random);

// Swaps what lies to the left of one of the sites.
void crossover(Subset a, Subset b, int32_t site);

// Swaps one chosen column for one that is not chosen.
void mutate(Subset subset, int32_t columns, Random& random);

// Every individual that shifting each column by up to `reach` gives, the last changing fastest. A
// shift stops at `lowest` and `highest`. They need be neither sorted nor distinct.
std::vector<int32_t> neighbors(ConstSubset subset, int32_t reach, ConstSubset lowest,
                               ConstSubset highest);

// Crosses over at a drawn site.
void swap_left_parts(Subset a, Subset b, int32_t columns, Random& random);

struct Breeding {
  int32_t columns;
  double crossover_rate, mutation_rate;
  decltype(&swap_left_parts) cross = swap_left_parts;
};

// The next generation: the fittest individual, then the children of binary tournaments' winners.
// With `immigrants` nobody breeds, and so many random individuals replace the least fit.
std::vector<int32_t> breed(std::span<const int32_t> parents, std::span<const double> fitness,
                           Breeding breeding, int64_t immigrants, Random& random);

}  // namespace epicore
