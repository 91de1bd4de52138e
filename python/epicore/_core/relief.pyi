from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from epicore.arrays import Floats, Ints

from .genotype import Planes

class Neighbourhood:
    mean_distance: ClassVar[Neighbourhood]
    own_spread: ClassVar[Neighbourhood]
    nearest: ClassVar[Neighbourhood]

class Reuse:
    nothing: ClassVar[Reuse]
    distances: ClassVar[Reuse]
    everything: ClassVar[Reuse]

class Relief:
    def __init__(
        self,
        planes: Planes,
        measurements: NDArray[np.float32],
        neighbourhood: Neighbourhood,
        far_term: bool,
        nearest: int,
        by_counts: bool,
        reuse: Reuse,
        memory: int,
        threads: int,
    ) -> None: ...
    @property
    def units(self) -> int: ...
    @property
    def score_step(self) -> float: ...
    def set_outcome(self, values: Floats, tolerance: float | None) -> None: ...
    def drop(self, features: Ints, threads: int) -> None: ...
    def known_mean_distance(self) -> float | None: ...
    def sum_distances(self, units: Ints, threads: int) -> Floats:
        """Units × 2: the sum of the distances to later samples, and their number."""

    def score(self, units: Ints, mean_distance: float, threads: int) -> Ints: ...
