"""The exhaustive search of all combinations of some SNPs, on threads and ranks."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from epicore import native
from epicore.arrays import Floats, Ints
from epicore.run.loop import Run

if TYPE_CHECKING:
    from epicore._core.genotype import Planes
    from epicore._core.scan import Statistic

SECONDS_PER_CALL = 1e-11  # a cautious guess, for the first batch only


class Leaders:
    """The best hits so far. Ties go to the lower SNP numbers."""

    def __init__(self, top: int, order: int, floor: float = -np.inf) -> None:
        self.top = top
        self.floor = floor
        self._parts: list[tuple[Floats, Ints]] = [(np.empty(0), np.empty((0, order), np.int64))]
        self._unsorted = 0

    def add(self, hits: tuple[Floats, Ints]) -> None:
        self._parts.append(hits)
        self._unsorted += len(hits[0])
        if self._unsorted > self.top // 4:
            self.best()

    def best(self) -> tuple[Floats, Ints]:
        """Merits and combinations, best first."""
        merits = np.concatenate([part[0] for part in self._parts])
        snps = np.concatenate([part[1] for part in self._parts])
        order = np.lexsort((*snps.T[::-1], -merits))[: self.top]
        self._parts, self._unsorted = [(merits[order], snps[order])], 0
        if len(order) == self.top:
            self.floor = merits[order[-1]]
        return self._parts[0]


class Search:
    """Holds the SNPs ready for counting, so that permutations need not prepare them again."""

    def __init__(
        self, planes: Planes, snps: Ints, order: int, threads: int, partners: Ints | None = None
    ) -> None:
        """With `partners`, a combination has one of `snps` and, for pairs, one of `partners`."""
        partners = snps if partners is None else partners
        commonest = planes.counts()[:, :3].max(axis=1)
        # Those only in `snps` come first, and those only in `partners` last; rarest first in each.
        among = np.zeros((2, planes.snps), int)
        among[0, snps] = among[1, partners] = 1
        part, used = among[1] - among[0], np.flatnonzero(among.any(axis=0))
        placed = used[np.lexsort((-commonest[used], part[used]))]
        unpartnered = len(used) - len(partners)
        self.order = order
        self.combinations = math.comb(len(used), order) - sum(
            math.comb(outside, order) for outside in (unpartnered, len(used) - len(snps))
        )
        self._samples = planes.samples
        self._scanner = native.core.scan.Scanner(
            planes, placed, order, len(snps), unpartnered, threads
        )

    def best(
        self, statistic: Statistic, top: int, run: Run, floor: float = -np.inf
    ) -> tuple[Floats, Ints]:
        """The merits and SNP numbers of the `top` best that reach `floor`, best first."""
        leaders = Leaders(top, self.order, floor)
        units = self._scanner.units
        calls = self.combinations * max(self._samples, 100 * 3**self.order)
        run.spread(
            "scanning",
            units,
            lambda batch: self._scanner.scan(statistic, batch, top, leaders.floor, run.threads),
            leaders.add,
            unit_seconds=SECONDS_PER_CALL * calls / max(units, 1),
            state=leaders.best,
        )
        return leaders.best()
