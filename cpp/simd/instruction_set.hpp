#pragma once

#include <string>
#include <vector>

namespace epicore {

// The builds that this processor can run, fastest first.
std::vector<std::string> supported_instruction_sets();

int vector_bits();
std::string compiler();

}  // namespace epicore
