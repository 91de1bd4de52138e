#include <cmath>

#include "barcode/heuristics.hpp"
#include "evolve/random.hpp"

namespace epicore::barcode {
namespace {

// Coordinates are in fixed point. A swarm amplifies rounding, so with floats one seed would give
// different answers on processors with and without fused multiply-add.
constexpr int kFractionBits = 16;
constexpr int64_t kOne = 1 << kFractionBits;
constexpr int64_t kFirstInertia = 9 * kOne / 10, kLastInertia = 4 * kOne / 10;
constexpr int64_t kAcceleration = 2;

// The SNPs' coordinates, then their genotypes'. The whole part is the choice.
using Point = std::vector<int64_t>;

struct Particle {
  Point position, velocity, best;
  double best_score = -INFINITY;
};

class Swarm {
 public:
  Swarm(const Groups& groups, int order, int particles, int64_t top, uint64_t seed)
      : groups_(groups),
        order_(order),
        moves_(seed, 2 * order),
        redraws_(seed, 2 * order + 1),
        extents_(2 * order, 3 * kOne),
        particles_(particles),
        barcode_(order),
        taken_(groups.snps()),
        leaders_(top, kAnyScore) {
    std::fill_n(extents_.begin(), order, groups.snps() * kOne);
    for (Particle& particle : particles_) {
      for (int64_t extent : extents_) {
        const uint64_t bits = moves_.bits();
        particle.position.push_back((bits >> kFractionBits) % extent);
        particle.velocity.push_back(bits % kOne);
      }
      evaluate(particle);
    }
  }

  void fly(int64_t inertia) {
    leader_ = std::ranges::max_element(particles_, {}, &Particle::best_score)->best;
    for (Particle& particle : particles_) move(particle, inertia);
    for (Particle& particle : particles_) evaluate(particle);
  }

  std::vector<Scored> best() const { return leaders_.list(); }

 private:
  void move(Particle& particle, int64_t inertia) {
    Random moves = moves_;  // a copy, which the stores below cannot alias
    for (int d = 0, dimensions = 2 * order_; d < dimensions; ++d) {
      const uint64_t bits = moves.bits();
      const int64_t r1 = bits % kOne, r2 = bits / kOne % kOne, x = particle.position[d];
      const int64_t pull = r1 * (particle.best[d] - x) + r2 * (leader_[d] - x);
      const int64_t wanted =
          (inertia * particle.velocity[d] + kAcceleration * pull) >> kFractionBits;
      const int64_t extent = extents_[d], v = std::clamp(wanted, -extent / 2, extent / 2);
      particle.velocity[d] = v;
      particle.position[d] = std::clamp<int64_t>(x + v, 0, extent - 1);
    }
    moves_ = moves;
  }

  void evaluate(Particle& particle) {
    for (int k = 0; k < order_; ++k) {
      int64_t& x = particle.position[k];
      while (taken_[x >> kFractionBits]) x = redraws_.below(extents_[k]);
      taken_[x >> kFractionBits] = true;
      barcode_[k] = 3 * (x >> kFractionBits) + (particle.position[order_ + k] >> kFractionBits);
    }
    for (Item item : barcode_) taken_[item / 3] = false;
    const double score = groups_.score(barcode_);
    leaders_.offer(score, barcode_);
    if (score > particle.best_score || particle.best.empty()) {
      particle.best_score = score;
      particle.best = particle.position;
    }
  }

  const Groups& groups_;
  int order_;
  Random moves_, redraws_;
  Point extents_, leader_;
  std::vector<Particle> particles_;
  Barcode barcode_;
  std::vector<uint8_t> taken_;
  Leaders leaders_;
};

}  // namespace

std::vector<Scored> swarm(const Groups& groups, int order, int particles, int64_t iterations,
                          int64_t top, uint64_t seed) {
  Swarm swarm(groups, order, particles, top, seed);
  for (int64_t t = 0; t < iterations; ++t) {
    const int64_t fallen =
        (kFirstInertia - kLastInertia) * t / std::max<int64_t>(iterations - 1, 1);
    swarm.fly(kFirstInertia - fallen);
  }
  return swarm.best();
}

}  // namespace epicore::barcode
