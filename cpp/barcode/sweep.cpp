#include "barcode/sweep.hpp"

#include "barcode/words.hpp"

namespace epicore::barcode {

constexpr int kWordsPerLevel = 8192;

void Sweep::run(const Branch& branch) {
  branch_ = &branch;
  stride_ = round_up(branch.words[kFavoured] + branch.words[kOther], kWords);
  capacity_ = divide_up(kWordsPerLevel, stride_);
  const int candidates = branch.candidates.size();
  const int depth = std::min<int>(candidates, board_.highest() - branch.prefix.size());
  for (int added = 1; added <= depth; ++added) {
    levels_[added].nodes.reserve(capacity_);
    levels_[added].rows.reserve(capacity_ * stride_);
  }
  hopeful_.reserve(capacity_);
  Level& first = levels_[1];
  for (int c = 0; c < candidates; ++c) {
    const Candidate& candidate = branch.candidates[c];
    std::copy_n(candidate.row, stride_, &first.rows[first.size * stride_]);
    first.nodes[first.size] = {0, c, candidate.favoured, branch.missing + candidate.missing};
    if (++first.size < capacity_ && c + 1 < candidates) continue;
    with_constant<kNarrowWords>(branch.words[kFavoured], [&](auto width) { extend<width>(1); });
    first.size = 0;
  }
}

// Tries each candidate on the barcodes of a level that end before it.
template <int Width>
void Sweep::extend(int added) {
  const int words = Width ? Width : branch_->words[kFavoured];
  const int order = branch_->prefix.size() + added + 1, candidates = branch_->candidates.size();
  const int64_t stride = stride_;
  const Level& level = levels_[added];
  Level& next = levels_[added + 1];
  int parents = 0;
  for (int c = level.nodes[0].candidate + 1; c < candidates; ++c) {
    const int needed = bars_.needed(order, candidates - 1 - c);
    if (needed == kOutOfReach) break;
    while (parents < level.size && level.nodes[parents].candidate < c) ++parents;
    if (next.size + parents > capacity_) finish<Width>(added + 1);

    const uint64_t *row = branch_->candidates[c].row, *from = level.rows.data();
    Node* node = &next.nodes[next.size];
    for (int parent = 0; parent < parents; ++parent, from += stride) {
      const int favoured = count_shared(from, row, words);
      node->parent = parent;
      node->candidate = c;
      node->favoured = favoured;
      node += favoured >= needed;
    }
    next.size = node - next.nodes.data();
  }
  finish<Width>(added + 1);
}

// Scores and extends the barcodes of a level, and empties it.
template <int Width>
void Sweep::finish(int added) {
  if (levels_[added].size == 0) return;
  with_constant<kNarrowWords>(branch_->words[kOther], [&](auto width) { score<width>(added); });
  if (std::ssize(branch_->prefix) + added < board_.highest()) extend<Width>(added);
  levels_[added].size = 0;
}

// Only the survivors get rows, and only those that could lead have their other matches counted.
template <int Width>
void Sweep::score(int added) {
  const int words = Width ? Width : branch_->words[kOther], start = branch_->words[kFavoured];
  const int order = branch_->prefix.size() + added;
  const int64_t stride = stride_;
  const Level &above = levels_[added - 1], &level = levels_[added];
  const Candidate* candidates = branch_->candidates.data();
  const Node* parents = above.nodes.data();
  const uint64_t* parent_rows = above.rows.data();
  Node* nodes = level.nodes.data();
  uint64_t* row = level.rows.data();
  int* hopeful = hopeful_.data();
  const int needed = bars_.needed(order, 0);
  for (int index = 0, size = level.size; index < size; ++index, row += stride) {
    Node& node = nodes[index];
    const Candidate& candidate = candidates[node.candidate];
    const uint64_t *a = parent_rows + node.parent * stride, *b = candidate.row;
    for (int w = 0; w < stride; w += kWords)
      store(row + w, load<Words>(a + w) & load<Words>(b + w));
    node.missing = parents[node.parent].missing + candidate.missing;
    *hopeful = index;
    hopeful += node.favoured >= needed;
  }
  for (const int index : std::span(hopeful_.data(), hopeful)) {
    const uint64_t* others = &level.rows[index * stride + start];
    const Node& node = nodes[index];
    if (bars_.admits(order, node.favoured, count_shared(others, others, words), node.missing))
      offer(added, index);
  }
}

void Sweep::offer(int added, int index) {
  barcode_ = branch_->prefix;
  for (; added > 0; --added) {
    const Node& node = levels_[added].nodes[index];
    barcode_.push_back(branch_->candidates[node.candidate].item);
    index = node.parent;
  }
  board_.offer(barcode_);
  bars_.refresh();
}

}  // namespace epicore::barcode
