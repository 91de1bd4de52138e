#include "scan/regressions.hpp"

#include "bindings/arrays.hpp"
#include "run/parallel.hpp"

namespace epicore {
namespace {

template <class Outcome, auto make>
void bind_test(py::module_ module, const char* name, Coding coding) {
  const auto factory = [=](const Planes& planes, const Array<Outcome>& outcome,
                           const std::optional<Array<double>>& given) {
    Covariates covariates;
    if (given) {
      if (given->shape(0) != planes.samples()) throw py::value_error("the samples differ");
      covariates = {{given->data(), given->data() + given->size()}, int(given->shape(1))};
    }
    return without_gil([&] { return make(planes, view(outcome), coding, std::move(covariates)); });
  };
  module.def(name, factory, "planes"_a, "outcome"_a, "covariates"_a = py::none(),
             py::keep_alive<0, 1>());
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

void bind_regressions(py::module_ module) {
  bind_test<bool, make_logistic_test>(module, "boost", Coding::kGenotypes);
  bind_test<bool, make_logistic_test>(module, "logistic", Coding::kDosages);
  bind_test<double, make_linear_test>(module, "anova", Coding::kGenotypes);
  bind_test<double, make_linear_test>(module, "linear", Coding::kDosages);
  module.def("smallest_cells", &smallest_cells, "planes"_a, "combinations"_a, "threads"_a);
  const auto qmdr = [](const Planes& planes, const Array<double>& trait) {
    return make_qmdr(planes, view(trait));
  };
  module.def("qmdr", qmdr, "planes"_a, "trait"_a, py::keep_alive<0, 1>());
}

}  // namespace epicore
