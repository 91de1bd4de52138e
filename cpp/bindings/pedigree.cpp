#include <algorithm>

#include "bindings/arrays.hpp"
#include "pedigree/multipoint.hpp"
#include "pedigree/thinning.hpp"

namespace epicore {
namespace {

CallView view_calls(const Array<uint8_t>& calls) {
  if (calls.ndim() != 3 || calls.shape(2) != 2) throw py::value_error("calls must be m x n x 2");
  return {reinterpret_cast<const Call*>(calls.data()), calls.shape(0), calls.shape(1)};
}

Route make_route(const Array<int64_t>& markers, const Array<int64_t>& columns,
                 const Array<double>& thetas) {
  return {to_vector(markers), to_vector(columns), to_vector(thetas),
          std::ranges::max(view(columns)) + 1};
}

void check_signals() {
  py::gil_scoped_acquire held;
  if (PyErr_CheckSignals()) throw py::error_already_set();
}

using Job = std::tuple<const Shape*, const Route*, Array<int64_t>>;

py::list solve(const Array<uint8_t>& calls, const Array<double>& frequencies,
               const std::vector<Job>& jobs, int64_t memory, int threads) {
  const MarkerData data{view_calls(calls), frequencies.data(), frequencies.shape(1)};
  std::vector<Array<float>> outputs;
  std::vector<Task> tasks;
  for (const auto& [shape, route, members] : jobs) {
    outputs.push_back(
        Array<float>({int64_t(members.shape(0) * shape->pairs()), route->width, int64_t{3}}));
    tasks.push_back({shape, route, view(members), outputs.back().mutable_data(), {}});
  }
  without_gil([&] { solve_tasks(data, tasks, memory, threads, check_signals); });
  py::list results;
  for (size_t i = 0; i < tasks.size(); ++i) {
    results.append(py::make_tuple(outputs[i], to_array(tasks[i].errors).reshape({-1, 2})));
  }
  return results;
}

Array<int64_t> count(const Array<uint8_t>& calls, int alleles) {
  const CallView view = view_calls(calls);
  Array<int64_t> counts({view.markers, int64_t{alleles}});
  without_gil([&] { count_alleles(view, alleles, counts.mutable_data()); });
  return counts;
}

Array<bool> thin(const Array<uint8_t>& calls, const Array<double>& positions, double window,
                 int neighbours, double chi_square, double r_squared, int threads) {
  Array<bool> kept(calls.shape(0));
  const CallView view = view_calls(calls);
  const ThinningRule rule{window, neighbours, chi_square, r_squared};
  without_gil([&] { thin_markers(view, positions.data(), rule, kept.mutable_data(), threads); });
  return kept;
}

}  // namespace

void bind_pedigree(py::module_ module) {
  module.attr("MOST_BITS") = kMostBits;
  py::class_<Shape>(module, "Shape", py::module_local())
      .def(py::init<std::vector<Couple>, std::vector<Couple>>(), "parents"_a, "pairs"_a);
  py::class_<Route>(module, "Route", py::module_local())
      .def(py::init(&make_route), "markers"_a, "columns"_a, "thetas"_a);
  module.def("solve", &solve, "calls"_a, "frequencies"_a, "tasks"_a, "memory"_a, "threads"_a);
  module.def("count_alleles", &count, "calls"_a, "alleles"_a);
  module.def("thin", &thin, "calls"_a, "positions"_a, "window"_a, "neighbours"_a, "chi_square"_a,
             "r_squared"_a, "threads"_a);
}

}  // namespace epicore
