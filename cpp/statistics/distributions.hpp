// Tail probabilities as natural logarithms, which stay exact far below the smallest double.
#pragma once

namespace epicore {

double log_chi_square_tail(double value, int df);

// A value just under the one at which the tail falls to exp(log_p).
double chi_square_below(double log_p, int df);

}  // namespace epicore
