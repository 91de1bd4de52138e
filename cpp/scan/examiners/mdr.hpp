// MDR's accuracy, in the whole study and in the training sets of a cross-validation.
#pragma once

#include "scan/examiner.hpp"

namespace epicore {

class CaseControlTable;

// Those of the `samples` that are in no cell count as half right, so missing calls earn nothing.
double balanced_accuracy(const CaseControlTable& table, int64_t samples);

// Ranks combinations once for each fold, by their accuracy in the samples of the other folds.
// Each fold is counted once, and a training set's table is the sum of them all less its own.
class CrossValidation : public Examiner {
 public:
  // With one fold, the training set is the whole study.
  CrossValidation(const Planes& planes, std::span<const bool> cases, std::span<const int64_t> fold);

  int rankings() const override { return folds_; }
  void nominate(const PanelTables& tables, std::span<Leaders> leaders) const override;

  // Writes one accuracy for each fold.
  void measure(std::span<const int64_t> snps, double* accuracies) const;

  static constexpr int kMostFolds = 20;

 private:
  // Whole numbers that give the cases and the controls about the same total weight.
  struct Weights {
    int32_t control, of_case;
  };

  Weights weights_within(int64_t total) const;
  double accuracy(std::span<const int32_t> counts, int fold) const;
  template <class Sums>
  void screen(const PanelTables& tables, std::span<Leaders> leaders, Weights weights) const;

  int folds_;
  int64_t controls_ = 0, cases_ = 0;
  Weights short_weights_, long_weights_;
  bool shorts_suffice_;
};

}  // namespace epicore
