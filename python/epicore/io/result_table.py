"""A result's table as text: tab-separated for programs, aligned for people."""

import csv
import io
from collections.abc import Mapping
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from epicore import native

Columns = Mapping[str, NDArray[Any]]

ROWS_AT_A_TIME = 4096
NOT_AVAILABLE = "NA"
# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def write(columns: Columns, stream: TextIO, separator: str = "\t") -> None:
    csv.writer(stream, delimiter=separator, lineterminator="\n").writerow(columns)
    for start in range(0, len(next(iter(columns.values()))), ROWS_AT_A_TIME):
        parts = [_storable(values[start : start + ROWS_AT_A_TIME]) for values in columns.values()]
        rows = native.core.text.format_rows(parts, "".join(FORMULA_STARTS))
        if separator == "\t":
            stream.write(rows)
        else:
            cells = csv.reader(io.StringIO(rows, newline=""), delimiter="\t")
            csv.writer(stream, delimiter=separator, lineterminator="\n").writerows(cells)


def read(
    stream: TextIO, kinds: Mapping[str, str], separator: str = "\t"
) -> dict[str, NDArray[Any]]:
    """The inverse of `write`, given each column's NumPy kind."""
    header, *rows = csv.reader(stream, delimiter=separator)
    return {name: _values([row[i] for row in rows], kinds[name]) for i, name in enumerate(header)}


def aligned(columns: Columns) -> str:
    padded = []
    for name, values in columns.items():
        cells = [name, *readable_cells(values)]
        width = max(map(len, cells))
        pad = str.rjust if values.dtype.kind in "iuf" else str.ljust
        padded.append([pad(cell, width) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))


def printable(cell: str) -> str:
    """Keeps control characters in a name from reaching the terminal."""
    return cell if cell.isprintable() else repr(cell)


def readable_cells(values: NDArray[Any], digits: int = 6) -> list[str]:
    if values.dtype.kind == "f":
        return [f"{x:.{digits}g}" if x == x else NOT_AVAILABLE for x in values.tolist()]
    return [printable(str(value)) for value in values.tolist()]


def _storable(values: NDArray[Any]) -> NDArray[Any]:
    """`values` in one of the three types that the core writes."""
    if values.dtype.kind in "fi":
        return np.ascontiguousarray(values, np.float64 if values.dtype.kind == "f" else np.int64)
    if values.dtype.kind == "U" and values.dtype.isnative:
        return np.ascontiguousarray(values)
    return np.array([str(value) for value in values.tolist()], str)


def _values(cells: list[str], kind: str) -> NDArray[Any]:
    if kind == "f":
        return np.array([np.nan if cell == NOT_AVAILABLE else float(cell) for cell in cells])
    if kind in "iu":
        return np.array(cells, np.int64)
    if kind == "b":
        return np.array([cell == "True" for cell in cells], bool)
    return np.array([cell.removeprefix("'") for cell in cells], str)
