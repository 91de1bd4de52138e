from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from epicore.arrays import Ints

class Cells:
    def __init__(self, separator: str, columns: int, words: Sequence[str], /) -> None: ...
    def add(self, text: str, first_line: int, /) -> tuple[int, int]:
        """The line of the first bad row, or 0, and its cells, or -1 for an open quote."""

    def lines(self) -> NDArray[np.int64]: ...
    def codes(self) -> NDArray[np.uint8]:
        """Rows × columns places in `words`, or 255. The view is valid until the next `add`."""

    def texts(self, column: int, /) -> list[str]: ...
    def numbers(self, columns: NDArray[np.int64], missing: Sequence[str], /) -> NDArray[np.float64]:
        """Rows × `columns`, with NaN for missing and infinity for what is no number."""

def tally(codes: NDArray[np.uint8], /) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """The codes that occur, and those × columns counts."""

def translate(
    codes: NDArray[np.uint8], first: int, tables: NDArray[np.int8], choices: NDArray[np.int32], /
) -> NDArray[np.int8]:
    """The columns from `first`, each through its choice among tables of 256 entries."""

def parse_vcf(
    text: str, samples: int, /
) -> tuple[list[list[str]], NDArray[np.uint8], NDArray[np.int8], int]:
    """Each record's first five fields, whether it is usable, the alleles, and a bad line or -1."""

class AlleleText:
    def __init__(self, width: int, marker_fields: ArrayLike, /) -> None: ...
    def add(self, line: str, /) -> int:
        """The number of fields. OverflowError means too many different words."""

    def words(self) -> list[str]: ...
    def number_alleles(
        self, labels: ArrayLike, rows: Ints, /
    ) -> tuple[NDArray[np.uint8], list[list[int]], Ints]:
        """The calls, each marker's alleles as labels, and the marker and row of each half call."""

def format_rows(columns: Sequence[NDArray[Any]], formula_starts: str) -> str:
    """Tab-separated lines from contiguous columns of float64, int64 or str."""
