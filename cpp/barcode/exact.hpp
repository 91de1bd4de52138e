// Branch and bound: the proven best barcodes of a range of orders.
#pragma once

#include <memory>

#include "barcode/leaders.hpp"

namespace epicore::barcode {

// A unit of work is the barcodes that start with one item, or a stripe of them where items are too
// few to keep every worker busy. A unit may take years, so the search runs in slices of time.
class ExactSearch {
 public:
  // Finds the `top` best of each order, from 2 up, that score at least `floor` > 0. `workers`
  // counts the threads of all ranks.
  ExactSearch(const Groups& groups, int lowest, int highest, int64_t top, double floor, int threads,
              int workers);
  ~ExactSearch();

  const Groups& groups() const;
  int64_t units() const;

  // Good barcodes from elsewhere let the bound prune from the start.
  void offer(const Barcode& barcode);

  // Sets the units that advance() works on. The earlier ones must be done.
  void assign(std::span<const int64_t> units);

  // Works for about `seconds`, and returns whether the assigned units are done.
  bool advance(double seconds);

  std::vector<Scored> best(int order) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace epicore::barcode
