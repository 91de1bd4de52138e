// Genetic programming's operators, for trees that are one function of a few different columns.
// The order of the leaves does not matter, so a tree is a Subset.
#pragma once

#include "evolve/subsets.hpp"

namespace epicore {

// Deals the leaves from a shuffled pack of all the columns, and shuffles again when it runs out.
void deal_trees(std::span<int32_t> trees, int order, int32_t columns, Random& random);

// Draws each leaf with a chance in proportion to its weight, among the columns not yet in the tree.
// Weights must be positive.
void spin_trees(std::span<int32_t> trees, int order, std::span<const double> weights,
                Random& random);

// Swaps a leaf of each, among those that the other lacks.
void swap_leaves(Subset a, Subset b, int32_t columns, Random& random);

}  // namespace epicore
