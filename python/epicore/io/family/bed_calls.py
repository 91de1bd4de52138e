"""A PLINK .bed as the calls of a family study."""

from dataclasses import dataclass

import numpy as np

from epicore.arrays import Ints
from epicore.data.families import Calls
from epicore.data.genotypes import Genotypes
from epicore.data.pedigree import ADDED

CELLS_AT_A_TIME = 1 << 18
# By the .bed's two-bit code: the .bim's first allele is 1, and its second is 2.
CALLS = np.array([(1, 1), (0, 0), (1, 2), (2, 2)], np.uint8)
NO_CALL = 1


@dataclass(frozen=True)
class BedCalls:
    genotypes: Genotypes
    rows: Ints  # each person's in the .fam, or ADDED

    def __call__(self, markers: Ints, people: Ints) -> Calls:
        rows = self.rows[people]
        places, shifts = rows // 4, (2 * (rows % 4)).astype(np.uint8)
        calls = np.empty((len(markers), len(people), 2), np.uint8)
        step = max(1, CELLS_AT_A_TIME // len(self.rows))
        for start in range(0, len(markers), step):
            part = slice(start, start + step)
            codes = self.genotypes.bed[markers[part]].take(places, axis=1) >> shifts & 3
            codes[:, rows == ADDED] = NO_CALL
            CALLS.take(codes, axis=0, out=calls[part], mode="clip")
        return calls
