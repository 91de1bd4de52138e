from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_Genes = NDArray[np.int32]

class Random:
    def __init__(self, seed: int, stream: int, /) -> None: ...

class Register:
    def __init__(self, width: int, /) -> None: ...
    def __len__(self) -> int: ...
    def enter(self, individuals: _Genes, /) -> tuple[NDArray[np.int64], _Genes]:
        """Each individual's number, and the new ones, which take the next numbers in turn."""

def tournaments(
    fitness: NDArray[np.float64], count: int, entrants: int, random: Random, /
) -> NDArray[np.int64]: ...
def draw_subsets(count: int, order: int, columns: int, random: Random, /) -> _Genes: ...
def crossover_sites(a: _Genes, b: _Genes, columns: int, /) -> _Genes: ...
def crossover(a: Sequence[int], b: Sequence[int], site: int, /) -> tuple[_Genes, _Genes]: ...
def mutate(subset: Sequence[int], columns: int, random: Random, /) -> _Genes: ...
def neighbors(subset: _Genes, reach: int, lowest: _Genes, highest: _Genes, /) -> _Genes: ...
def deal_trees(count: int, order: int, columns: int, random: Random, /) -> _Genes: ...
def spin_trees(
    count: int, order: int, weights: NDArray[np.float64], random: Random, /
) -> _Genes: ...
def breed_trees(
    parents: _Genes,
    fitness: NDArray[np.float64],
    columns: int,
    crossover_rate: float,
    mutation_rate: float,
    random: Random,
    /,
) -> _Genes: ...
def breed(
    parents: _Genes,
    fitness: NDArray[np.float64],
    columns: int,
    crossover_rate: float,
    mutation_rate: float,
    immigrants: int,
    random: Random,
    /,
) -> _Genes: ...
