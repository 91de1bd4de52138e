from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Indices = NDArray[np.int64]
_Sets = NDArray[np.int32]
_Values = NDArray[np.float32]
_Filters = Sequence[tuple[int, Sequence[float]]]  # sizes and weights; a median has no weights
_Peak = tuple[float, int, int]  # a value and its two columns, which are -1 if there is none

def distinct_sets(
    sets: _Sets, values: NDArray[Any], places: NDArray[np.float64], distance: float, count: int, /
) -> _Indices: ...

class Landscape:
    def __init__(
        self,
        values: NDArray[np.floating[Any]],
        rows: _Indices,
        group_ends: _Indices,
        columns: _Indices,
        positions: NDArray[np.float64],
        segment_ends: _Indices,
        max_distance: float,
        threads: int,
        /,
    ) -> None: ...
    @property
    def in_range(self) -> bool: ...
    def square(self, threads: int, /) -> _Values: ...
    def clusters(
        self, stretches: _Sets, values: _Values, threshold: float, /
    ) -> tuple[_Values, _Indices]:
        """Their heights, and for each its peak, its first corner and its last."""

class Fitness:
    def __init__(self, landscape: Landscape, filters: _Filters, /) -> None: ...
    def evaluate(self, sets: _Sets, threads: int, /) -> _Values: ...

class Interactions:
    def __init__(
        self, landscape: Landscape, least_distance: float, cell_width: float, threads: int, /
    ) -> None: ...
    @property
    def tiles(self) -> int: ...
    def at(self, row: int, column: int, /) -> float: ...
    def strongest(self, tiles: _Indices, threads: int, /) -> _Peak: ...
    def strongest_by_chance(self, tiles: _Indices, moved: _Sets, threads: int, /) -> float: ...

class PairScan:
    def __init__(
        self, interactions: Interactions, filters: _Filters, shown: _Indices, /
    ) -> None: ...
    @property
    def tiles(self) -> int: ...
    def scan(
        self, tiles: _Indices, floor: float, threads: int, /
    ) -> list[tuple[_Sets, _Values, _Indices, _Values, _Peak]]:
        """For each thread: stretches, their values, pixels, their shades and an interaction."""

class TripleSearch:
    def __init__(self, fitness: Fitness, /) -> None: ...
    @property
    def blocks(self) -> int: ...
    def bound(self, firsts: _Indices, threads: int, /) -> _Values: ...
    def peaks(self, boxes: _Sets, floor: float, threads: int, /) -> tuple[_Sets, _Values]: ...
