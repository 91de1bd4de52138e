#include "barcode/sweep.hpp"

#include "barcode/words.hpp"

namespace epicore::barcode {
namespace {

constexpr int kWordsPerLevel = 8192;
constexpr int kAnyWidth = 0;

// Calls `visit` with the width as a constant where it is small, so that its loops unroll.
template <int Width = 8>
void with_width(int words, auto visit) {
  if constexpr (Width == kAnyWidth) {
    visit(std::integral_constant<int, kAnyWidth>{});
  } else if (words == Width) {
    visit(std::integral_constant<int, Width>{});
  } else {
    with_width<Width - 1>(words, visit);
  }
}

// Writes the samples that two rows share, and counts them.
template <int Width>
[[gnu::always_inline]] inline int intersect(const uint64_t* __restrict a,
                                            const uint64_t* __restrict b,
                                            uint64_t* __restrict shared, int words) {
  if constexpr (Width == kAnyWidth) {
    for (int w = 0; w < words; w += kWords)
      store(shared + w, load<Words>(a + w) & load<Words>(b + w));
    return count_shared(a, b, words);
  }
  int count = 0;
  for (int w = 0; w < Width; ++w) count += std::popcount(shared[w] = a[w] & b[w]);
  return count;
}

}  // namespace

void Sweep::run(const Branch& branch) {
  branch_ = &branch;
  const auto [favoured_words, other_words] = branch.words;
  const int candidates = branch.candidates.size();
  capacity_ = divide_up(kWordsPerLevel, favoured_words + other_words);
  const int depth = std::min<int>(candidates, board_.highest() - branch.prefix.size());
  for (int added = 1; added <= depth; ++added) {
    Level& level = levels_[added];
    level.size = 0;
    level.nodes.reserve(kWordsPerLevel);
    level.trails.reserve(kWordsPerLevel);
    level.favoured.reserve(kWordsPerLevel + favoured_words + kWords);
    level.other.reserve(kWordsPerLevel + other_words + kWords);
  }
  Level& first = levels_[1];
  for (int c = 0; c < candidates; ++c) {
    const Candidate& candidate = branch.candidates[c];
    std::copy_n(candidate.row, favoured_words, &first.favoured[first.size * favoured_words]);
    std::copy_n(candidate.row + favoured_words, other_words,
                &first.other[first.size * other_words]);
    first.trails[first.size] = {c, branch.missing + candidate.missing};
    if (++first.size < capacity_ && c + 1 < candidates) continue;
    with_width(favoured_words, [&](auto width) { extend<width>(1); });
    first.size = 0;
  }
}

// Tries each candidate on the barcodes of a level that end before it.
template <int Width>
void Sweep::extend(int added) {
  const int words = Width ? Width : branch_->words[kFavoured];
  const int order = branch_->prefix.size() + added + 1, candidates = branch_->candidates.size();
  const Level& level = levels_[added];
  Level& next = levels_[added + 1];
  int parents = 0;
  for (int c = level.trails[0].candidate + 1; c < candidates; ++c) {
    const int needed = bars_.needed(order, candidates - 1 - c);
    if (needed == kOutOfReach) break;
    while (parents < level.size && level.trails[parents].candidate < c) ++parents;
    const uint64_t* row = branch_->candidates[c].row;
    if (next.size + parents > capacity_) finish<Width>(added + 1);

    const uint64_t* from = level.favoured.data();
    uint64_t* to = next.favoured.data();
    Node* nodes = next.nodes.data();
    Trail* trails = next.trails.data();
    int64_t size = next.size;
    for (int parent = 0; parent < parents; ++parent, from += words) {
      const int favoured = intersect<Width>(from, row, to + size * words, words);
      nodes[size] = {parent, favoured};
      trails[size].candidate = c;
      size += favoured >= needed;
    }
    next.size = size;
  }
  finish<Width>(added + 1);
}

// Scores and extends the barcodes of a level, and empties it.
template <int Width>
void Sweep::finish(int added) {
  if (levels_[added].size == 0) return;
  with_width(branch_->words[kOther], [&](auto width) { score<width>(added); });
  if (std::ssize(branch_->prefix) + added < board_.highest()) extend<Width>(added);
  levels_[added].size = 0;
}

// Only the survivors have their matches in the other group counted.
template <int Width>
void Sweep::score(int added) {
  const int words = Width ? Width : branch_->words[kOther], start = branch_->words[kFavoured];
  const int order = branch_->prefix.size() + added;
  const Level &above = levels_[added - 1], &level = levels_[added];
  const Candidate* candidates = branch_->candidates.data();
  for (int index = 0; index < level.size; ++index) {
    const auto [parent, favoured] = level.nodes[index];
    const Candidate& candidate = candidates[level.trails[index].candidate];
    const int other = intersect<Width>(&above.other[parent * words], candidate.row + start,
                                       &level.other[index * words], words);
    const int missing = level.trails[index].missing =
        above.trails[parent].missing + candidate.missing;
    if (bars_.admits(order, favoured, other, missing)) [[unlikely]]
      offer(added, index);
  }
}

void Sweep::offer(int added, int index) {
  barcode_ = branch_->prefix;
  for (; added > 0; --added) {
    barcode_.push_back(branch_->candidates[levels_[added].trails[index].candidate].item);
    if (added > 1) index = levels_[added].nodes[index].parent;
  }
  board_.offer(barcode_);
  bars_.refresh();
}

}  // namespace epicore::barcode
