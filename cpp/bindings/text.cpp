#include <algorithm>

#include "bindings/arrays.hpp"
#include "text/allele_text.hpp"
#include "text/cells.hpp"
#include "text/codes.hpp"
#include "text/rows.hpp"
#include "text/vcf.hpp"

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

py::tuple number_alleles(const AlleleText& text, const Array<int32_t>& labels,
                         const Array<int64_t>& rows) {
  Array<uint8_t> calls({text.markers(), int64_t(rows.size()), int64_t{2}});
  Call* cells = reinterpret_cast<Call*>(calls.mutable_data());
  const auto found =
      without_gil([&] { return text.number_alleles(view(labels), view(rows), cells); });
  return py::make_tuple(calls, found.labels, to_array(found.halves).reshape({-1, 2}));
}

Column column_of(const py::array& cells, int64_t rows) {
  if (cells.ndim() == 1 && cells.size() == rows && cells.flags() & py::array::c_style) {
    if (py::isinstance<Array<double>>(cells)) return {Column::Kind::kReal, cells.data()};
    if (py::isinstance<Array<int64_t>>(cells)) return {Column::Kind::kInteger, cells.data()};
    if (cells.dtype().kind() == 'U' && cells.dtype().byteorder() == '=') {
      return {Column::Kind::kText, cells.data(), cells.itemsize() / 4};
    }
  }
  throw py::value_error("columns must be contiguous float64, int64 or str, and of one length");
}

py::str rows_as_text(const std::vector<py::array>& arrays, const std::u32string& formula_starts) {
  const int64_t rows = arrays.at(0).size();
  std::vector<Column> columns;
  for (const py::array& cells : arrays) columns.push_back(column_of(cells, rows));
  const std::string text = without_gil([&] { return format_rows(columns, rows, formula_starts); });
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), text.size(), "surrogatepass");
  if (!decoded) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(decoded);
}

}  // namespace

void bind_text(py::module_ module) {
  py::class_<Cells>(module, "Cells", py::module_local())
      .def(py::init<char, int64_t, std::vector<std::string>>())
      .def("add", &add)
      .def("lines", [](const Cells& cells) { return to_array(cells.lines()); })
      .def("codes", &codes)
      .def("texts", &Cells::texts)
      .def("numbers", &numbers);
  py::class_<AlleleText>(module, "AlleleText", py::module_local())
      .def(py::init([](int64_t width, const Array<int64_t>& fields) {
        return AlleleText(width, view(fields));
      }))
      .def("add", &AlleleText::add)
      .def("words", &AlleleText::words)
      .def("number_alleles", &number_alleles);
  module.def("format_rows", &rows_as_text, "columns"_a, "formula_starts"_a);
  module.def("parse_vcf", &vcf);
  module.def("tally", &tally);
  module.def("translate", &translate);
}

}  // namespace epicore
