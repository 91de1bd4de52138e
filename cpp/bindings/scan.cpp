#include "bindings/arrays.hpp"
#include "run/parallel.hpp"
#include "scan/scanner.hpp"

namespace epicore {
namespace {

py::dict measure(const Statistic& statistic, const Array<int64_t>& combinations, int threads) {
  const int64_t count = combinations.shape(0), order = combinations.shape(1);
  const auto snps = view(combinations);
  statistic.planes().check(snps);
  std::vector<Finding> found(count);
  without_gil([&] {
    parallel_for(count, threads, [&](int64_t row, int) {
      found[row] = statistic.measure(snps.subspan(row * order, order));
    });
  });
  const auto column = [&]<class T>(T Finding::* field) {
    Array<T> values(count);
    std::ranges::transform(found, values.mutable_data(), field);
    return values;
  };
  return py::dict("merit"_a = column(&Finding::merit), "stat"_a = column(&Finding::stat),
                  "log_p"_a = column(&Finding::log_p), "df"_a = column(&Finding::df),
                  "n"_a = column(&Finding::samples), "effect"_a = column(&Finding::effect),
                  "se"_a = column(&Finding::error));
}

py::tuple scan(Scanner& scanner, const Statistic& statistic, const Array<int64_t>& units,
               int64_t top, double floor, int threads) {
  if (top < 1 || threads < 1) throw py::value_error("top and threads must be positive");
  const auto hits = without_gil(
      [&] { return scanner.scan(statistic, view(units), top, {&floor, 1}, threads)[0]; });
  Array<double> merits(hits.size());
  Array<int64_t> snps({hits.size(), size_t(scanner.order())});
  for (size_t i = 0; i < hits.size(); ++i) {
    merits.mutable_data()[i] = hits[i].merit;
    std::copy_n(hits[i].snps.begin(), scanner.order(), snps.mutable_data() + i * scanner.order());
  }
  return py::make_tuple(merits, snps);
}

// The fewest samples in any cell that has some.
Array<int32_t> smallest_cells(const Planes& planes, const Array<int64_t>& combinations,
                              int threads) {
  const int64_t order = combinations.shape(1);
  const auto snps = view(combinations);
  planes.check(snps);
  std::vector<int32_t> smallest(combinations.shape(0), planes.samples());
  Groups everyone(planes);
  everyone.add([](int64_t) { return true; });
  without_gil([&] {
    parallel_for(smallest.size(), threads, [&](int64_t row, int) {
      for (int32_t count : everyone.count(planes, snps.subspan(row * order, order))) {
        if (count) smallest[row] = std::min(smallest[row], count);
      }
    });
  });
  return to_array(smallest);
}

}  // namespace

void bind_scan(py::module_ module) {
  py::class_<Statistic>(module, "Statistic", py::module_local())
      .def("measure", &measure, "combinations"_a, "threads"_a);
  module.def("smallest_cells", &smallest_cells, "planes"_a, "combinations"_a, "threads"_a);
  const auto create = [](const Planes& planes, const Array<int64_t>& snps, int order, int64_t leads,
                         int64_t first_partner, int threads) {
    Search search{to_vector(snps), order, leads, first_partner};
    return without_gil([&] { return Scanner::create(planes, std::move(search), threads); });
  };
  py::class_<Scanner>(module, "Scanner", py::module_local())
      .def(py::init(create), "planes"_a, "snps"_a, "order"_a, "leads"_a, "first_partner"_a,
           "threads"_a, py::keep_alive<1, 2>())
      .def_property_readonly("units", &Scanner::units)
      .def("scan", &scan, "statistic"_a, "units"_a, "top"_a, "floor"_a, "threads"_a);
}

}  // namespace epicore
