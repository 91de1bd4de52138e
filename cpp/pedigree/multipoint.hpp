// Exact multipoint IBD probabilities: the hidden Markov model of Lander and Green (1987).
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "pedigree/calls.hpp"
#include "pedigree/shape.hpp"
#include "run/buffer.hpp"

namespace epicore {

struct MarkerData {
  CallView calls;
  const double* frequencies;  // markers x alleles, with zeros in column 0
  int64_t alleles;

  const double* frequencies_at(int64_t marker) const { return frequencies + marker * alleles; }
};

// The stops along a chromosome: its markers, and the points at which sharing is wanted.
struct Route {
  std::vector<int64_t> markers;  // or -1
  std::vector<int64_t> columns;  // of the output, or -1
  std::vector<double> thetas;    // the recombination fraction since the stop before, above 0
  int64_t width;                 // the number of columns

  int64_t stops() const { return markers.size(); }
};

// Families of one shape on one chromosome.
struct Task {
  const Shape* shape;
  const Route* route;
  std::span<const int64_t> members;  // families x members, as people's numbers
  float* probabilities;              // families x pairs x columns x 3
  std::vector<int64_t> errors;       // a family and a marker for each Mendelian error

  int64_t families() const { return members.size() / shape->members(); }
};

// A family keeps its forward pass in about `memory` bytes, and recomputes what does not fit.
// `poll` is called now and then on the calling thread, and may throw to end the work.
void solve_tasks(const MarkerData& data, std::span<Task> tasks, int64_t memory, int threads,
                 const std::function<void()>& poll);

// The same probabilities for shapes that are a sib pair, with a family in each lane of a vector.
void solve_sib_pairs(const MarkerData& data, Task& task, Buffer<std::byte>& scratch);

}  // namespace epicore
