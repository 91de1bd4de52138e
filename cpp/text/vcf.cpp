#include "text/vcf.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace epicore {
namespace {

constexpr int kFixedColumns = 9;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_joint(char c) { return c == '/' || c == '|'; }

// Lines end in a character that is no part of a call, so these stop there.
bool take_allele(const char*& at, int8_t& allele) {
  allele = kNoAllele;
  if (*at == '.') return ++at, true;
  if (!is_digit(*at)) return false;
  for (allele = 0; is_digit(*at); ++at) allele |= *at != '0';
  return true;
}

bool take_call(const char*& at, int8_t& first, int8_t& second, uint8_t& usable) {
  at += is_joint(*at);  // VCF 4.4 may give the first allele's phase
  second = kPastPloidy;
  if (!take_allele(at, first)) return false;
  for (int ploidy = 2; is_joint(*at); ++ploidy) {
    if (!take_allele(++at, second)) return false;
    if (ploidy > 2) usable = false;
  }
  return true;
}

bool parse_calls(const char* at, const char* end, int64_t samples, int8_t* __restrict alleles,
                 uint8_t& usable) {
  int8_t *first = alleles, *second = alleles + samples;
  for (int64_t sample = 0; sample < samples; ++sample, ++at) {
    if (at >= end) return false;
    if (end - at > 3 && is_digit(at[0]) && is_joint(at[1]) && is_digit(at[2]) &&
        (at[3] == '\t' || at[3] == ':')) {
      first[sample] = at[0] != '0';
      second[sample] = at[2] != '0';
      at += 3;
    } else if (!take_call(at, first[sample], second[sample], usable)) {
      return false;
    }
    if (*at == ':') {
      const void* tab = std::memchr(at, '\t', end - at);
      at = tab ? static_cast<const char*>(tab) : end;
    }
    if (at != end && *at != '\t') return false;
  }
  return at == end + 1;
}

bool parse_line(std::string_view line, int64_t samples, VcfRecords& records) {
  std::array<std::string_view, kFixedColumns> fixed;
  for (std::string_view& field : fixed) {
    const size_t tab = line.find('\t');
    if (tab == line.npos) return false;
    field = line.substr(0, tab);
    line.remove_prefix(tab + 1);
  }
  if (fixed[1].empty() || fixed[1].size() > 15 || !std::ranges::all_of(fixed[1], is_digit))
    return false;
  records.sites.push_back({fixed[0], fixed[1], fixed[2], fixed[3], fixed[4]});
  records.alleles.resize(records.alleles.size() + 2 * samples, kNoAllele);
  records.usable.push_back(fixed[8] == "GT" || fixed[8].starts_with("GT:"));
  if (!records.usable.back()) return std::ranges::count(line, '\t') == samples - 1;
  return parse_calls(line.data(), line.data() + line.size(), samples,
                     &records.alleles.back() + 1 - 2 * samples, records.usable.back());
}

}  // namespace

VcfRecords parse_vcf(std::string_view text, int64_t samples) {
  if (!text.ends_with('\n') || samples < 1) throw std::invalid_argument("give whole lines");
  VcfRecords records;
  for (int64_t number = 0; !text.empty() && records.bad_line < 0; ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(line.size() + 1);
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    if (!line.empty() && !parse_line(line, samples, records)) records.bad_line = number;
  }
  return records;
}

}  // namespace epicore
