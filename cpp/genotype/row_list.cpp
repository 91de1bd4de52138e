// Each method writes more entries than it needs and steps back, because a branch on the number of
// bits would be mispredicted all the time.
#include "genotype/row_list.hpp"

#include <bit>

namespace epicore {
namespace {

struct BytePositions {
  alignas(32) uint32_t positions[256][8] = {};
  uint8_t counts[256] = {};

  constexpr BytePositions() {
    for (int byte = 0; byte < 256; ++byte) {
      for (int bit = 0; bit < 8; ++bit) {
        if (byte >> bit & 1) positions[byte][counts[byte]++] = bit;
      }
    }
  }
};
constexpr BytePositions kBytes;

uint32_t* list_by_bytes(uint32_t* end, std::span<const uint64_t> words, uint32_t first) {
  using Eight [[gnu::vector_size(32)]] = uint32_t;
  Eight offset = Eight{} + first;
  for (uint64_t bits : words) {
#pragma GCC unroll 8
    for (int byte = 0; byte < 8; ++byte, bits >>= 8, offset += 8) {
      Eight rows;
      std::memcpy(&rows, kBytes.positions[bits & 0xff], sizeof rows);
      rows += offset;
      std::memcpy(end, &rows, sizeof rows);
      end += kBytes.counts[bits & 0xff];
    }
  }
  return end;
}

uint32_t* list_by_bits(uint32_t* end, std::span<const uint64_t> words, uint32_t first) {
  for (uint64_t bits : words) {
    uint32_t* next = end;
    end += std::popcount(bits);
    do {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i, bits &= bits - 1) *next++ = first + std::countr_zero(bits);
    } while (bits);
    first += 64;
  }
  return end;
}

#ifdef __AVX512F__
// All but the first AVX-512 processors can gather a word's positions in one instruction.
template <int Stores>
[[gnu::target("avx512vbmi2")]] uint32_t* list_by_words(uint32_t* end,
                                                       std::span<const uint64_t> words,
                                                       uint32_t first) {
  using Bytes [[gnu::vector_size(64)]] = uint8_t;
  Bytes all;
  for (int i = 0; i < 64; ++i) all[i] = i;
  Bits offset = Bits{} + first;
  for (uint64_t bits : words) {
    __m512i positions = _mm512_mask_compress_epi8(__m512i(all), bits, __m512i(all));
    const int count = std::popcount(bits);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      if (i >= Stores && count <= 16 * i) break;
      store(end + 16 * i,
            Bits(_mm512_maskz_cvtepu8_epi32(0xffff, load<__m128i>(&positions))) + offset);
      positions = _mm512_maskz_alignr_epi32(0xffff, positions, positions, 4);
    }
    end += count;
    offset += 64;
  }
  return end;
}
#endif

}  // namespace

uint32_t* list_bits(uint32_t* end, std::span<const uint64_t> words, uint32_t first_row,
                    float density) {
#ifdef __AVX512F__
  if (__builtin_cpu_supports("avx512vbmi2")) {
    if (density < 10) return list_by_words<1>(end, words, first_row);
    return (density < 25 ? list_by_words<2> : list_by_words<3>)(end, words, first_row);
  }
#endif
  return (density < 2.5 ? list_by_bits : list_by_bytes)(end, words, first_row);
}

}  // namespace epicore
