#include "bindings/arrays.hpp"
#include "statistics/distributions.hpp"
#include "statistics/log_odds.hpp"

namespace epicore {

void bind_statistics(py::module_ module) {
  module.def("log_chi_square_tail", py::vectorize(log_chi_square_tail), "value"_a, "df"_a);
  module.def("chi_square_at", py::vectorize(chi_square_at), "log_p"_a, "df"_a);
  module.def("fit_log_odds", [](const Array<double>& design, const Array<double>& cases,
                                const Array<double>& controls) {
    return to_array(fit_log_odds(view(design), view(cases), view(controls)));
  });
}

}  // namespace epicore
