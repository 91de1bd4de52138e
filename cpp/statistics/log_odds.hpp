// A logistic fit for callers that cannot see vector types.
#pragma once

#include <span>
#include <vector>

namespace epicore {

// The fitted log odds of each row of `design`, which stands for some cases and controls. Its
// columns need not be independent.
std::vector<double> fit_log_odds(std::span<const double> design, std::span<const double> cases,
                                 std::span<const double> controls);

}  // namespace epicore
