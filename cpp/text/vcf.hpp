// The genotypes in the lines of a VCF.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace epicore {

// An allele is 0 for REF and 1 for any other, or one of these.
inline constexpr int8_t kNoAllele = -1, kPastPloidy = -2;

struct VcfRecords {
  std::vector<std::array<std::string_view, 5>> sites;  // CHROM, POS, ID, REF and ALT
  std::vector<uint8_t> usable;                         // has GT, with no more than two alleles
  std::vector<int8_t> alleles;                         // sites x 2 x samples
  int64_t bad_line = -1;                               // counted from 0; reading stopped there
};

// `text` is whole lines, of which the last ends in '\n'. Blank ones are skipped.
VcfRecords parse_vcf(std::string_view text, int64_t samples);

}  // namespace epicore
