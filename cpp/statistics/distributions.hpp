// Tail probabilities as natural logarithms, which stay exact far below the smallest double.
#pragma once

namespace epicore {

double log_chi_square_tail(double value, int df);

// The value at which that tail is exp(log_p).
double chi_square_at(double log_p, int df);

// A value just under it, for screens.
inline double chi_square_below(double log_p, int df) {
  return chi_square_at(log_p, df) * (1 - 1e-6);
}

double log_f_tail(double value, double df, double residual_df);

}  // namespace epicore
