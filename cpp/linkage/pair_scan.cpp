#include "linkage/pair_scan.hpp"

#include "run/parallel.hpp"

namespace epicore::linkage {
namespace {

void keep_from(float floor, int64_t row, Range columns, const float* values, Findings& found) {
  if (highest(values, columns.size()) < floor) return;
  const float* const end = values + columns.size();
  const auto reaches = [=](float value) { return value >= floor; };
  for (const float* first = values; (first = std::find_if(first, end, reaches)) != end;) {
    const float* last = std::find_if_not(first, end, reaches);
    found.stretches.push_back({int32_t(row), int32_t(columns.begin + (first - values)),
                               int32_t(columns.begin + (last - values))});
    found.values.insert(found.values.end(), first, last);
    first = last;
  }
}

}  // namespace

PairScan::PairScan(const Interactions& interactions, Filters filters, std::vector<int64_t> shown)
    : interactions_(interactions),
      landscape_(interactions.landscape()),
      filters_(std::move(filters)),
      reach_(reach_of(filters_)),
      shown_(std::move(shown)),
      tiling_(landscape_.size(), reach_) {}

std::vector<Findings> PairScan::scan(std::span<const int64_t> tiles, float floor, int threads) {
  workspaces_.resize(threads);
  std::vector<Findings> found(threads);
  const Range all{0, landscape_.size()};
  parallel_for(tiles.size(), threads, [&](int64_t index, int thread) {
    const Tile tile = tiling_[tiles[index]];
    Workspace& work = workspaces_[thread];
    work.products.compute(landscape_.unit(), tile.rows.grown(reach_).within(all),
                          tile.columns.grown(reach_).within(all), 2 * reach_);
    interactions_.search(work.products, tile, found[thread].interaction);
    for_each_segment(landscape_.genome(), tile.rows, [&](Range rows, Range first) {
      const Range later = tile.columns.within({rows.begin + 1, all.end});
      for_each_segment(landscape_.genome(), later, [&](Range columns, Range second) {
        scan_block({rows, columns}, {first, second}, floor, work, found[thread]);
      });
    });
  });
  return found;
}

// `part` is the tile's share of `block`, which is one chromosome against another.
void PairScan::scan_block(Tile part, Tile block, float floor, Workspace& work,
                          Findings& found) const {
  const Tile area{part.rows.grown(reach_), part.columns.grown(reach_)};
  const Range rows = area.rows.within(block.rows), columns = area.columns.within(block.columns);
  work.image.cover(area, block);
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    landscape_.values(row, columns, work.products.at(row, columns.begin),
                      work.image.at(row, columns.begin));
  }
  work.image.extend();
  draw(work.image, part, false, found);
  for (const Filter& filter : filters_) {
    work.spare.filter(work.image, filter);
    std::swap(work.image, work.spare);
  }
  draw(work.image, part, true, found);
  for (int64_t row = part.rows.begin; row < std::min(part.rows.end, part.columns.end - 1); ++row) {
    const Range later = part.columns.within({row + 1, landscape_.size()});
    keep_from(floor, row, later, work.image.at(row, later.begin), found);
  }
}

void PairScan::draw(const Image& image, Tile part, bool filtered, Findings& found) const {
  const auto slots = [&](Range columns) {
    return Range{std::ranges::lower_bound(shown_, columns.begin) - shown_.begin(),
                 std::ranges::lower_bound(shown_, columns.end) - shown_.begin()};
  };
  const Range rows = slots(part.rows), columns = slots(part.columns);
  const int64_t side = shown_.size();
  for (int64_t i = rows.begin; i < rows.end; ++i) {
    for (int64_t j = std::max(columns.begin, i + 1); j < columns.end; ++j) {
      found.pixels.push_back(filtered ? i * side + j : j * side + i);
      found.shades.push_back(*image.at(shown_[i], shown_[j]));
    }
  }
}

}  // namespace epicore::linkage
