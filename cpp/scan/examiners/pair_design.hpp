// The regression of an outcome on two SNPs: intercept, covariates, main effects, interaction.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "scan/examiners/statistics.hpp"

namespace epicore {

class PairDesign {
 public:
  // A cell is 3 times the second SNP's level plus the first's, as in Groups::count.
  PairDesign(const Planes& planes, std::span<const int64_t> snps, Coding coding, int covariates)
      : planes_(planes), snps_(snps), coding_(coding), first_main_(1 + covariates) {
    if (snps.size() != 2) throw std::invalid_argument("this is a test of pairs");
  }

  int first_interaction() const { return first_main_ + (coding_ == Coding::kDosages ? 2 : 4); }
  int columns() const { return first_interaction() + (coding_ == Coding::kDosages ? 1 : 4); }

  // Valid until this thread's next call.
  std::span<const double> row(int cell, const double* covariates = nullptr) const {
    thread_local std::vector<double> values;
    values.resize(columns());
    values[0] = 1;
    if (covariates) std::copy_n(covariates, first_main_ - 1, &values[1]);
    const int a = cell % 3, b = cell / 3;
    double* x = &values[first_main_];
    if (coding_ == Coding::kDosages) {
      x[0] = centred_dosage(planes_, snps_[0], a);
      x[1] = centred_dosage(planes_, snps_[1], b);
      x[2] = x[0] * x[1];
    } else {
      for (int i : {0, 1}) {
        x[i] = a == i + 1;
        x[2 + i] = b == i + 1;
      }
      for (int i = 0; i < 4; ++i) x[4 + i] = x[i / 2] * x[2 + i % 2];
    }
    return values;
  }

  // Calls visit(sample, cell) for those that have both calls.
  void for_each_sample(auto visit) const {
    for (int64_t sample = 0; sample < planes_.samples(); ++sample) {
      const int a = planes_.level(snps_[0], sample), b = planes_.level(snps_[1], sample);
      if (a != kMissing && b != kMissing) visit(sample, 3 * b + a);
    }
  }

  // Centring changes no test of the product, and keeps the columns of rare alleles apart.
  static int centred_dosage(const Planes& planes, int64_t snp, int level) {
    return planes.dosage(snp, level) - planes.dosage(snp, 0);
  }

 private:
  const Planes& planes_;
  std::span<const int64_t> snps_;
  Coding coding_;
  int first_main_;
};

// A regression's last two notes are the centred dosages of levels 1 and 2.
inline constexpr int kDosageNotes = 3;

inline void note_dosages(const Planes& planes, int64_t snp, Notes& notes) {
  for (int level : {1, 2})
    notes[kDosageNotes + level - 1] = PairDesign::centred_dosage(planes, snp, level);
}

// A SNP's main effect on its own, at each level: the levels' values themselves, or for dosages the
// weighted straight line through them.
inline std::array<double, 3> main_effect(const Planes& planes, int64_t snp, Coding coding,
                                         std::array<double, 3> values,
                                         std::array<double, 3> weights) {
  if (coding == Coding::kGenotypes) return values;
  double total = 1e-9, x = 0, y = 0, xx = 0, xy = 0;
  for (int level = 0; level < 3; ++level) {
    const double dosage = PairDesign::centred_dosage(planes, snp, level), weight = weights[level];
    total += weight;
    x += weight * dosage;
    y += weight * values[level];
    xx += weight * dosage * dosage;
    xy += weight * dosage * values[level];
  }
  const double slope = (xy - x * y / total) / (xx - x * x / total + 1e-9);
  for (int level = 0; level < 3; ++level) {
    values[level] =
        y / total + slope * (PairDesign::centred_dosage(planes, snp, level) - x / total);
  }
  return values;
}

}  // namespace epicore
