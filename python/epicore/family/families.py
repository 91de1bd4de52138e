"""A pedigree with its marker genotypes and their map: what `ibd` takes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from epicore.arrays import Floats, Ints
from epicore.family.pedigree import Pedigree
from epicore.family.sharing import Loci
from epicore.provenance import Origin

MOST_ALLELES = 255

# Markers × people × 2. Each marker's alleles are numbered from 1, and no call is two zeros.
Calls = NDArray[np.uint8]


class CallSource(Protocol):
    """An array of calls, or a file that is unpacked only for the markers that are asked for."""

    def __getitem__(self, markers: Ints, /) -> Calls: ...


@dataclass(frozen=True)
class Families:
    pedigree: Pedigree
    markers: Loci  # a marker with no position (NaN) is not used
    calls: CallSource
    origin: Origin
    # Markers × allele numbers. Frequencies are counted where a row is NaN, or there is no table.
    frequencies: Floats | None = None
    kosambi: bool = False  # whether the map's distances are Kosambi's, not Haldane's
