// The yardstick for the exact barcode search: the same bound in a plain depth-first search over
// full-length bit sets. Reads SAMPLES x SNPS digits from standard input, the controls' half first,
// and prints its seconds and the best difference of orders 2 to 9.
#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstdint>
#include <cstdio>

constexpr int kHalf = SAMPLES / 2, kWords = (kHalf + 511) / 512 * 8, kHighest = 9;
struct alignas(64) Group : std::array<uint64_t, kWords> {};
struct Samples {
  Group controls, cases;
};

Samples carriers[3 * SNPS];
int best[kHighest + 1];

int intersect(const Group& a, const Group& b, Group& shared) {
  int64_t count = 0;
  for (int w = 0; w < kWords; ++w) count += std::popcount(shared[w] = a[w] & b[w]);
  return count;
}

void search(const Samples& prefix, int order, int first_snp) {
  Samples matching;
  for (int item = 3 * first_snp; item < 3 * SNPS; ++item) {
    const int controls = intersect(prefix.controls, carriers[item].controls, matching.controls);
    if (controls <= *std::min_element(best + order, std::end(best))) continue;
    const int cases = intersect(prefix.cases, carriers[item].cases, matching.cases);
    best[order] = std::max(best[order], controls - cases);
    if (order < kHighest) search(matching, order + 1, item / 3 + 1);
  }
}

int main() {
  Samples everyone;
  everyone.controls.fill(~uint64_t{0});
  everyone.cases = everyone.controls;
  for (int sample = 0; sample < 2 * kHalf; ++sample) {
    for (int snp = 0; snp < SNPS; ++snp) {
      Samples& row = carriers[3 * snp + std::getchar() - '0'];
      const int place = sample % kHalf;
      (sample < kHalf ? row.controls : row.cases)[place / 64] |= uint64_t{1} << place % 64;
    }
  }
  const auto started = std::chrono::steady_clock::now();
  search(everyone, 1, 0);
  std::printf("%g",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
  for (int order = 2; order <= kHighest; ++order) std::printf(" %d", best[order]);
}
