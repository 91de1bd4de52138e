from typing import Any

import numpy as np
from numpy.typing import NDArray

from epicore.arrays import Floats, Ints

def pack(values: NDArray[Any], threads: int) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Samples × SNPs to .bed rows, and which SNPs held something other than genotypes."""

class Planes:
    def __init__(
        self, bed: NDArray[np.uint8], snps: NDArray[np.int64], kept: NDArray[np.bool_], threads: int
    ) -> None: ...
    @property
    def snps(self) -> int: ...
    @property
    def samples(self) -> int: ...
    def counts(self) -> NDArray[np.int32]:
        """SNPs × 4: the samples with 0, 1 and 2 copies, and with no call."""

    def r2(self, pairs: Ints, threads: int) -> Floats: ...
    def clump(
        self, hits: Ints, chromosomes: Ints, window: int, r2: float, most: int, threads: int
    ) -> tuple[Ints, Ints]:
        """The rows of `hits` that are kept, and how many were folded into each."""

    def unpack(self, threads: int) -> NDArray[np.int8]:
        """SNPs × samples, with -1 for no call."""
