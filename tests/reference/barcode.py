"""Barcodes by brute force, and the particle swarm, in plain NumPy."""

from fractions import Fraction
from itertools import combinations

import numpy as np

ONE = 1 << 16
STEP = 0x9E3779B97F4A7C15


def brute_force(X, favoured, order):
    """(score, items) of every barcode that someone matches, best first."""
    groups = favoured, ~favoured
    found = []
    for snps in combinations(range(X.shape[1]), order):
        calls = X[:, snps]
        called = (calls >= 0).all(1)
        cells = calls[called] @ 3 ** np.arange(order)
        counts = [np.bincount(cells[group[called]], minlength=3**order) for group in groups]
        sizes = [max(1, int(count.sum())) for count in counts]
        rate = min(Fraction(int(called[group].sum()), int(group.sum())) for group in groups)
        for cell in np.unique(cells).tolist():
            a, b = (Fraction(int(count[cell]), n) for count, n in zip(counts, sizes, strict=True))
            items = [3 * snp + cell // 3**k % 3 for k, snp in enumerate(snps)]
            found.append((float(rate * (a - b)), items))
    return sorted(found, key=lambda row: (-row[0], row[1]))


def scramble(bits):
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
    return bits ^ bits >> 31


def random_bits(seed, stream, block):
    """SplitMix64, `block` draws at a time."""
    state = scramble(scramble(np.array([seed], np.uint64) + STEP) + stream)
    steps = np.arange(1, block + 1, dtype=np.uint64) * STEP
    while True:
        states = state + steps
        yield scramble(states)
        state = states[-1:]


class Scorer:
    """Scores many barcodes at once, from a table of who carries each item."""

    def __init__(self, X, favoured):
        groups = [X[favoured].T.copy(), X[~favoured].T.copy()]
        self.snps = X.shape[1]
        self.sizes = [group.shape[1] for group in groups]
        self.called = [group >= 0 for group in groups] if (X < 0).any() else None
        self.carriers = [
            (group[:, None] == np.arange(3)[:, None]).reshape(-1, group.shape[1])
            for group in groups
        ]

    def __call__(self, items):
        a, b = (table[items].all(1).sum(1) for table in self.carriers)
        m, n = [table[items // 3].all(1).sum(1) for table in self.called or []] or self.sizes
        scale = np.maximum(self.sizes[0] * n, self.sizes[1] * m)
        return np.where(a + b > 0, (a * n - b * m) / np.maximum(scale, 1), -np.inf)


def swarm(score, order, particles=50, iterations=100, seed=0):
    """The best (score, items) that the swarm meets. Coordinates are in units of 1 / ONE."""
    extents = np.repeat([score.snps * ONE, 3 * ONE], order)
    moves = (
        b.reshape(-1, particles).T.copy()
        for b in random_bits(seed, 2 * order, particles * 2 * order)
    )
    redraws = (
        bits * score.snps * ONE >> 64
        for block in random_bits(seed, 2 * order + 1, 1024)
        for bits in block.tolist()
    )
    met = []

    def evaluate(x):
        snps = x[:, :order].tolist()
        for row in snps:
            taken = set()
            for k in range(order):
                while row[k] // ONE in taken:
                    row[k] = next(redraws)
                taken.add(row[k] // ONE)
        x[:, :order] = snps
        items = np.sort(3 * (x[:, :order] // ONE) + x[:, order:] // ONE)
        scores = score(items)
        met.append((-scores.max(), min(items[scores == scores.max()].tolist())))
        return scores

    bits = next(moves)
    x, v = (bits >> 16).astype(np.int64) % extents, (bits % ONE).astype(np.int64)
    best_scores = evaluate(x)
    best = x.copy()
    first, last = 9 * ONE // 10, 4 * ONE // 10
    for t in range(iterations):
        inertia = first - (first - last) * t // max(iterations - 1, 1)
        bits = next(moves)
        r1, r2 = (bits % ONE).astype(np.int64), (bits // ONE % ONE).astype(np.int64)
        v = (inertia * v + 2 * r1 * (best - x) + 2 * r2 * (best[best_scores.argmax()] - x)) // ONE
        v = np.clip(v, -extents // 2, extents // 2)
        x = np.clip(x + v, 0, extents - 1)
        scores = evaluate(x)
        better = scores > best_scores
        best[better], best_scores[better] = x[better], scores[better]
    loss, items = min(met)
    return -loss, items
