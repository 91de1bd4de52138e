#include "statistics/logistic.hpp"

#include <algorithm>
#include <cmath>

namespace epicore {

void LogisticModel::reset(int columns) {
  columns_ = columns;
  predictors_.clear();
  cases_.clear();
  controls_.clear();
  coefficients_.assign(columns, 0);
}

void LogisticModel::add(std::span<const double> predictors, double cases, double controls) {
  predictors_.insert(predictors_.end(), predictors.begin(), predictors.end());
  cases_.push_back(cases);
  controls_.push_back(controls);
}

// Returns -2 log likelihood, and leaves the gradient and the information.
double LogisticModel::evaluate(int columns) {
  gradient_.assign(columns, 0);
  information_.reset(columns);
  double loss = 0;
  for (size_t row = 0; row < cases_.size(); ++row) {
    const double* x = &predictors_[row * columns_];
    double logit = 0;
    for (int i = 0; i < columns; ++i) logit += x[i] * coefficients_[i];
    const double odds = std::exp(-std::abs(logit)), likelier = 1 / (1 + odds);
    const double total = cases_[row] + controls_[row];
    const double against = logit > 0 ? controls_[row] : cases_[row];
    loss += against * std::abs(logit) - total * std::log(likelier);
    const double residual = (total * odds * likelier - against) * (logit > 0 ? 1 : -1);
    const double weight = total * odds * likelier * likelier;
    for (int i = 0; i < columns; ++i) gradient_[i] += residual * x[i];
    information_.add_square(x, weight);
  }
  return 2 * loss;
}

double LogisticModel::fit(int columns) {
  constexpr int kMostSteps = 200, kMostHalvings = 30;
  constexpr double kLeastGain = 1e-10, kLongestStep = 4;
  double loss = evaluate(columns);
  for (int steps = 0;; ++steps) {
    information_.factor();
    step_ = gradient_;
    information_.solve(step_);
    double gain = 0, longest = kLongestStep;
    for (int i = 0; i < columns; ++i) {
      gain += step_[i] * gradient_[i];
      longest = std::max(longest, std::abs(step_[i]));
    }
    if (gain < kLeastGain || steps == kMostSteps) return loss - gain;

    const double before = loss * (1 + 1e-13);  // rounding alone must not reject a step
    double move = kLongestStep / longest;
    for (int halvings = 0; halvings < kMostHalvings; ++halvings) {
      for (int i = 0; i < columns; ++i) coefficients_[i] += move * step_[i];
      loss = evaluate(columns);
      if (loss <= before) break;
      move = -std::abs(move) / 2;
    }
  }
}

}  // namespace epicore
