// Cuts a search into units: a context, a block of leads and a run of panels.
#pragma once

#include <vector>

#include "scan/scanner.hpp"

namespace epicore {

// All are places in Search::snps.
struct Unit {
  std::vector<int64_t> context;
  int64_t first_lead, end_lead;
  int64_t first_partner, end_partner;

  bool empty() const { return first_lead >= end_lead || first_partner >= end_partner; }
};

// The plan depends on neither threads nor instruction set, so all ranks make the same one.
class UnitPlan {
 public:
  UnitPlan(const Search& search, int64_t samples);

  int64_t size() const { return size_; }
  Unit operator[](int64_t number) const;

 private:
  const Search& search_;
  int64_t block_, run_, blocks_, runs_, size_, stride_;
};

}  // namespace epicore
