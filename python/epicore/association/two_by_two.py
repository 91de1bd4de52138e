"""The odds ratio and the test of a table of cases and controls, with and without an exposure."""

import math
from typing import NamedTuple

import numpy as np

Z_95 = 1.959963984540054
LEAST_EXPECTED = 5  # Cochran's rule for trusting the chi-square distribution
TIE_TOLERANCE = 1e-7


class OddsRatio(NamedTuple):
    value: float
    low: float
    high: float


class TwoByTwo(NamedTuple):
    exposed_cases: int
    exposed_controls: int
    other_cases: int
    other_controls: int

    def odds_ratio(self) -> OddsRatio:
        """With Woolf's 95% interval. If a cell is empty, a half is added to each (Haldane)."""
        if 0 in self._margins():
            return OddsRatio(math.nan, math.nan, math.nan)
        a, b, c, d = (cell + (0.5 if 0 in self else 0) for cell in map(int, self))
        value = a * d / (b * c)
        spread = math.exp(Z_95 * math.sqrt(1 / a + 1 / b + 1 / c + 1 / d))
        return OddsRatio(value, value / spread, value * spread)

    def p(self) -> float:
        """Pearson's test, or Fisher's where a cell expects fewer than five samples."""
        exposed, other, cases, controls = self._margins()
        small = min(exposed, other) * min(cases, controls) < LEAST_EXPECTED * (cases + controls)
        return self.fisher_p() if small else self.chi_square_p()

    def chi_square(self) -> float:
        """Pearson's statistic, with no continuity correction."""
        a, b, c, d = map(int, self)
        product = math.prod(self._margins())
        return (a + b + c + d) * (a * d - b * c) ** 2 / product if product else 0.0

    def chi_square_p(self) -> float:
        return math.erfc(math.sqrt(self.chi_square() / 2))

    def fisher_p(self) -> float:
        """Two-sided: the chance of a table with these margins that is no likelier than this one."""
        exposed, _, cases, controls = self._margins()
        fewest, most = max(0, exposed - controls), min(exposed, cases)
        k = np.arange(fewest, most, dtype=float)
        ratios = (cases - k) * (exposed - k) / ((k + 1) * (controls - exposed + k + 1))
        logs = np.concatenate([[0], np.cumsum(np.log(ratios))])
        weights = np.exp(logs - logs.max())
        as_rare = logs <= logs[int(self.exposed_cases) - fewest] + TIE_TOLERANCE
        return float(weights[as_rare].sum() / weights.sum())

    def _margins(self) -> tuple[int, int, int, int]:
        a, b, c, d = map(int, self)  # NumPy's integers would overflow in the products
        return a + b, c + d, a + c, b + d
