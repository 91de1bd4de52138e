"""Cross-validated MDR by brute force, in exact fractions."""

from collections import Counter
from fractions import Fraction
from itertools import combinations


def typed(X, y, snps):
    """The cell and class of each sample that has every call."""
    rows = zip(map(tuple, X[:, list(snps)].tolist()), y.tolist(), strict=True)
    return [(cell, case) for cell, case in rows if min(cell) >= 0]


def labels(X, y, snps):
    """Whether each cell that has samples is high-risk."""
    counts = Counter(typed(X, y, snps))
    controls, cases = (sum(n for (_, c), n in counts.items() if c == case) for case in (0, 1))
    return {cell: counts[cell, 1] * controls >= counts[cell, 0] * cases for cell, _ in counts}


def accuracy(high, X, y, snps):
    samples, half = typed(X, y, snps), Fraction(1, 2)
    credit = [
        [half if cell not in high else high[cell] == case for cell, c in samples if c == case]
        for case in (0, 1)
    ]
    if not all(credit):
        return half
    balanced = sum(Fraction(sum(own)) / len(own) for own in credit) / 2
    return half + (balanced - half) * len(samples) / len(y)


def cross_validate(X, y, fold, order):
    """Each fold's winner, with its training and testing accuracy."""
    rows = []
    for number in range(max(fold) + 1):
        train, test = (X[fold != number], y[fold != number]), (X[fold == number], y[fold == number])
        scores = {
            snps: accuracy(labels(*train, snps), *train, snps)
            for snps in combinations(range(X.shape[1]), order)
        }
        best = max(scores, key=scores.get)
        rows.append((best, scores[best], accuracy(labels(*train, best), *test, best)))
    return rows
