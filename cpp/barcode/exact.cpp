#include "barcode/exact.hpp"

#include <chrono>
#include <deque>
#include <stdexcept>

#include "barcode/sweep.hpp"
#include "barcode/words.hpp"
#include "run/parallel.hpp"

namespace epicore::barcode {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kUnitsPerWorker = 32;
constexpr int kFewCandidates = 12;
constexpr double kMostSweptWords = 2e8;

// One thread's walk down the tree. Its whole state is the stack, so it can stop after any step.
class alignas(64) Walker {
 public:
  Walker(Board& board, const Branch& root, int stripes)
      : board_(board), root_(root), stripes_(stripes), bars_(board), sweep_(board, bars_) {}

  bool idle() const { return depth_ == 0; }

  // The commonest items go first: they have the best barcodes, and the fewest.
  void start(int64_t unit) {
    stripe_ = unit % stripes_;
    open(root_, root_.candidates.size() - 1 - unit / stripes_);
  }

  void step() {
    Frame& frame = stack_[depth_ - 1];
    if (frame.left == 0) {
      --depth_;
      return;
    }
    const int index = --frame.left;
    if (depth_ > 1 || in_stripe(frame.branch.candidates[index])) open(frame.branch, index);
  }

 private:
  struct Frame {
    Branch branch;
    int left;  // the candidates before this one are yet to be opened
  };

  bool in_stripe(const Candidate& candidate) const {
    return candidate.item / 3 % stripes_ == stripe_;
  }

  // Adds a candidate to the prefix, then sweeps the branch below or stacks it.
  void open(const Branch& parent, int index) {
    bars_.refresh();
    const Candidate& chosen = parent.candidates[index];
    const int later = parent.candidates.size() - 1 - index;
    if (later == 0 || chosen.favoured < bars_.needed(parent.prefix.size() + 2, later - 1)) return;

    Branch& branch = stack_[depth_].branch;
    branch.prefix = parent.prefix;
    branch.prefix.push_back(chosen.item);
    branch.missing = parent.missing + chosen.missing;
    select_candidates(parent, index, branch);
    const int candidates = branch.candidates.size();
    if (candidates < 2 || bars_.needed(branch.prefix.size() + 2, candidates - 2) == kOutOfReach)
      return;
    branch.sort();
    squeeze(parent, chosen, branch);
    if (suits_sweep(branch)) {
      sweep_.run(branch);
    } else {
      stack_[depth_++].left = candidates;
    }
  }

  // Scores the prefix with each later candidate, and keeps those that longer barcodes may need.
  void select_candidates(const Branch& parent, int index, Branch& branch) {
    const auto [favoured_words, other_words] = parent.words;
    const auto later = std::span(parent.candidates).subspan(index + 1);
    const int order = branch.prefix.size() + 1;
    const int to_lead = bars_.needed(order, 0);
    const int to_stay = bars_.needed(order + 1, std::max<int>(later.size() - 2, 0));
    const uint64_t* row = parent.candidates[index].row;
    branch.candidates.clear();
    for (Candidate candidate : later) {
      candidate.favoured = count_shared(row, candidate.row, favoured_words);
      if (candidate.favoured >= to_stay) branch.candidates.push_back(candidate);
      if (candidate.favoured < to_lead || (depth_ == 0 && !in_stripe(candidate))) continue;
      const int other =
          count_shared(row + favoured_words, candidate.row + favoured_words, other_words);
      if (!bars_.admits(order, candidate.favoured, other, branch.missing + candidate.missing))
        continue;
      branch.prefix.push_back(candidate.item);
      board_.offer(branch.prefix);
      branch.prefix.pop_back();
      bars_.refresh();
    }
  }

  // Gives the candidates rows of their own, which hold only the samples that match the prefix.
  void squeeze(const Branch& parent, const Candidate& chosen, Branch& branch) {
    const int start = parent.words[kFavoured];
    for (int group : {kFavoured, kOther}) {
      squeezers_[group].plan(chosen.row + group * start, parent.words[group]);
      branch.words[group] = std::max<int>(1, divide_up(squeezers_[group].kept(), 64));
    }
    const int stride = round_up(branch.words[kFavoured] + branch.words[kOther], kWords);
    branch.rows.reserve(branch.candidates.size() * stride + kWords);
    uint64_t* row = branch.rows.data();
    for (Candidate& candidate : branch.candidates) {
      squeezers_[kFavoured].apply(candidate.row, row);
      squeezers_[kOther].apply(candidate.row + start, row + branch.words[kFavoured]);
      candidate.row = row;
      row += stride;
    }
  }

  // A sweep suits a branch that squeezing again would gain little on. It cannot stop half way, so
  // it must also be short even if nothing is pruned.
  bool suits_sweep(const Branch& branch) const {
    if (depth_ == 0 && stripes_ > 1) return false;
    const int candidates = branch.candidates.size();
    const int levels = std::min<int>(candidates, board_.highest() - branch.prefix.size());
    if (branch.words[kFavoured] > kNarrowWords && candidates > kFewCandidates) return false;
    double words = branch.words[kFavoured] + branch.words[kOther], total = 0;
    for (int added = 1; added <= levels; ++added)
      total += words *= double(candidates - added + 1) / added;
    return total <= kMostSweptWords;
  }

  Board& board_;
  const Branch& root_;
  int stripes_, stripe_ = 0, depth_ = 0;
  Bars bars_;
  Sweep sweep_;
  Squeezer squeezers_[2];
  Frame stack_[kMostOrder];
};

Branch root_of(const Groups& groups) {
  Branch root;
  root.words = {groups.words(kFavoured), groups.words(kOther)};
  for (Item item = 0; item < groups.items(); ++item) {
    const uint64_t* row = groups.row(item);
    const int favoured = count_shared(row, row, root.words[kFavoured]);
    if (favoured) root.candidates.push_back({item, favoured, groups.missing(item, kFavoured), row});
  }
  root.sort();
  return root;
}

}  // namespace

struct ExactSearch::State {
  Board board;
  Branch root;
  int stripes = 1;
  std::deque<Walker> walkers{};
  std::vector<int64_t> assigned{};
  std::atomic<size_t> taken = 0;
};

ExactSearch::ExactSearch(const Groups& groups, int lowest, int highest, int64_t top, double floor,
                         int threads, int workers) {
  if (lowest < 2 || highest < lowest || highest > kMostOrder || top < 1 || threads < 1)
    throw std::invalid_argument("no such search");
  state_.reset(new State{{groups, lowest, highest, top, floor}, root_of(groups)});
  if (highest > 2) {
    const int64_t wanted = divide_up(int64_t{kUnitsPerWorker} * workers, groups.items());
    state_->stripes = std::clamp<int64_t>(wanted, 1, groups.snps());
  }
  for (int thread = 0; thread < threads; ++thread)
    state_->walkers.emplace_back(state_->board, state_->root, state_->stripes);
}

ExactSearch::~ExactSearch() = default;

const Groups& ExactSearch::groups() const { return state_->board.groups(); }

int64_t ExactSearch::units() const { return state_->root.candidates.size() * state_->stripes; }

void ExactSearch::offer(const Barcode& barcode) { state_->board.offer(barcode); }

void ExactSearch::assign(std::span<const int64_t> chosen) {
  if (std::ranges::any_of(chosen, [&](int64_t unit) { return unit < 0 || unit >= units(); }))
    throw std::out_of_range("no such unit");
  state_->assigned.assign(chosen.begin(), chosen.end());
  state_->taken = 0;
}

bool ExactSearch::advance(double seconds) {
  State& state = *state_;
  const auto deadline = Clock::now() + std::chrono::duration<double>(seconds);
  parallel_for(state.walkers.size(), state.walkers.size(), [&](int64_t index, int) {
    Walker& walker = state.walkers[index];
    do {
      if (!walker.idle()) {
        walker.step();
      } else if (const size_t next = state.taken++; next < state.assigned.size()) {
        walker.start(state.assigned[next]);
      } else {
        return;
      }
    } while (Clock::now() < deadline);
  });
  return state.taken >= state.assigned.size() && std::ranges::all_of(state.walkers, &Walker::idle);
}

std::vector<Scored> ExactSearch::best(int order) const { return state_->board.best(order); }

}  // namespace epicore::barcode
