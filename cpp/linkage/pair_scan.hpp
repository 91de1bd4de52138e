// The exact scan of pairs: cosine, correction, filters and threshold, one tile at a time.
#pragma once

#include "linkage/image.hpp"
#include "linkage/interaction.hpp"

namespace epicore::linkage {

// Adjacent pairs in one row and one segment.
struct Stretch {
  int32_t row, begin, end;
};

// What a scan keeps of its tiles.
struct Findings {
  std::vector<Stretch> stretches;  // of the pairs that reach the floor
  std::vector<float> values;       // theirs, in the same order
  std::vector<int64_t> pixels;     // places in the picture
  std::vector<float> shades;       // what they show
  Peak interaction;
};

class PairScan {
 public:
  // The picture is a square of the `shown` columns, which are sorted. It has their filtered values
  // above the diagonal and their unfiltered ones below.
  PairScan(const Interactions& interactions, Filters filters, std::vector<int64_t> shown);

  int64_t tiles() const { return tiling_.count(); }

  // One Findings for each thread.
  std::vector<Findings> scan(std::span<const int64_t> tiles, float floor, int threads);

 private:
  struct Workspace {
    Products products;
    Image image, spare;
  };

  void scan_block(Tile part, Tile block, float floor, Workspace& work, Findings& found) const;
  void draw(const Image& image, Tile part, bool filtered, Findings& found) const;

  const Interactions& interactions_;
  const Landscape& landscape_;
  Filters filters_;
  int64_t reach_;
  std::vector<int64_t> shown_;
  Tiling tiling_;
  std::vector<Workspace> workspaces_;
};

}  // namespace epicore::linkage
