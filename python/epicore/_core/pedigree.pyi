from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from epicore.arrays import Bools, Floats, Ints

MOST_BITS: int

class Shape:
    def __init__(
        self, parents: Sequence[tuple[int, int]], pairs: Sequence[tuple[int, int]]
    ) -> None: ...

class Route:
    """For each stop: its marker or -1, its output column or -1, and θ since the stop before."""

    def __init__(self, markers: Ints, columns: Ints, thetas: Floats) -> None: ...

def solve(
    calls: NDArray[np.uint8],
    frequencies: Floats,
    tasks: Sequence[tuple[Shape, Route, Ints]],
    memory: int,
    threads: int,
) -> list[tuple[NDArray[np.float32], Ints]]:
    """For each task's families × members: all their pairs × columns × 3 probabilities, and the
    family and marker of each Mendelian error."""

def count_alleles(calls: NDArray[np.uint8], alleles: int) -> Ints:
    """Markers × `alleles` counts."""

def thin(
    calls: NDArray[np.uint8],
    positions: Floats,
    window: float,
    neighbours: int,
    chi_square: float,
    r_squared: float,
    threads: int,
) -> Bools:
    """Which markers of a chromosome to keep, from the calls of unrelated people."""
