#include "genotype/disequilibrium.hpp"

#include <algorithm>
#include <bit>

#include "run/parallel.hpp"

namespace epicore {
namespace {

// Samples x r2 is chi-square with one degree of freedom for unrelated SNPs.
constexpr double kBeyondChance = 20;

// For each SNP among the hits, those that it stands in for, itself included, ascending.
std::vector<std::vector<int32_t>> find_stand_ins(const Planes& planes,
                                                 std::span<const int64_t> hits, Proximity proximity,
                                                 int threads) {
  std::vector<char> hit(planes.snps());
  for (int64_t snp : hits) hit[snp] = true;
  std::vector<std::vector<int32_t>> later(planes.snps()), all(planes.snps());
  parallel_for(planes.snps(), threads, [&](int64_t a, int) {
    const int64_t end = hit[a] ? std::min(planes.snps(), a + proximity.window + 1) : 0;
    for (int64_t b = a + 1; b < end; ++b) {
      if (!hit[b] || proximity.chromosomes[a] != proximity.chromosomes[b]) continue;
      const auto [r2, samples] = correlate(planes, a, b);
      if (r2 >= proximity.r2 && r2 * samples >= kBeyondChance) later[a].push_back(b);
    }
  });
  for (int64_t a = 0; a < planes.snps(); ++a) {
    if (hit[a]) all[a].push_back(a);
    for (int32_t b : later[a]) {
      all[a].push_back(b);
      all[b].push_back(a);
    }
  }
  return all;
}

}  // namespace

Correlation correlate(const Planes& planes, int64_t a, int64_t b) {
  const int levels = planes.count(a, kMissing) || planes.count(b, kMissing) ? 4 : 3;
  int32_t cells[4][4] = {};
  const auto count = [&]<int Levels>() {
    for (int64_t w = 0; w * 64 < planes.samples(); ++w) {
      for (int i = 1; i < Levels; ++i) {
        for (int j = 1; j < Levels; ++j)
          cells[i][j] += std::popcount(planes.carriers(a, i, w) & planes.carriers(b, j, w));
      }
    }
  };
  levels == 4 ? count.operator()<4>() : count.operator()<3>();
  for (int i = 1; i < 4; ++i)
    cells[i][0] = planes.count(a, i) - cells[i][1] - cells[i][2] - cells[i][3];
  for (int j = 0; j < 4; ++j)
    cells[0][j] = planes.count(b, j) - cells[1][j] - cells[2][j] - cells[3][j];

  CopyTable table;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) table[planes.dosage(a, i)][planes.dosage(b, j)] = cells[i][j];
  }
  return correlation_of(table);
}

Clumps clump(const Planes& planes, std::span<const int64_t> hits, int order, Proximity proximity,
             int64_t most, int threads) {
  planes.check(hits);
  const auto stand_ins = find_stand_ins(planes, hits, proximity, threads);
  const auto snps_of = [&](int64_t row) { return hits.subspan(row * order, order); };
  const auto stands_in = [&](int64_t a, int64_t b) {
    return std::ranges::binary_search(stand_ins[a], b);
  };
  std::vector<int64_t> arranged;
  const auto matches = [&](std::span<const int64_t> own, std::span<const int64_t> kept) {
    arranged.assign(kept.begin(), kept.end());
    std::ranges::sort(arranged);
    do {
      if (std::ranges::equal(own, arranged, stands_in)) return true;
    } while (std::ranges::next_permutation(arranged).found);
    return false;
  };

  Clumps clumps;
  std::vector<std::vector<int32_t>> clumps_with(planes.snps());
  for (int64_t row = 0; row * order < std::ssize(hits) && std::ssize(clumps.rows) < most; ++row) {
    const auto own = snps_of(row);
    const auto alone = [&](int64_t snp) { return stand_ins[snp].size() == 1; };
    int64_t best = clumps.rows.size();
    if (!std::ranges::all_of(own, alone)) {
      // Any one SNP leads to every match, so take the one that is in the fewest rows.
      const int64_t key =
          std::ranges::min(own, {}, [&](int64_t snp) { return clumps_with[snp].size(); });
      for (int32_t other : stand_ins[key]) {
        for (int32_t kept : clumps_with[other]) {
          if (kept >= best) break;
          if (matches(own, snps_of(clumps.rows[kept]))) best = kept;
        }
      }
    }
    if (best < std::ssize(clumps.rows)) {
      ++clumps.proxies[best];
      continue;
    }
    for (int64_t snp : own) clumps_with[snp].push_back(best);
    clumps.rows.push_back(row);
    clumps.proxies.push_back(0);
  }
  return clumps;
}

}  // namespace epicore
