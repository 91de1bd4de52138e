"""A barcode is a list of items, each 3 × SNP + dosage. Lists of scored barcodes are best first."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .genotype import Planes

MOST_ORDER: int

class Groups:
    def __init__(self, planes: Planes, favoured: NDArray[np.bool_], threads: int) -> None: ...
    def tally(self, barcode: Sequence[int]) -> tuple[list[int], list[int]]:
        """The matching samples, then those with every call; each as favoured and other."""

    def swarm(
        self, order: int, particles: int, iterations: int, top: int, seed: int
    ) -> list[tuple[float, list[int]]]: ...
    def extend(
        self, stems: Sequence[Sequence[int]], top: int, threads: int
    ) -> list[tuple[float, list[int]]]:
        """The best ways to add one item to one of the stems."""

class ExactSearch:
    def __init__(
        self,
        groups: Groups,
        lowest: int,
        highest: int,
        top: int,
        floor: float,
        threads: int,
        workers: int,
    ) -> None: ...
    @property
    def units(self) -> int: ...
    def offer(self, barcode: Sequence[int]) -> None: ...
    def assign(self, units: NDArray[np.int64]) -> None: ...
    def advance(self, seconds: float) -> bool:
        """Work for about this long, and say whether the assigned units are done."""

    def best(self, order: int) -> list[tuple[float, list[int]]]: ...
