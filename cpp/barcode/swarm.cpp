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

// One coordinate of every particle, so that they move as vectors. Its whole part is the choice.
struct Dimension {
  int64_t extent;
  std::vector<int64_t> position{}, velocity{}, best{};
};

class Swarm {
 public:
  Swarm(const Groups& groups, int order, int particles, int64_t top, uint64_t seed)
      : groups_(groups),
        moves_(seed, 2 * order),
        redraws_(seed, 2 * order + 1),
        snps_(order, {groups.snps() * kOne}),
        genotypes_(order, {3 * kOne}),
        best_scores_(particles, -INFINITY),
        barcodes_(int64_t{particles} * order, -1),
        changed_(particles),
        taken_(groups.snps()),
        leaders_(top, kAnyScore) {
    for (Dimension& snp : snps_) scatter(snp);
    for (Dimension& genotype : genotypes_) scatter(genotype);
    evaluate(true);
  }

  void fly(int64_t inertia) {
    const int leader = std::ranges::max_element(best_scores_) - best_scores_.begin();
    for (Dimension& snp : snps_) move(snp, leader, inertia);
    for (Dimension& genotype : genotypes_) move(genotype, leader, inertia);
    evaluate(false);
  }

  std::vector<Scored> best() const { return leaders_.list(); }

 private:
  void scatter(Dimension& dimension) {
    for (size_t particle = 0; particle < best_scores_.size(); ++particle) {
      const uint64_t bits = moves_.bits();
      dimension.position.push_back((bits >> kFractionBits) % dimension.extent);
      dimension.velocity.push_back(bits % kOne);
    }
    dimension.best = dimension.position;
  }

  void move(Dimension& dimension, int leader, int64_t inertia) {
    int64_t* __restrict x = dimension.position.data();
    int64_t* __restrict v = dimension.velocity.data();
    const int64_t *best = dimension.best.data(), goal = best[leader], extent = dimension.extent;
    const int64_t limit = extent / 2;
    Random moves = moves_;  // a copy, which the stores below cannot alias
    for (int p = 0, particles = best_scores_.size(); p < particles; ++p) {
      const uint64_t bits = moves.bits();
      const int64_t r1 = bits % kOne, r2 = bits / kOne % kOne;
      const int64_t pull = r1 * (best[p] - x[p]) + r2 * (goal - x[p]);
      const int64_t wanted = (inertia * v[p] + kAcceleration * pull) >> kFractionBits;
      v[p] = std::min(std::max(wanted, -limit), limit);
      x[p] = std::min(std::max(x[p] + v[p], int64_t{0}), extent - 1);
    }
    moves_ = moves;
  }

  // Draws a particle's repeated SNPs again, writes its items, and says whether they are new.
  bool decode(int particle, std::span<Item> barcode) {
    bool changed = false;
    for (size_t k = 0; k < barcode.size(); ++k) {
      int64_t& x = snps_[k].position[particle];
      while (taken_[x >> kFractionBits]) x = redraws_.below(snps_[k].extent);
      taken_[x >> kFractionBits] = true;
      const Item item =
          3 * (x >> kFractionBits) + (genotypes_[k].position[particle] >> kFractionBits);
      changed |= std::exchange(barcode[k], item) != item;
    }
    for (Item item : barcode) taken_[item / 3] = false;
    return changed;
  }

  void evaluate(bool first) {
    const int particles = best_scores_.size(), order = snps_.size();
    const auto barcode = [&](int p) { return std::span(barcodes_).subspan(p * order, order); };
    int* end = changed_.data();
    for (int p = 0; p < particles; ++p) {
      *end = p;
      end += decode(p, barcode(p));
    }
    for (const int p : std::span(changed_.data(), end)) {
      const double score = groups_.score(barcode(p), std::min(best_scores_[p], leaders_.floor()));
      leaders_.offer(score, barcode(p));
      if (score <= best_scores_[p] && !first) continue;
      best_scores_[p] = score;
      for (Dimension& snp : snps_) snp.best[p] = snp.position[p];
      for (Dimension& genotype : genotypes_) genotype.best[p] = genotype.position[p];
    }
  }

  const Groups& groups_;
  Random moves_, redraws_;
  std::vector<Dimension> snps_, genotypes_;
  std::vector<double> best_scores_;
  std::vector<Item> barcodes_;
  std::vector<int> changed_, taken_;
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
