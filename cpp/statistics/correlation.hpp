// The correlation of two markers' allele counts.
#pragma once

#include <array>
#include <cstdint>

namespace epicore {

// Samples by their copies of an allele at each marker.
using CopyTable = std::array<std::array<int64_t, 3>, 3>;

struct Correlation {
  double r2;  // 0 if either does not vary
  int32_t samples;
};

inline Correlation correlation_of(const CopyTable& table) {
  int64_t n = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
  for (int a = 0; a < 3; ++a) {
    for (int b = 0; b < 3; ++b) {
      const int64_t samples = table[a][b];
      n += samples, x += samples * a, y += samples * b;
      xx += samples * a * a, yy += samples * b * b, xy += samples * a * b;
    }
  }
  const double covariance = n * xy - x * y, variances = double(n * xx - x * x) * (n * yy - y * y);
  return {variances > 0 ? covariance * covariance / variances : 0, int32_t(n)};
}

}  // namespace epicore
