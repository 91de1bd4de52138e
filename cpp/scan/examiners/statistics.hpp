// The statistics that a scan can rank by.
#pragma once

#include <vector>

#include "scan/examiner.hpp"

namespace epicore {

enum class Coding {
  kGenotypes,  // a parameter for each genotype: up to four degrees of freedom of interaction
  kDosages,    // allele counts and their product: one
};

// A statistic with covariates can measure, but not scan.
struct Covariates {
  std::vector<double> values;  // samples x columns
  int columns = 0;

  const double* of(int64_t sample) const { return &values[sample * columns]; }
};

std::unique_ptr<Statistic> make_logistic_test(const Planes& planes, std::span<const bool> cases,
                                              Coding coding, Covariates covariates);
std::unique_ptr<Statistic> make_linear_test(const Planes& planes, std::span<const double> trait,
                                            Coding coding, Covariates covariates);
std::unique_ptr<Statistic> make_qmdr(const Planes& planes, std::span<const double> trait);

std::unique_ptr<Statistic> make_info(const Planes& planes, std::span<const bool> cases);
std::unique_ptr<Statistic> make_mdr(const Planes& planes, std::span<const bool> cases);

}  // namespace epicore
