#include "bindings/arrays.hpp"
#include "output/rows.hpp"

namespace epicore {
namespace {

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

void bind_output(py::module_ module) {
  module.def("format_rows", &rows_as_text, "columns"_a, "formula_starts"_a);
}

}  // namespace epicore
