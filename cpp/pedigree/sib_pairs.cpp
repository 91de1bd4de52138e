// A sib pair has four states: whether the paternal alleles are shared, and whether the maternal.
#include <algorithm>

#include "pedigree/multipoint.hpp"
#include "simd/vector.hpp"

namespace epicore {
namespace {

constexpr int kMembers = 4;  // two parents, then two sibs
constexpr Floats kZero{}, kOne = kZero + 1;

struct States {
  Floats neither = kOne, paternal = kOne, maternal = kOne, both = kOne;

  Floats sum() const { return (neither + paternal) + (maternal + both); }

  States operator*(const States& other) const {
    return {neither * other.neither, paternal * other.paternal, maternal * other.maternal,
            both * other.both};
  }

  // Sharing from a parent changes when just one of the two meioses has a crossover.
  States recombined(double theta) const {
    const float change = 2 * theta * (1 - theta), odds = change / (1 - change);
    const Floats a = neither + odds * paternal, b = paternal + odds * neither;
    const Floats c = maternal + odds * both, d = both + odds * maternal;
    const Floats scale = 1 / sum();
    return {(a + odds * c) * scale, (b + odds * d) * scale, (c + odds * a) * scale,
            (d + odds * b) * scale};
  }
};

struct Genotype {
  Ints allele[2];
};

// The chance that a parent passes on x and then y: from the same chromosome, and from different.
struct Transmission {
  Floats same, different;
};

Transmission transmit(Genotype parent, Ints x, Ints y, Floats x_share, Floats y_share) {
  const auto [g, h] = parent.allele;
  const Ints untyped = g == 0;
  const Floats carries = to_floats(-((x == g) + (x == h)));
  const Floats has_both = to_floats(-(((x == g) & (y == h)) + ((x == h) & (y == g))));
  return {x == y ? (untyped ? x_share : carries) : kZero, untyped ? x_share * y_share : has_both};
}

// Sets the lanes of `impossible` that have a Mendelian error.
States likelihoods(const Genotype (&people)[kMembers], const double* frequencies,
                   Ints& impossible) {
  const Ints has_first = people[2].allele[0] != 0, has_second = people[3].allele[0] != 0;
  Genotype sibs[2];
  Floats shares[2][2];
  for (int i = 0; i < 2; ++i) {
    // A sib who is typed alone stands in for the other, to be checked against the parents.
    sibs[0].allele[i] = has_first ? people[2].allele[i] : people[3].allele[i];
    sibs[1].allele[i] = has_second ? people[3].allele[i] : people[2].allele[i];
    shares[0][i] = shares[1][i] = kOne;
  }
  if (any((people[0].allele[0] == 0) | (people[1].allele[0] == 0))) {
    for (int sib = 0; sib < 2; ++sib) {
      for (int i = 0; i < 2; ++i) {
        for (int e = 0; e < kElements; ++e) shares[sib][i][e] = frequencies[sibs[sib].allele[i][e]];
      }
    }
  }

  States sum{kZero, kZero, kZero, kZero};
#pragma GCC unroll 4
  for (int phases = 0; phases < 4; ++phases) {
    const auto from = [&](int parent) {
      const int i = (phases & 1) ^ parent, j = (phases >> 1) ^ parent;
      return transmit(people[parent], sibs[0].allele[i], sibs[1].allele[j], shares[0][i],
                      shares[1][j]);
    };
    const Transmission father = from(0), mother = from(1);
    sum.neither += father.different * mother.different;
    sum.paternal += father.same * mother.different;
    sum.maternal += father.different * mother.same;
    sum.both += father.same * mother.same;
  }
  const Floats total = sum.sum();
  impossible = (total == 0) & (has_first | has_second);
  const Ints informs = (total > 0) & has_first & has_second;
  const Floats scale = 1 / (informs ? total : kOne);
  for (Floats* state : {&sum.neither, &sum.paternal, &sum.maternal, &sum.both}) {
    *state = informs ? *state * scale : kOne;
  }
  return sum;
}

struct Step {
  States forward, likelihoods;
};

void solve_lanes(const MarkerData& data, Task& task, int64_t first_family, Step* steps) {
  const Route& route = *task.route;
  const int lanes = std::min<int64_t>(kElements, task.families() - first_family);
  const int64_t* members = &task.members[first_family * kMembers];

  States chain;
  for (int64_t stop = 0; stop < route.stops(); ++stop) {
    States here;
    if (const int64_t marker = route.markers[stop]; marker >= 0) {
      const Call* calls = data.calls.at(marker);
      const Call* ahead = data.calls.at(std::min(marker + 4, data.calls.markers - 1));
      int32_t packed[kMembers][kElements] = {};
      for (int lane = 0; lane < lanes; ++lane) {
        __builtin_prefetch(ahead + members[lane * kMembers]);
        for (int member = 0; member < kMembers; ++member) {
          packed[member][lane] = load<uint16_t>(calls + members[lane * kMembers + member]);
        }
      }
      Genotype people[kMembers];
      for (int member = 0; member < kMembers; ++member) {
        const Ints both = load<Ints>(packed[member]);
        people[member] = {{both & 255, both >> 8}};
      }
      Ints impossible;
      here = likelihoods(people, data.frequencies_at(marker), impossible);
      for (int lane = 0; any(impossible) && lane < lanes; ++lane) {
        if (impossible[lane]) task.errors.insert(task.errors.end(), {first_family + lane, marker});
      }
    }
    chain = chain.recombined(route.thetas[stop]) * here;
    steps[stop] = {chain, here};
  }

  chain = {};
  for (int64_t stop = route.stops() - 1; stop >= 0; --stop) {
    if (const int64_t column = route.columns[stop]; column >= 0) {
      const States posterior = steps[stop].forward.recombined(0) * chain;
      const Floats total = posterior.sum();
      const Floats shared[] = {posterior.neither / total,
                               (posterior.paternal + posterior.maternal) / total,
                               posterior.both / total};
      for (int lane = 0; lane < lanes; ++lane) {
        float* cell = task.probabilities + ((first_family + lane) * route.width + column) * 3;
        for (int alleles = 0; alleles < 3; ++alleles) cell[alleles] = shared[alleles][lane];
      }
    }
    chain = (chain * steps[stop].likelihoods).recombined(route.thetas[stop]);
  }
}

}  // namespace

void solve_sib_pairs(const MarkerData& data, Task& task, Buffer<std::byte>& scratch) {
  scratch.reserve(task.route->stops() * sizeof(Step));
  for (int64_t family = 0; family < task.families(); family += kElements) {
    solve_lanes(data, task, family, reinterpret_cast<Step*>(scratch.data()));
  }
}

}  // namespace epicore
