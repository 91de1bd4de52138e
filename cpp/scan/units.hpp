// Cuts a search into units: a block of pivots, a context, a block of leads and a run of panels.
#pragma once

#include <vector>

#include "scan/scanner.hpp"

namespace epicore {

// Above order 2, a block has no more leads than a word has bits.
inline constexpr int kMostLeads = 32;

// All are places in Search::snps. A combination is a pivot, the context, a lead and a partner, in
// that order. A triple has no context, and a pair no pivot either.
struct Unit {
  int64_t first_pivot = 0, end_pivot = 1;
  std::vector<int64_t> context{};
  int64_t first_lead, end_lead;
  int64_t first_partner, end_partner;

  bool empty() const {
    return first_pivot >= end_pivot || first_lead >= end_lead || first_partner >= end_partner;
  }
};

// The plan depends on neither threads nor instruction set, so all ranks make the same one.
class UnitPlan {
 public:
  UnitPlan(const Search& search, int64_t samples);

  int64_t size() const { return size_; }
  Unit operator[](int64_t number) const;

 private:
  const Search& search_;
  int64_t pivots_ = 1, leads_, partners_;  // in a unit
  int64_t pivot_blocks_ = 1, lead_blocks_, runs_, size_, stride_;
};

}  // namespace epicore
