#include "bindings/arrays.hpp"
#include "evolve/register.hpp"
#include "evolve/selection.hpp"
#include "evolve/trees.hpp"

namespace epicore {
namespace {

using Genes = Array<int32_t>;
using Individual = std::vector<int32_t>;

Genes to_rows(std::span<const int32_t> genes, int64_t width) {
  return Genes({std::ssize(genes) / width, width}, genes.data());
}

Array<int64_t> tournaments(const Array<double>& fitness, int64_t count, int entrants,
                           Random& random) {
  std::vector<int64_t> winners(count);
  for (int64_t& winner : winners) winner = tournament(view(fitness), entrants, random);
  return to_array(winners);
}

Genes draw_subsets(int64_t count, int64_t order, int32_t columns, Random& random) {
  Genes subsets({count, order});
  for (int64_t n = 0; n < count; ++n) {
    draw_subset({subsets.mutable_data(n), size_t(order)}, columns, random);
  }
  return subsets;
}

Genes sow(int64_t count, int order, int64_t columns, auto fill) {
  if (order < 1 || order > columns) throw py::value_error("too few columns for a tree");
  Genes trees({count, int64_t{order}});
  fill(std::span(trees.mutable_data(), trees.size()));
  return trees;
}

py::tuple enter(Register& known, const Genes& individuals) {
  if (individuals.shape(1) != known.width()) throw py::value_error("individuals of another width");
  const int64_t before = known.size(), width = known.width();
  const std::span<const int32_t> genes = view(individuals);
  std::vector<int64_t> numbers(individuals.shape(0));
  for (size_t n = 0; n < numbers.size(); ++n) {
    numbers[n] = known.enter(genes.subspan(n * width, width));
  }
  return py::make_tuple(to_array(numbers), to_rows(known.since(before), width));
}

}  // namespace

void bind_evolve(py::module_ module) {
  py::class_<Random>(module, "Random", py::module_local()).def(py::init<uint64_t, uint64_t>());
  py::class_<Register>(module, "Register", py::module_local())
      .def(py::init<int64_t>())
      .def("__len__", &Register::size)
      .def("enter", &enter);
  module.def("tournaments", &tournaments);
  module.def("draw_subsets", &draw_subsets);
  module.def("crossover_sites", [](const Genes& a, const Genes& b, int32_t columns) {
    return to_array(crossover_sites(view(a), view(b), columns));
  });
  module.def("crossover", [](Individual a, Individual b, int32_t site) {
    crossover(a, b, site);
    return py::make_tuple(to_array(a), to_array(b));
  });
  module.def("mutate", [](Individual subset, int32_t columns, Random& random) {
    mutate(subset, columns, random);
    return to_array(subset);
  });
  module.def("neighbors", [](const Genes& subset, int32_t reach, const Genes& lowest,
                             const Genes& highest) {
    return to_rows(neighbors(view(subset), reach, view(lowest), view(highest)), subset.size());
  });
  module.def("deal_trees", [](int64_t count, int order, int32_t columns, Random& random) {
    return sow(count, order, columns, [&](Subset all) { deal_trees(all, order, columns, random); });
  });
  module.def("spin_trees",
             [](int64_t count, int order, const Array<double>& weights, Random& random) {
               return sow(count, order, weights.size(),
                          [&](Subset all) { spin_trees(all, order, view(weights), random); });
             });
  module.def("breed_trees", [](const Genes& parents, const Array<double>& fitness, int32_t columns,
                               double crossover_rate, double mutation_rate, Random& random) {
    const Breeding breeding{columns, crossover_rate, mutation_rate, swap_leaves};
    return to_rows(breed(view(parents), view(fitness), breeding, 0, random), parents.shape(1));
  });
  module.def("breed",
             [](const Genes& parents, const Array<double>& fitness, int32_t columns,
                double crossover_rate, double mutation_rate, int64_t immigrants, Random& random) {
               const Breeding breeding{columns, crossover_rate, mutation_rate};
               return to_rows(breed(view(parents), view(fitness), breeding, immigrants, random),
                              parents.shape(1));
             });
}

}  // namespace epicore
