"""IBD by brute force: every meiosis is a bit, and every founder allele takes every value."""

from itertools import product

import numpy as np


def founder_alleles(parents):
    """Inheritance vectors × people × 2, and the vectors' bits. A founder's parents are -1."""
    meioses = 2 * sum(father >= 0 for father, _ in parents)
    bits = np.array(list(product([0, 1], repeat=meioses)))
    sources = np.zeros((len(bits), len(parents), 2), int)
    columns, labels = iter(bits.T), iter(range(2 * len(parents)))
    for person, couple in enumerate(parents):
        for side, parent in enumerate(couple):
            if parent < 0:
                sources[:, person, side] = next(labels)
            else:
                sources[:, person, side] = np.where(next(columns), *sources[:, parent].T)
    return sources, bits


def marker_likelihood(sources, calls, frequencies):
    values = np.array(list(product(range(1, len(frequencies)), repeat=sources.max() + 1)), np.uint8)
    fits = np.ones((len(values), len(sources)), bool)
    for person, (a, b) in enumerate(calls):
        if a:
            x, y = values[:, sources[:, person, 0]], values[:, sources[:, person, 1]]
            fits &= ((x == a) & (y == b)) | ((x == b) & (y == a))
    return frequencies[values].prod(axis=1) @ fits


def sharing(sources, a, b):
    """Inheritance vectors × 3: whether two people share 0, 1 or 2 alleles."""
    return np.eye(3)[(sources[:, a, :, None] == sources[:, b, None, :]).sum(axis=(1, 2))]


def ibd(parents, pairs, calls, frequencies, positions, points):
    """Pairs × points × 3 probabilities, and the markers that have a Mendelian error."""
    sources, bits = founder_alleles(parents)
    likelihoods = [
        marker_likelihood(sources, *each) for each in zip(calls, frequencies, strict=True)
    ]
    errors = [marker for marker, likelihood in enumerate(likelihoods) if not likelihood.any()]

    def evidence(markers, point):
        belief = np.ones(len(sources))
        for marker, following in zip(markers, [*positions[markers[1:]], point], strict=False):
            theta = (1 - np.exp(-abs(following - positions[marker]) / 50)) / 2
            belief = belief if marker in errors else belief * likelihoods[marker]
            for meiosis in range(bits.shape[1]):
                belief = belief.reshape(2**meiosis, 2, -1)
                belief = ((1 - theta) * belief + theta * belief[:, ::-1]).ravel()
            belief /= belief.sum()
        return belief

    order = np.argsort(positions)
    posteriors = np.array(
        [
            evidence(order[positions[order] <= point], point)
            * evidence(order[positions[order] > point][::-1], point)
            for point in points
        ]
    )
    posteriors /= posteriors.sum(axis=1, keepdims=True)
    return np.array([posteriors @ sharing(sources, *pair) for pair in pairs]), errors


def thin(calls, positions, window, neighbours, chi_square, r_squared):
    commonest = [1 + np.bincount(marker.ravel(), minlength=2)[1:].argmax() for marker in calls]
    copies = (calls == np.reshape(commonest, (-1, 1, 1))).sum(axis=2)
    typed = calls[..., 0] > 0

    def in_ld(a, b):
        x, y = copies[[a, b]][:, typed[a] & typed[b]]
        if abs(positions[a] - positions[b]) > window or len(set(x)) < 2 or len(set(y)) < 2:
            return False
        table = np.bincount(3 * x + y, minlength=9).reshape(3, 3)
        expected = np.outer(table.sum(1), table.sum(0))[table > 0] / len(x)
        ratio = 2 * np.sum(table[table > 0] * np.log(table[table > 0] / expected))
        r2 = np.corrcoef(x, y)[0, 1] ** 2
        return r2 > r_squared and min(len(x) * r2, ratio) > chi_square

    kept = np.zeros(len(calls), bool)
    for marker in np.argsort((copies - 2 * typed).sum(axis=1), kind="stable"):
        chosen = np.flatnonzero(kept)
        near = [*chosen[chosen < marker][-neighbours:], *chosen[chosen > marker][:neighbours]]
        kept[marker] = not any(in_ld(marker, other) for other in near)
    return kept
