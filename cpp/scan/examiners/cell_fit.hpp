// Weighted least squares on the nine cells of a pair's table, for a slice of the panel at once.
#pragma once

#include "scan/examiners/pair_design.hpp"
#include "scan/panel_tables.hpp"

namespace epicore {

// The columns are the intercept, the main effects and, for dosages, their product.
template <Coding kCoding>
class CellFit {
 public:
  // `sums` are each cell's weight times its outcome.
  [[gnu::always_inline]] CellFit(const PanelTables& tables, int slice, const Grid& weights,
                                 const Grid& sums)
      : tables_(tables), slice_(slice) {
#pragma GCC unroll 9
    for (int cell = 0; cell < 9; ++cell) {
      const int a = cell / 3, b = cell % 3;
#pragma GCC unroll 5
      for (int i = 0; i < kColumns; ++i) {
        if (is_zero(a, b, i)) continue;
        products_[i] += sums[a][b] * x(a, b, i);
#pragma GCC unroll 5
        for (int j = 0; j <= i; ++j) {
          if (!is_zero(a, b, j)) normal_[i][j] += weights[a][b] * x(a, b, i) * x(a, b, j);
        }
      }
    }
    factor();
  }

  // Where it is not, the columns are so alike that single precision cannot part them.
  Ints is_sound() const { return determinant_ >= kLeastDeterminant; }

  // The columns that are not all zero.
  Floats columns() const { return columns_; }

  // The sum of squares that a column adds to those before it.
  Floats squares(int column) const {
    return products_[column] * products_[column] * inverses_[column];
  }

  [[gnu::always_inline]] Grid fitted() const {
    Floats coefficients[kColumns];
#pragma GCC unroll 5
    for (int i = kColumns - 1; i >= 0; --i) {
      coefficients[i] = products_[i] * inverses_[i];
      for (int j = i + 1; j < kColumns; ++j) coefficients[i] -= normal_[j][i] * coefficients[j];
    }
    Grid values{};
#pragma GCC unroll 9
    for (int cell = 0; cell < 9; ++cell) {
      const int a = cell / 3, b = cell % 3;
#pragma GCC unroll 5
      for (int i = 0; i < kColumns; ++i) {
        if (!is_zero(a, b, i)) values[a][b] += coefficients[i] * x(a, b, i);
      }
    }
    return values;
  }

 private:
  static constexpr int kColumns = kCoding == Coding::kDosages ? 4 : 5;
  static constexpr float kLeastDeterminant = 1e-3f;  // of the columns' cosines

  // A SNP's commonest level is the baseline.
  static constexpr bool is_zero(int a, int b, int column) {
    if (column == 0) return false;
    if (kCoding == Coding::kDosages) return (column != 2 && a == 0) || (column != 1 && b == 0);
    return column <= 2 ? a != column : b != column - 2;
  }

  [[gnu::always_inline]] Floats x(int a, int b, int column) const {
    Floats value = Floats{} + 1;
    if (kCoding == Coding::kDosages && column & 1)
      value *= tables_.lead_notes[kDosageNotes + a - 1];
    if (kCoding == Coding::kDosages && column & 2)
      value *= tables_.panel_notes[kDosageNotes + b - 1].slice[slice_];
    return value;
  }

  // As Cholesky's `factor` and `orthogonalise`, in every lane.
  [[gnu::always_inline]] void factor() {
    auto& m = normal_;
#pragma GCC unroll 5
    for (int i = 0; i < kColumns; ++i) {
      for (int j = 0; j < i; ++j) {
        for (int k = 0; k < j; ++k) m[i][j] -= m[i][k] * m[j][k];
      }
      Floats left = m[i][i];
      for (int j = 0; j < i; ++j) {
        left -= m[i][j] * m[i][j] * inverses_[j];
        m[i][j] *= inverses_[j];
        products_[i] -= m[i][j] * products_[j];
      }
      inverses_[i] = left > 1e-5f * m[i][i] ? 1 / left : Floats{};
      const auto used = m[i][i] > 0;
      determinant_ =
          used ? determinant_ * greater(left, Floats{}) * rough_reciprocal(m[i][i]) : determinant_;
      columns_ = used ? columns_ + 1 : columns_;
    }
  }

  const PanelTables& tables_;
  int slice_;
  Floats normal_[kColumns][kColumns] = {}, products_[kColumns] = {}, inverses_[kColumns];
  Floats determinant_ = Floats{} + 1, columns_{};
};

}  // namespace epicore
