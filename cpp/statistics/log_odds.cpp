#include "statistics/log_odds.hpp"

#include <stdexcept>

#include "statistics/logistic.hpp"

namespace epicore {

std::vector<double> fit_log_odds(std::span<const double> design, std::span<const double> cases,
                                 std::span<const double> controls) {
  const size_t rows = cases.size(), columns = rows ? design.size() / rows : 0;
  if (columns == 0 || controls.size() != rows) throw std::length_error("counts for each row");
  LogisticModel model;
  model.reset(columns);
  for (size_t r = 0; r < rows; ++r)
    model.add(design.subspan(r * columns, columns), cases[r], controls[r]);
  model.fit(columns);

  std::vector<double> log_odds(rows);
  for (size_t i = 0; i < design.size(); ++i)
    log_odds[i / columns] += design[i] * model.coefficient(i % columns);
  return log_odds;
}

}  // namespace epicore
