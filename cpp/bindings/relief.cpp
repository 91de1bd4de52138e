#include "relief/relief.hpp"

#include "bindings/arrays.hpp"

namespace epicore {
namespace {

std::unique_ptr<Relief> create(const Planes& planes, const Array<float>& measurements,
                               Neighbourhood neighbourhood, bool far_term, int nearest,
                               bool by_counts, Reuse reuse, int64_t memory, int threads) {
  if (measurements.shape(0) != planes.samples()) throw py::value_error("the samples differ");
  const MeasurementView values{measurements.data(), measurements.shape(1)};
  return without_gil([&] {
    return Relief::create(planes, values, {neighbourhood, far_term, nearest, by_counts}, reuse,
                          memory, threads);
  });
}

void set_outcome(Relief& relief, const Array<double>& values, std::optional<double> tolerance) {
  relief.set_outcome(view(values), tolerance);
}

void drop(Relief& relief, const Array<int64_t>& features, int threads) {
  without_gil([&] { relief.drop(view(features), threads); });
}

Array<double> sum_distances(Relief& relief, const Array<int64_t>& units, int threads) {
  Array<double> sums({units.size(), py::ssize_t{2}});
  without_gil([&] { relief.sum_distances(view(units), sums.mutable_data(), threads); });
  return sums;
}

Array<int64_t> score(Relief& relief, const Array<int64_t>& units, double mean_distance,
                     int threads) {
  std::vector<int64_t> totals(relief.features());
  without_gil([&] { relief.score(view(units), mean_distance, totals.data(), threads); });
  return to_array(totals);
}

}  // namespace

void bind_relief(py::module_ module) {
  py::enum_<Neighbourhood>(module, "Neighbourhood", py::module_local())
      .value("mean_distance", Neighbourhood::kMeanDistance)
      .value("own_spread", Neighbourhood::kOwnSpread)
      .value("nearest", Neighbourhood::kNearest);
  py::enum_<Reuse>(module, "Reuse", py::module_local())
      .value("nothing", Reuse::kNothing)
      .value("distances", Reuse::kDistances)
      .value("everything", Reuse::kEverything);
  py::class_<Relief>(module, "Relief", py::module_local())
      .def(py::init(&create), "planes"_a, "measurements"_a.noconvert(), "neighbourhood"_a,
           "far_term"_a, "nearest"_a, "by_counts"_a, "reuse"_a, "memory"_a, "threads"_a,
           py::keep_alive<1, 2>(), py::keep_alive<1, 3>())
      .def_property_readonly("units", &Relief::units)
      .def_property_readonly("score_step", &Relief::score_step)
      .def("set_outcome", &set_outcome, "values"_a, "tolerance"_a)
      .def("drop", &drop, "features"_a, "threads"_a)
      .def("known_mean_distance", &Relief::known_mean_distance)
      .def("sum_distances", &sum_distances, "units"_a, "threads"_a)
      .def("score", &score, "units"_a, "mean_distance"_a, "threads"_a);
}

}  // namespace epicore
