// The connected regions of high pairs.
#pragma once

#include "linkage/pair_scan.hpp"

namespace epicore::linkage {

struct Cluster {
  Peak peak;
  Tile extent;
};

// The 8-connected clusters of the pairs that reach `threshold`, highest peak first. None runs from
// one segment into the next. The stretches may come in any order.
std::vector<Cluster> find_clusters(const Genome& genome, std::span<const Stretch> stretches,
                                   std::span<const float> values, float threshold);

}  // namespace epicore::linkage
