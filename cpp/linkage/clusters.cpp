#include "linkage/clusters.hpp"

#include <numeric>

namespace epicore::linkage {
namespace {

struct Piece : Stretch {
  int32_t peak_column;
  float peak;
};

// The parts of the stretches that reach the threshold, in reading order.
std::vector<Piece> trim(std::span<const Stretch> stretches, const float* value, float threshold,
                        int64_t rows) {
  std::vector<Piece> pieces;
  std::vector<int64_t> next(rows + 1);
  for (const auto [row, begin, end] : stretches) {
    for (int32_t column = begin; column < end; ++column, ++value) {
      if (*value < threshold) continue;
      if (column == begin || value[-1] < threshold) {
        pieces.push_back({{row, column, column}, column, *value});
        ++next[row + 1];
      }
      Piece& piece = pieces.back();
      piece.end = column + 1;
      piece.peak_column = *value > piece.peak ? column : piece.peak_column;
      piece.peak = std::max(piece.peak, *value);
    }
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Piece> sorted(pieces.size());
  for (const Piece& piece : pieces) sorted[next[piece.row]++] = piece;
  for (int64_t row = 0; row < rows; ++row) {
    std::ranges::sort(sorted.begin() + (row ? next[row - 1] : 0), sorted.begin() + next[row], {},
                      &Piece::begin);
  }
  return sorted;
}

// Disjoint sets, each named by its lowest member.
class Forest {
 public:
  explicit Forest(size_t size) : parent_(size) { std::iota(parent_.begin(), parent_.end(), 0); }

  size_t root(size_t member) {
    while (parent_[member] != member) member = parent_[member] = parent_[parent_[member]];
    return member;
  }

  void join(size_t a, size_t b) {
    a = root(a), b = root(b);
    parent_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<uint32_t> parent_;
};

Range cover(Range a, Range b) { return {std::min(a.begin, b.begin), std::max(a.end, b.end)}; }

}  // namespace

std::vector<Cluster> find_clusters(const Genome& genome, std::span<const Stretch> stretches,
                                   std::span<const float> values, float threshold) {
  const int64_t size = genome.positions.size();
  const std::vector<Piece> pieces = trim(stretches, values.data(), threshold, size);
  std::vector<int32_t> segment(size);
  for_each_segment(genome, {0, size}, [&](Range part, Range) {
    std::fill_n(&segment[part.begin], part.size(), part.begin);
  });
  const auto in_one_block = [&](const Piece& a, const Piece& b) {
    return segment[a.row] == segment[b.row] && segment[a.begin] == segment[b.begin];
  };

  Forest forest(pieces.size());
  for (size_t n = 1, above = 0; n < pieces.size(); ++n) {
    const Piece &piece = pieces[n], &left = pieces[n - 1];
    if (left.row == piece.row && left.end == piece.begin && in_one_block(left, piece)) {
      forest.join(n - 1, n);
    }
    const int32_t row = piece.row - 1;
    while (std::tie(pieces[above].row, pieces[above].end) < std::tie(row, piece.begin)) ++above;
    for (size_t m = above; pieces[m].row == row && pieces[m].begin <= piece.end; ++m) {
      if (in_one_block(pieces[m], piece)) forest.join(m, n);
    }
  }

  std::vector<Cluster> clusters;
  std::vector<uint32_t> cluster_of(pieces.size());
  for (size_t n = 0; n < pieces.size(); ++n) {
    const Piece& piece = pieces[n];
    const Cluster own{{piece.peak, piece.row, piece.peak_column},
                      {{piece.row, piece.row + 1}, {piece.begin, piece.end}}};
    if (forest.root(n) == n) {
      cluster_of[n] = clusters.size();
      clusters.push_back(own);
    }
    Cluster& cluster = clusters[cluster_of[forest.root(n)]];
    cluster.peak.raise_to(own.peak);
    cluster.extent = {cover(cluster.extent.rows, own.extent.rows),
                      cover(cluster.extent.columns, own.extent.columns)};
  }
  std::ranges::sort(clusters, &Peak::beats, &Cluster::peak);
  return clusters;
}

}  // namespace epicore::linkage
