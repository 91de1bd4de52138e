"""How well a model's high and low cells predict the outcome."""

import math

import numpy as np

from epicore.arrays import Bools, Floats, Ints
from epicore.association.cells import HIGH, LOW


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
