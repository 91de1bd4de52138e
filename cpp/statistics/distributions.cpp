#include "statistics/distributions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace epicore {
namespace {

// log(erfc(z) exp(z^2)), by the asymptotic series where erfc would underflow.
double log_scaled_erfc(double z) {
  if (z < 25) return std::log(std::erfc(z)) + z * z;
  const double u = 1 / (2 * z * z);
  return std::log((1 - u * (1 - 3 * u * (1 - 5 * u * (1 - 7 * u)))) * std::numbers::inv_sqrtpi / z);
}

}  // namespace

// With whole degrees of freedom the tail is exp(-x) times a finite series in x = value / 2.
double log_chi_square_tail(double value, int df) {
  if (!(value > 0) || df < 1) return 0;
  const double x = value / 2;
  const bool odd = df % 2;
  double sum = odd ? std::exp(log_scaled_erfc(std::sqrt(x))) : 0;
  double term = odd ? 2 * std::sqrt(x) * std::numbers::inv_sqrtpi : 1;
  double log_scale = 0;
  for (double power = odd ? 0.5 : 0; power + 1 <= df / 2.0; ++power) {
    sum += term;
    term *= x / (power + 1);
    if (sum > 1e200) {
      log_scale += std::log(sum);
      term /= sum;
      sum = 1;
    }
  }
  return std::min(0.0, std::log(sum) + log_scale - x);
}

double chi_square_below(double log_p, int df) {
  if (!(log_p < 0)) return 0;
  double low = 0, high = 4 * (df - log_p);
  for (int halving = 0; halving < 16; ++halving) {
    const double middle = (low + high) / 2;
    (log_chi_square_tail(middle, df) > log_p ? low : high) = middle;
  }
  return low;
}

}  // namespace epicore
