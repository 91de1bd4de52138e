#include "pedigree/likelihood.hpp"

#include <algorithm>

namespace epicore {

MarkerLikelihood::MarkerLikelihood(const Shape& shape)
    : shape_(shape),
      calls_(shape.members()),
      has_typed_below_(shape.members()),
      sources_(shape.members()),
      nodes_(2 * shape.founders().size()) {
  int node = 0;
  for (int founder : shape.founders()) sources_[founder] = {node, node + 1}, node += 2;
}

MarkerLikelihood::Outcome MarkerLikelihood::compute(const Call* calls, const int64_t* members,
                                                    const double* frequencies, Paged likelihoods) {
  for (int member = 0; member < shape_.members(); ++member) {
    calls_[member] = calls[members[member]];
    has_typed_below_[member] = false;
  }
  last_depth_ = 0;
  for (size_t depth = shape_.children().size(); depth > 0; --depth) {
    const Shape::Child& child = shape_.children()[depth - 1];
    if (!calls_[child.member] && !has_typed_below_[child.member]) continue;
    has_typed_below_[child.parents[0]] = has_typed_below_[child.parents[1]] = true;
    last_depth_ = std::max(last_depth_, depth);
  }
  if (last_depth_ == 0) return Outcome::kNoCalls;

  frequencies_ = frequencies;
  std::ranges::fill(nodes_, FounderAllele{});
  for (int founder : shape_.founders()) {
    const Call call = calls_[founder];
    if (!call) continue;
    const auto [u, v] = sources_[founder];
    nodes_[u] = {-1, 0, {call.first, call.second}, {1, double(call.first != call.second)}};
    nodes_[v] = {int16_t(u), 0, {call.second, call.first}};
  }
  possible_ = false;
  likelihoods_ = likelihoods;
  descend(0, 1, 0, shape_.vectors());
  return possible_ ? Outcome::kWritten : Outcome::kMendelianError;
}

void MarkerLikelihood::descend(size_t depth, double likelihood, int64_t start, int64_t count) {
  const Shape::Child& child = shape_.children()[depth];
  const Call call = calls_[child.member];
  const int paternal = child.bits[0] ? 2 : 1, maternal = child.bits[1] ? 2 : 1;
  count >>= paternal + maternal - 2;

  // Branches with one key have the same likelihoods below them.
  constexpr int kWithoutEffect = -1, kImpossible = -2;
  int keys[4], branch = 0;
  for (int i = 0; i < paternal; ++i) {
    for (int j = 0; j < maternal; ++j, ++branch) {
      const int64_t part = start + branch * count;
      const int u = sources_[child.parents[0]][i], v = sources_[child.parents[1]][j];
      const bool is_last = depth + 1 == last_depth_;
      int key = is_last ? 0 : identity(u) << 16 | identity(v);
      Undo undo;
      const double factor = call ? tie(u, v, call, undo) : 1;
      if (factor == 0 || is_last) {
        key = kImpossible;
        possible_ |= factor > 0;
        fill(part, count, likelihood * factor);
      } else {
        if (undo.nodes[0] < 0 && !has_typed_below_[child.member]) key = kWithoutEffect;
        if (const int twin = std::find(keys, keys + branch, key) - keys; twin < branch) {
          copy(start + twin * count, part, count);
        } else {
          sources_[child.member] = {u, v};
          descend(depth + 1, likelihood * factor, part, count);
        }
      }
      keys[branch] = key;
      for (int k = 0; k < 2 && undo.nodes[k] >= 0; ++k) nodes_[undo.nodes[k]] = undo.before[k];
    }
  }
}

inline void MarkerLikelihood::fill(int64_t start, int64_t count, double likelihood) {
  uint8_t* live = likelihoods_.live + start / kPageValues;
  if (count < kPageValues) {
    *live = 1;
  } else {
    std::fill_n(live, count / kPageValues, likelihood > 0);
  }
  if (*live) std::fill_n(likelihoods_.values + start, count, likelihood);
}

inline void MarkerLikelihood::copy(int64_t from, int64_t to, int64_t count) {
  for (const int64_t end = from + count; from < end; from += kPageValues, to += kPageValues) {
    if ((likelihoods_.live[to / kPageValues] = likelihoods_.live[from / kPageValues])) {
      std::copy_n(likelihoods_.values + from, std::min(count, kPageValues),
                  likelihoods_.values + to);
    }
  }
}

// Requires founder alleles u and v to be `call`, and returns the chance of that given the rest.
inline double MarkerLikelihood::tie(int u, int v, Call call, Undo& undo) {
  const auto [a, b] = call;
  if (nodes_[u].is_free()) std::swap(u, v);
  if (nodes_[u].is_free()) {
    undo = {{u, v}, {}};
    const double one_way = frequencies_[a] * frequencies_[b], other_way = a == b ? 0 : one_way;
    nodes_[u] = {-1, 0, {a, b}, {one_way, other_way}};
    nodes_[v] = {int16_t(u), 0, {b, a}};
    return one_way + other_way;
  }

  const Root first = root_of(u), second = root_of(v);
  FounderAllele &kept = nodes_[first.node], &joined = nodes_[second.node];
  const bool is_new = nodes_[v].is_free(), same_set = first.node == second.node;
  uint8_t needed[2], swapped = 0;
  double chance[2];
  for (int way = 0; way < 2; ++way) {
    const uint8_t known = nodes_[u].allele[way ^ first.swapped];
    needed[way] = known == a ? b : known == b ? a : 0;
    const auto fits = [&](int other) {
      return nodes_[v].allele[other ^ second.swapped] == needed[way];
    };
    chance[way] = kept.chance[way];
    if (is_new) {
      chance[way] *= frequencies_[needed[way]];
    } else if (same_set) {
      chance[way] *= fits(way);
    } else {
      const int other = !(fits(0) && joined.chance[0] > 0);
      chance[way] *= fits(other) * joined.chance[other];
      if (chance[way] > 0) swapped = way ^ other;
    }
  }
  const double after = chance[0] + chance[1];
  if (after == 0) return 0;
  double before = kept.chance[0] + kept.chance[1];
  if (same_set) {
    if (chance[0] == kept.chance[0] && chance[1] == kept.chance[1]) return 1;
    undo = {{first.node, -1}, {kept}};
  } else {
    const auto is_settled = [](const FounderAllele& root) {
      return !root.chance[0] || !root.chance[1];
    };
    if (!is_new && is_settled(kept) && is_settled(joined)) return 1;
    undo = {{first.node, second.node}, {kept, joined}};
    if (is_new) {
      std::copy_n(needed, 2, joined.allele);
    } else {
      before *= joined.chance[0] + joined.chance[1];
    }
    joined.tied_to = first.node;
    joined.swapped = swapped;
  }
  std::copy_n(chance, 2, kept.chance);
  return after / before;
}

inline MarkerLikelihood::Root MarkerLikelihood::root_of(int node) const {
  int swapped = 0;
  for (; nodes_[node].tied_to >= 0; node = nodes_[node].tied_to) swapped ^= nodes_[node].swapped;
  return {node, swapped};
}

// Founder alleles that are known to be the same allele can stand in for each other.
inline int MarkerLikelihood::identity(int node) const {
  const auto [root, swapped] = root_of(node);
  const bool first = nodes_[root].chance[0] > 0, second = nodes_[root].chance[1] > 0;
  return first == second ? 256 + node : nodes_[node].allele[second ^ swapped];
}

}  // namespace epicore
