#include "evolve/trees.hpp"

#include <algorithm>
#include <numeric>

namespace epicore {
namespace {

bool holds(ConstSubset leaves, int32_t column) { return std::ranges::count(leaves, column) > 0; }

// The leaf of `own` that has this number among those that `other` lacks.
int32_t& unshared(Subset own, ConstSubset other, int64_t number) {
  return *std::ranges::find_if(own,
                               [&](int32_t leaf) { return !holds(other, leaf) && number-- == 0; });
}

}  // namespace

void deal_trees(std::span<int32_t> trees, int order, int32_t columns, Random& random) {
  std::vector<int32_t> pack(columns);
  std::iota(pack.begin(), pack.end(), 0);
  for (size_t leaf = 0; leaf < trees.size(); ++leaf) {
    const size_t next = leaf % columns, held = leaf % order;
    // Only a tree that spans two shuffles can meet a column twice.
    do {
      std::swap(pack[next], pack[next + random.below(columns - next)]);
    } while (holds(trees.subspan(leaf - held, held), pack[next]));
    trees[leaf] = pack[next];
  }
  for (size_t first = 0; first < trees.size(); first += order) {
    std::ranges::sort(trees.subspan(first, order));
  }
}

void spin_trees(std::span<int32_t> trees, int order, std::span<const double> weights,
                Random& random) {
  std::vector<double> edges(weights.size());
  std::partial_sum(weights.begin(), weights.end(), edges.begin());
  for (size_t first = 0; first < trees.size(); first += order) {
    const Subset tree = trees.subspan(first, order);
    for (int held = 0; held < order; held += !holds(tree.first(held), tree[held])) {
      const double stop = random.uniform() * edges.back();
      tree[held] = std::upper_bound(edges.begin(), edges.end() - 1, stop) - edges.begin();
    }
    std::ranges::sort(tree);
  }
}

void swap_leaves(Subset a, Subset b, int32_t, Random& random) {
  const int64_t choices = std::ranges::count_if(a, [&](int32_t leaf) { return !holds(b, leaf); });
  if (choices == 0) return;
  int32_t& from_a = unshared(a, b, random.below(choices));
  std::swap(from_a, unshared(b, a, random.below(choices)));
  std::ranges::sort(a);
  std::ranges::sort(b);
}

}  // namespace epicore
