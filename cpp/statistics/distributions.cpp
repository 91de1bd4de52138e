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

// The continued fraction of the incomplete beta function, from its convergents.
double beta_fraction(double a, double b, double x) {
  double value = 1, earlier_top = 0, earlier_bottom = 1;  // scaled to a present bottom of 1
  for (int i = 1; i < 100'000; ++i) {
    const double m = i / 2;
    const double term =
        x * (i % 2 ? -(a + m) * (a + b + m) : m * (b - m)) / ((a + i - 1) * (a + i));
    const double bottom = 1 + term * earlier_bottom, next = (value + term * earlier_top) / bottom;
    earlier_top = value / bottom;
    earlier_bottom = 1 / bottom;
    const bool settled = i % 2 && std::abs(next - value) < 1e-13 * std::abs(next);
    value = next;
    if (settled) break;
  }
  return value;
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

// Newton's method on the logarithm of the tail, which is nearly straight.
double chi_square_at(double log_p, int df) {
  if (!(log_p < 0) || df < 1) return 0;
  const double half = df / 2.0, log_gamma = std::lgamma(half);
  double value = df - 2 * log_p;
  for (int steps = 0; steps < 100; ++steps) {
    const double log_tail = log_chi_square_tail(value, df);
    const double log_density =
        (half - 1) * std::log(value / 2) - value / 2 - log_gamma - std::numbers::ln2;
    const double step = (log_tail - log_p) * std::exp(log_tail - log_density);
    value = std::max(value + step, value / 10);
    if (std::abs(step) < 1e-9 * value) break;
  }
  return value;
}

double log_f_tail(double value, double df, double residual_df) {
  if (!(value > 0)) return 0;
  const double a = residual_df / 2, b = df / 2, ratio = value * df / residual_df;
  const double x = 1 / (1 + ratio);
  const double log_front = std::lgamma(a + b) - std::lgamma(a) - std::lgamma(b) +
                           b * std::log(ratio) - (a + b) * std::log1p(ratio);
  if (x < (a + 1) / (a + b + 2)) return log_front + std::log(beta_fraction(a, b, x) / a);
  return std::log1p(-std::exp(log_front) * beta_fraction(b, a, ratio * x) / b);
}

}  // namespace epicore
