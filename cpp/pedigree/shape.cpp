#include "pedigree/shape.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "pedigree/butterflies.hpp"
#include "run/buffer.hpp"

namespace epicore {

Shape::Shape(const std::vector<Couple>& parents, const std::vector<Couple>& pairs)
    : members_(parents.size()) {
  std::vector<int> offspring(members_);
  int bits = 0;
  for (int member = 0; member < members_; ++member) {
    if (parents[member][0] == kFounder) {
      founders_.push_back(member);
      continue;
    }
    Child& child = children_.emplace_back(Child{member, parents[member], {}});
    for (int side = 0; side < 2; ++side) {
      const int parent = child.parents[side];
      if (parent < 0 || parent >= member) throw std::invalid_argument("parents must come first");
      child.bits[side] = parents[parent][0] != kFounder || offspring[parent]++ > 0;
      bits += child.bits[side];
    }
  }
  if (bits > kMostBits) throw std::invalid_argument("the family has too many bits");

  vectors_ = std::max<int64_t>(int64_t{1} << bits, kLeastValues);  // spare bits mean nothing
  std::vector<uint32_t> flips(members_);
  uint32_t mask = vectors_;
  for (Child& child : children_) {
    for (int side = 0; side < 2; ++side) {
      if (child.bits[side]) flips[child.parents[side]] |= child.bits[side] = mask >>= 1;
    }
  }
  for (int founder : founders_) {
    if (flips[founder]) founder_flips_.push_back(flips[founder]);
  }
  for (Couple pair : pairs) spectra_.push_back(transform_sharing(pair));
  spectrum_pages_.resize(divide_up(vectors_, kPageValues));
  for (const auto& terms : spectra_) {
    for (const Term& term : terms) spectrum_pages_[term.index / kPageValues] = 1;
  }
  is_sib_pair_ = members_ == 4 && founders_.size() == 2 && parents[2] == parents[3] &&
                 pairs == std::vector<Couple>{{2, 3}};
}

// A pair's sharing depends only on the meioses above it, and few of its coefficients are not zero.
// So one transform of the posterior serves every pair of a large family.
std::vector<Shape::Term> Shape::transform_sharing(Couple pair) const {
  std::vector<bool> is_above(members_);
  is_above.at(pair[0]) = is_above.at(pair[1]) = true;
  std::vector<Child> line;
  uint32_t relevant = 0;
  for (auto child = children_.rbegin(); child != children_.rend(); ++child) {
    if (!is_above[child->member]) continue;
    is_above[child->parents[0]] = is_above[child->parents[1]] = true;
    relevant |= child->bits[0] | child->bits[1];
    line.insert(line.begin(), *child);
  }
  const auto next = [&](uint32_t vector) { return (vector - relevant) & relevant; };

  const int64_t count = int64_t{1} << std::popcount(relevant);
  const int64_t padded = std::max(count, kLeastValues);
  Buffer<double> one(padded), two(padded);
  std::vector<Couple> sources(members_);
  for (int founder : founders_) sources[founder] = {2 * founder, 2 * founder + 1};
  uint32_t vector = 0;
  for (int64_t i = 0; i < padded; ++i, vector = next(vector)) {
    for (const Child& child : line) {
      for (int side = 0; side < 2; ++side) {
        sources[child.member][side] = sources[child.parents[side]][bool(vector & child.bits[side])];
      }
    }
    const auto [a, b] = sources[pair[0]];
    const auto [c, d] = sources[pair[1]];
    const int shared = (a == c) + (a == d) + (b == c) + (b == d);
    one[i] = shared == 1;
    two[i] = shared == 2;
  }
  std::vector<uint8_t> live(divide_up(padded, kPageValues), 1);
  walsh_transform({one.data(), live.data(), padded}, nullptr);
  walsh_transform({two.data(), live.data(), padded}, nullptr);

  std::vector<Term> terms;
  vector = 0;
  for (int64_t i = 0; i < count; ++i, vector = next(vector)) {
    if (one[i] != 0 || two[i] != 0) terms.push_back({vector, one[i] / padded, two[i] / padded});
  }
  return terms;
}

}  // namespace epicore
