// Searches every combination of SNPs, in units of bounded work.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "scan/statistic.hpp"

namespace epicore {

// A combination is a lead SNP, then order - 2 context SNPs, then a panel SNP, at rising places
// in `snps`. Time grows with the lead's carriers, so rare SNPs should come first.
struct Search {
  std::vector<int64_t> snps;
  int order;
  int64_t leads;          // only this many of the first SNPs can lead
  int64_t first_partner;  // panel SNPs start at this place
};

class Scanner {
 public:
  static std::unique_ptr<Scanner> create(const Planes& planes, Search search, int threads);
  virtual ~Scanner() = default;

  virtual int order() const = 0;

  // Units vary in work, but any run of them is a fair sample of the whole.
  virtual int64_t units() const = 0;

  // The `top` best hits of these units that reach `floor`, in no particular order.
  virtual std::vector<Hit> scan(const Statistic& statistic, std::span<const int64_t> units,
                                int64_t top, double floor, int threads) = 0;
};

}  // namespace epicore
