#include <algorithm>

#include "bindings/arrays.hpp"
#include "table/cells.hpp"
#include "table/codes.hpp"
#include "table/vcf.hpp"

namespace epicore {
namespace {

py::tuple add(Cells& cells, std::string_view text, int64_t first_line) {
  const BadRow bad = without_gil([&] { return cells.add(text, first_line); });
  return py::make_tuple(bad.line, bad.cells);
}

Array<uint8_t> codes(const py::object& owner) {
  const auto& cells = owner.cast<const Cells&>();
  return Array<uint8_t>({cells.rows(), cells.columns()}, cells.codes(), owner);
}

Array<double> numbers(const Cells& cells, const Array<int64_t>& columns,
                      const std::vector<std::string>& missing) {
  Array<double> values({cells.rows(), int64_t(columns.size())});
  without_gil([&] { cells.numbers(view(columns), missing, values.mutable_data()); });
  return values;
}

CodeView code_view(const Array<uint8_t>& codes) {
  return {codes.data(), codes.shape(0), codes.shape(1)};
}

py::tuple tally(const Array<uint8_t>& codes) {
  const CodeView matrix = code_view(codes);
  const auto present = without_gil([&] { return codes_in(matrix); });
  Array<int32_t> counts({int64_t(present.size()), matrix.columns});
  without_gil([&] { tally_codes(matrix, present, counts.mutable_data()); });
  return py::make_tuple(to_array(present), counts);
}

Array<int8_t> translate(const Array<uint8_t>& codes, int64_t first, const Array<int8_t>& tables,
                        const Array<int32_t>& choices) {
  const CodeView matrix = code_view(codes);
  const int64_t count = choices.size(), offered = tables.size() / 256;
  const auto exists = [&](int32_t choice) { return choice >= 0 && choice < offered; };
  if (first < 0 || first + count > matrix.columns || !std::ranges::all_of(view(choices), exists))
    throw py::index_error("no such column or table");
  Array<int8_t> values({matrix.rows, count});
  without_gil([&] {
    translate_codes(matrix, first, count, tables.data(), choices.data(), values.mutable_data());
  });
  return values;
}

py::tuple vcf(std::string_view text, int64_t samples) {
  const VcfRecords found = without_gil([&] { return parse_vcf(text, samples); });
  return py::make_tuple(found.sites, to_array(found.usable), to_array(found.alleles),
                        found.bad_line);
}

}  // namespace

void bind_table(py::module_ module) {
  py::class_<Cells>(module, "Cells", py::module_local())
      .def(py::init<char, int64_t, std::vector<std::string>>())
      .def("add", &add)
      .def("lines", [](const Cells& cells) { return to_array(cells.lines()); })
      .def("codes", &codes)
      .def("texts", &Cells::texts)
      .def("numbers", &numbers);
  module.def("parse_vcf", &vcf);
  module.def("tally", &tally);
  module.def("translate", &translate);
}

}  // namespace epicore
