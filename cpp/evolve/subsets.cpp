#include "evolve/subsets.hpp"

#include <algorithm>
#include <numeric>

#include "evolve/selection.hpp"

namespace epicore {
namespace {

struct Sites {
  int32_t first, count;
};

// The cuts with `left` choices of each parent on their left.
Sites sites_after(size_t left, ConstSubset a, ConstSubset b, int32_t columns) {
  const int32_t first = left > 0 ? std::max(a[left - 1], b[left - 1]) + 1 : 1;
  const int32_t last = left < a.size() ? std::min(a[left], b[left]) : columns - 1;
  return {first, std::max(0, last - first + 1)};
}

int32_t draw_unchosen(ConstSubset chosen, int32_t columns, Random& random) {
  int32_t column = random.below(columns - chosen.size());
  for (const int32_t taken : chosen) column += column >= taken;
  return column;
}

}  // namespace

void draw_subset(Subset subset, int32_t columns, Random& random) {
  for (size_t drawn = 0; drawn < subset.size(); ++drawn) {
    subset[drawn] = draw_unchosen(subset.first(drawn), columns, random);
    std::ranges::sort(subset.first(drawn + 1));
  }
}

std::vector<int32_t> crossover_sites(ConstSubset a, ConstSubset b, int32_t columns) {
  std::vector<int32_t> all;
  for (size_t left = 0; left <= a.size(); ++left) {
    const Sites sites = sites_after(left, a, b, columns);
    for (int32_t n = 0; n < sites.count; ++n) all.push_back(sites.first + n);
  }
  return all;
}

int32_t draw_site(ConstSubset a, ConstSubset b, int32_t columns, Random& random) {
  int64_t total = 0;
  for (size_t left = 0; left <= a.size(); ++left) total += sites_after(left, a, b, columns).count;
  int64_t rest = random.below(total);
  for (size_t left = 0; left <= a.size(); ++left) {
    const Sites sites = sites_after(left, a, b, columns);
    if (rest < sites.count) return sites.first + rest;
    rest -= sites.count;
  }
  return 0;
}

void crossover(Subset a, Subset b, int32_t site) {
  std::swap_ranges(a.begin(), std::ranges::lower_bound(a, site), b.begin());
}

void swap_left_parts(Subset a, Subset b, int32_t columns, Random& random) {
  crossover(a, b, draw_site(a, b, columns, random));
}

void mutate(Subset subset, int32_t columns, Random& random) {
  if (std::ssize(subset) == columns) return;
  const int32_t column = draw_unchosen(subset, columns, random);
  subset[random.below(subset.size())] = column;
  std::ranges::sort(subset);
}

std::vector<int32_t> neighbors(ConstSubset subset, int32_t reach, ConstSubset lowest,
                               ConstSubset highest) {
  std::vector<int32_t> all, shifts(subset.size(), -reach);
  for (int64_t axis = 0; axis >= 0;) {
    for (size_t n = 0; n < subset.size(); ++n) {
      all.push_back(std::clamp(subset[n] + shifts[n], lowest[n], highest[n]));
    }
    for (axis = subset.size() - 1; axis >= 0 && ++shifts[axis] > reach;) shifts[axis--] = -reach;
  }
  return all;
}

std::vector<int32_t> breed(std::span<const int32_t> parents, std::span<const double> fitness,
                           Breeding breeding, int64_t immigrants, Random& random) {
  const int64_t size = fitness.size(), order = parents.size() / size;
  std::vector<int32_t> children(parents.size() + order);  // with room for an odd child's twin
  const auto child = [&](int64_t n) { return Subset(children).subspan(n * order, order); };
  const auto copy = [&](int64_t parent, int64_t n) {
    std::copy_n(&parents[parent * order], order, child(n).begin());
  };
  if (immigrants > 0) {
    std::vector<int64_t> ranking(size);
    std::iota(ranking.begin(), ranking.end(), 0);
    std::ranges::stable_sort(ranking, std::greater{}, [&](int64_t n) { return fitness[n]; });
    for (int64_t n = 0; n < size; ++n) {
      n < size - immigrants ? copy(ranking[n], n) : draw_subset(child(n), breeding.columns, random);
    }
  } else {
    copy(std::ranges::max_element(fitness) - fitness.begin(), 0);
    for (int64_t n = 1; n < size; n += 2) {
      const Subset a = child(n), b = child(n + 1);
      copy(tournament(fitness, 2, random), n);
      copy(tournament(fitness, 2, random), n + 1);
      if (random.chance(breeding.crossover_rate)) breeding.cross(a, b, breeding.columns, random);
      for (const Subset one : {a, b}) {
        if (random.chance(breeding.mutation_rate)) mutate(one, breeding.columns, random);
      }
    }
  }
  children.resize(parents.size());
  return children;
}

}  // namespace epicore
