// Random streams that are the same on every platform, which <random>'s distributions are not.
#pragma once

#include <cstdint>

namespace epicore {

// SplitMix64's output function (Steele, Lea and Flood 2014): a bijection that spreads every bit.
constexpr uint64_t scramble(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

// SplitMix64. Give each unit of work a stream of its own, and its draws do not depend on which
// thread or rank does it.
class Random {
 public:
  Random(uint64_t seed, uint64_t stream) : state_(scramble(scramble(seed + kStep) + stream)) {}

  uint64_t bits() { return scramble(state_ += kStep); }

  // From 0 to count - 1, with a bias of at most count / 2^64.
  int64_t below(int64_t count) { return int64_t(__uint128_t{bits()} * uint64_t(count) >> 64); }

  // In [0, 1).
  double uniform() { return double(bits() >> 11) * 0x1p-53; }

  bool chance(double probability) { return uniform() < probability; }

 private:
  static constexpr uint64_t kStep = 0x9e3779b97f4a7c15;
  uint64_t state_;
};

}  // namespace epicore
