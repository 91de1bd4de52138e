#include "linkage/window_ranks.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "linkage/filter.hpp"
#include "run/buffer.hpp"

#ifdef __BMI2__
#include <immintrin.h>
#endif

namespace epicore::linkage {
namespace {

// A place holds an entry's coordinates as bit fields, the first axis lowest.
int field_width(const Axis& axis) { return std::bit_width(uint64_t(axis.length - 1)); }

int nth_set_bit(uint64_t word, int64_t n) {
#ifdef __BMI2__
  word = _pdep_u64(uint64_t{1} << n, word);
#else
  for (; n > 0; --n) word &= word - 1;
#endif
  return std::countr_zero(word);
}

}  // namespace

void WindowRanks::select(std::span<const float> values, std::span<const Axis> axes, int64_t size,
                         int64_t rank, float* out) {
  axes_ = axes, rank_ = rank, out_ = out;
  words_ = divide_up(values.size(), 64);
  sort(values);
  mark_windows(size);
  chosen_.assign(axes.size() * words_, ~uint64_t{0});
  descend(0, slabs_.data(), chosen_.data());
}

// A radix sort on just the bits in which the values differ, which are few in a smooth landscape.
void WindowRanks::sort(std::span<const float> values) {
  const size_t count = values.size();
  places_.resize(count), entries_.resize(count), spare_.resize(count);
  uint32_t* const places = places_.data();
  int shift = 0;
  for (const Axis& axis : axes_) shift += field_width(axis);
  places[0] = 0;
  for (size_t axis = axes_.size(), done = 1; axis--; done *= axes_[axis].length) {
    shift -= field_width(axes_[axis]);
    for (uint32_t x = 1; x < axes_[axis].length; ++x) {
      for (size_t i = 0; i < done; ++i) places[x * done + i] = places[i] | x << shift;
    }
  }

  const auto key = [&](size_t i) { return sortable(std::bit_cast<int32_t>(values[i])); };
  int32_t least = key(0), most = least;
  for (size_t i = 0; i < count; ++i) least = std::min(least, key(i)), most = std::max(most, key(i));
  least_ = least;
  uint64_t* const entries = entries_.data();
  for (size_t i = 0; i < count; ++i) {
    entries[i] = uint64_t{uint32_t(key(i)) - uint32_t(least)} << 32 | places[i];
  }

  const int bits = std::bit_width(uint32_t(most) - uint32_t(least));
  const int passes = divide_up(bits, std::clamp<int>(std::bit_width(count), 4, 11));
  for (int pass = 0; pass < passes; ++pass) {
    const int width = divide_up(bits, passes), low = 32 + pass * width;
    const auto digit = [=](uint64_t entry) { return entry >> low & ((1u << width) - 1); };
    counts_.assign(1u << width, 0);
    uint32_t* const next = counts_.data();
    uint64_t* const sorted = spare_.data();
    for (const uint64_t entry : entries_) ++next[digit(entry)];
    uint32_t total = 0;
    for (uint32_t& slot : counts_) total += std::exchange(slot, total);
    for (const uint64_t entry : entries_) sorted[next[digit(entry)]++] = entry;
    std::swap(entries_, spare_);
  }
}

// A slab is the set of ranks that one window's span on one axis allows.
void WindowRanks::mark_windows(int64_t size) {
  size_t windows = 0;
  for (const Axis& axis : axes_) windows += axis.starts.size();
  slabs_.resize(windows * words_);
  uint64_t* slab = slabs_.data();
  const int64_t words = words_, count = entries_.size();
  int shift = 0;
  for (const Axis& axis : axes_) {
    // Row x + 1 of the marks ends up as the ranks whose coordinate is at most x.
    marks_.assign((axis.length + 1) * words, 0);
    uint64_t* const marks = marks_.data();
    const uint64_t *entries = entries_.data(), field = (1u << field_width(axis)) - 1;
    for (int64_t rank = 0; rank < count; ++rank) {
      marks[((entries[rank] >> shift & field) + 1) * words + (rank >> 6)] |= uint64_t{1}
                                                                             << (rank & 63);
    }
    for (int64_t i = words; i < (axis.length + 1) * words; ++i) marks[i] |= marks[i - words];
    for (const int64_t start : axis.starts) {
      const uint64_t *before = marks + start * words, *through = before + size * words;
      for (int64_t word = 0; word < words; ++word) *slab++ = through[word] ^ before[word];
    }
    shift += field_width(axis);
  }
}

void WindowRanks::descend(size_t axis, const uint64_t* slabs, const uint64_t* chosen) {
  const int64_t words = words_;
  const uint64_t* const end = slabs + axes_[axis].starts.size() * words;
  for (const uint64_t* slab = slabs; slab < end; slab += words) {
    if (axis + 1 < axes_.size()) {
      uint64_t* narrowed = &chosen_[(axis + 1) * words];
      for (int64_t word = 0; word < words; ++word) narrowed[word] = chosen[word] & slab[word];
      descend(axis + 1, end, narrowed);
      continue;
    }
    int64_t word = 0, left = rank_;
    for (int found; (found = std::popcount(chosen[word] & slab[word])) <= left; ++word)
      left -= found;
    const uint64_t entry = entries_[64 * word + nth_set_bit(chosen[word] & slab[word], left)];
    *out_++ = std::bit_cast<float>(sortable(int32_t(uint32_t(entry >> 32) + uint32_t(least_))));
  }
}

}  // namespace epicore::linkage
