// A family's inheritance vectors: one bit for each meiosis, saying which allele was passed on.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace epicore {

inline constexpr int kFounder = -1;  // in place of a parent
inline constexpr int kMostBits = 24;

using Couple = std::array<int, 2>;

// A founder's two alleles have no order, so the first meiosis of each founder takes no bit. A
// crossover in that meiosis flips all of the founder's other bits instead.
class Shape {
 public:
  struct Child {
    int member;
    Couple parents;
    std::array<uint32_t, 2> bits;  // as masks, or 0 for a founder's first meiosis
  };

  // A coefficient in the Walsh transform of "shares one allele" and of "shares two".
  struct Term {
    uint32_t index;
    double one, two;
  };

  // `parents` has every member's, and they come before their children. Nobody may be inbred.
  Shape(const std::vector<Couple>& parents, const std::vector<Couple>& pairs);

  int members() const { return members_; }
  int pairs() const { return spectra_.size(); }
  int64_t vectors() const { return vectors_; }
  bool is_sib_pair() const { return is_sib_pair_; }

  const std::vector<int>& founders() const { return founders_; }
  const std::vector<Child>& children() const { return children_; }  // from the highest bits down
  const std::vector<uint32_t>& founder_flips() const { return founder_flips_; }
  const std::vector<Term>& spectrum(int pair) const { return spectra_[pair]; }
  const uint8_t* spectrum_pages() const { return spectrum_pages_.data(); }  // that hold a term

 private:
  std::vector<Term> transform_sharing(Couple pair) const;

  int members_;
  int64_t vectors_;
  bool is_sib_pair_;
  std::vector<int> founders_;
  std::vector<Child> children_;
  std::vector<uint32_t> founder_flips_;
  std::vector<std::vector<Term>> spectra_;
  std::vector<uint8_t> spectrum_pages_;
};

}  // namespace epicore
