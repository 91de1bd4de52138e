// Passes over one number for each inheritance vector.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace epicore {

inline constexpr int64_t kLeastValues = 8, kPageValues = 512;

// An informative marker rules out nearly every inheritance vector of a large family. So only the
// pages that are marked `live` are ever written or read, and the others stand for zeros.
struct Paged {
  double* values = nullptr;
  uint8_t* live = nullptr;
  int64_t count = 0;  // a power of two, from kLeastValues

  int64_t pages() const { return std::max<int64_t>(1, count / kPageValues); }
  int64_t page_values() const { return std::min(count, kPageValues); }

  // Makes the `needed` pages the live ones, or all pages if that is null.
  void fill(double value, const uint8_t* needed) const {
    for (int64_t page = 0; page < pages(); ++page) {
      live[page] = !needed || needed[page];
      if (live[page]) std::fill_n(values + page * kPageValues, page_values(), value);
    }
  }
};

// These compute only the `needed` pages, which become the live ones. Null asks for them all.
void walsh_transform(Paged data, const uint8_t* needed);

// Flips each bit, and each of the `masks`, with chance `theta`. The result is not normalised, and
// may replace `before`.
void recombine(Paged after, Paged before, const uint8_t* needed, std::span<const uint32_t> masks,
               double theta);

// Multiplies the live pages by `scale` and by `factors`, unless null, and returns their sum.
double multiply(Paged data, const double* factors, double scale);

}  // namespace epicore
