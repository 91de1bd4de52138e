// The bottom of the exact search, where nearly all of its barcodes are.
#pragma once

#include "barcode/board.hpp"
#include "barcode/branch.hpp"

namespace epicore::barcode {

// Rows of up to this many words in a group have code of their own.
inline constexpr int kNarrowWords = 8;

// Searches all that lies below a branch, a level at a time. Down here a barcode's samples fit in a
// few words, and a mispredicted jump costs more than counting them. So one candidate is tried on a
// long list of barcodes, and the survivors are appended to the next list without a jump.
class Sweep {
 public:
  Sweep(Board& board, Bars& bars) : board_(board), bars_(bars) {}

  // Offers the barcodes that add two or more candidates to the prefix.
  void run(const Branch& branch);

 private:
  struct Node {
    int parent, candidate, favoured, missing;
  };
  // The barcodes that add the same number of candidates, in the order of their last one.
  struct Level {
    int size = 0;
    Buffer<Node> nodes;
    Buffer<uint64_t> rows;
  };

  // `Width` is the words of the group that is counted, or 0 for any number.
  template <int Width>
  void extend(int added);
  template <int Width>
  void finish(int added);
  template <int Width>
  void score(int added);
  void offer(int added, int index);

  Board& board_;
  Bars& bars_;
  const Branch* branch_ = nullptr;
  int stride_ = 0, capacity_ = 0;
  Level levels_[kMostOrder + 1];
  Buffer<int> hopeful_;
  Barcode barcode_;
};

}  // namespace epicore::barcode
