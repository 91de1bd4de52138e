#include "scan/mdr.hpp"

#include "bindings/arrays.hpp"
#include "run/parallel.hpp"
#include "scan/scanner.hpp"
#include "statistics/distributions.hpp"

namespace epicore {
namespace {

constexpr int64_t kCombinationsPerTask = 256;

Array<double> accuracies(const CrossValidation& folds, const Array<int64_t>& combinations,
                         int threads) {
  const int64_t count = combinations.shape(0), order = combinations.shape(1);
  const auto snps = view(combinations);
  folds.planes().check(snps);
  Array<double> values({count, int64_t{folds.rankings()}});
  double* rows = values.mutable_data();
  without_gil([&] {
    parallel_for(divide_up(count, kCombinationsPerTask), threads, [&](int64_t task, int) {
      const int64_t first = task * kCombinationsPerTask;
      for (int64_t row = first; row < std::min(count, first + kCombinationsPerTask); ++row) {
        folds.measure(snps.subspan(row * order, order), rows + row * folds.rankings());
      }
    });
  });
  return values;
}

py::tuple winners(const CrossValidation& folds, Scanner& scanner, const Array<int64_t>& units,
                  const Array<double>& floors, int threads) {
  if (threads < 1) throw py::value_error("threads must be positive");
  const auto hits =
      without_gil([&] { return scanner.scan(folds, view(units), 1, view(floors), threads); });
  Array<double> merits(hits.size());
  Array<int64_t> snps({hits.size(), size_t(scanner.order())});
  for (size_t fold = 0; fold < hits.size(); ++fold) {
    const Hit hit = hits[fold].empty() ? Hit{-INFINITY, {}} : hits[fold][0];
    merits.mutable_data()[fold] = hit.merit;
    std::copy_n(hit.snps.begin(), scanner.order(), snps.mutable_data(fold));
  }
  return py::make_tuple(merits, snps);
}

}  // namespace

void bind_mdr(py::module_ module) {
  module.attr("MOST_FOLDS") = CrossValidation::kMostFolds;
  module.def("log_chi_square_tail", &log_chi_square_tail, "value"_a, "df"_a);
  const auto create = [](const Planes& planes, const Array<bool>& cases,
                         const Array<int64_t>& fold) {
    return std::make_unique<CrossValidation>(planes, view(cases), view(fold));
  };
  py::class_<CrossValidation>(module, "CrossValidation", py::module_local())
      .def(py::init(create), "planes"_a, "cases"_a, "fold"_a, py::keep_alive<1, 2>())
      .def("accuracies", &accuracies, "combinations"_a, "threads"_a)
      .def("winners", &winners, "scanner"_a, "units"_a, "floors"_a, "threads"_a);
}

}  // namespace epicore
