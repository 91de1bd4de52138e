"""An MDR model: each cell of some SNPs' genotype table is called high or low."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from epicore.arrays import Bools, Floats, Ints
from epicore.association.two_by_two import TwoByTwo

HIGH, UNKNOWN, LOW = 1, 0, -1
NO_CELL = -1


def cells_of(calls: NDArray[np.int8]) -> Ints:
    """Each sample's cell, with the last SNP changing fastest; NO_CELL if it lacks a call."""
    numbers = calls @ 3 ** np.arange(calls.shape[1])[::-1]
    return np.where((calls < 0).any(axis=1), NO_CELL, numbers)


@dataclass(frozen=True)
class Model:
    samples: Ints  # in each cell
    sums: Floats  # of the outcome in each cell, which for 0 and 1 counts the cases

    @classmethod
    def fit(cls, cells: Ints, y: Floats, order: int) -> Model:
        size = 3**order + 1
        sums = np.bincount(cells + 1, y, size).astype(float)
        return cls(np.bincount(cells + 1, minlength=size)[1:], sums[1:])

    @property
    def labels(self) -> Ints:
        """A cell is high if its mean outcome is at least that of all cells together."""
        high = self.sums * self.samples.sum() >= self.samples * self.sums.sum()
        return np.where(self.samples == 0, UNKNOWN, np.where(high, HIGH, LOW))

    def predict(self, cells: Ints) -> Ints:
        return np.append(self.labels, UNKNOWN)[cells]

    def two_by_two(self) -> TwoByTwo:
        """Cases and controls in the high cells, then in the low."""
        high, classes = self.labels == HIGH, (self.sums, self.samples - self.sums)
        return TwoByTwo(*(int(counts[side].sum()) for side in (high, ~high) for counts in classes))


def balanced_accuracy(predicted: Ints, y: Floats, called: Bools) -> float:
    """Unknown cells count half, and so does the share of samples that lack a call."""
    cases, controls = predicted[called & (y == 1)], predicted[called & (y == 0)]
    if not (len(cases) and len(controls)):
        return 0.5
    gap = cases.sum() / len(cases) - controls.sum() / len(controls)
    return float(0.5 + np.count_nonzero(called) / len(y) * gap / 4)


def t_statistic(predicted: Ints, y: Floats) -> float:
    """Student's, for the high samples against the low."""
    high, low = y[predicted == HIGH], y[predicted == LOW]
    if not (len(high) and len(low)) or len(high) + len(low) < 3:
        return 0.0
    variance = (len(high) * high.var() + len(low) * low.var()) / (len(high) + len(low) - 2)
    error, gap = math.sqrt(variance * (1 / len(high) + 1 / len(low))), high.mean() - low.mean()
    return float(gap / error if error else math.copysign(math.inf, gap) if gap else 0)
