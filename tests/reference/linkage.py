"""The linkage kernels in plain NumPy and SciPy. Columns are in order along the genome."""

from itertools import combinations, product

import numpy as np
from scipy import ndimage


def cosine(Z):
    lengths = np.linalg.norm(Z, axis=0)
    unit = Z / np.where(lengths > 0, lengths, 1)
    return unit.T @ unit


def segments(positions, chromosomes):
    """The slice of each chromosome and of each environmental factor."""
    alone = np.isnan(positions)
    cuts = np.flatnonzero((chromosomes[1:] != chromosomes[:-1]) | alone[1:] | alone[:-1]) + 1
    return [slice(a, b) for a, b in zip([0, *cuts], [*cuts, len(positions)], strict=True)]


def pair_values(Z, positions, chromosomes, max_distance=75):
    nearness = np.fmax(0, 1 - np.abs(positions[:, None] - positions) / max_distance)
    return cosine(Z) - nearness * (chromosomes[:, None] == chromosomes)


def smooth(block, queue):
    for kind, size in queue:
        if kind == "median":
            block = ndimage.median_filter(block, size, mode="nearest")
        elif kind == "mean":
            block = ndimage.uniform_filter(block, size, mode="nearest")
        else:
            block = ndimage.gaussian_filter(block, (size - 1) / 4, radius=size // 2, mode="nearest")
    return block


def set_values(values, parts, queue, order=2):
    """The filtered value of every set, in an array with an axis for each locus."""
    axes = np.ix_(*[np.arange(len(values))] * order)
    pairs = list(combinations(axes, 2))
    whole = sum(values[a, b] for a, b in pairs) / len(pairs)
    for block in product(parts, repeat=order):
        whole[block] = smooth(whole[block], queue)
    return whole


def clusters(image, parts, threshold):
    """Each one's height, peak, first corner and last corner, highest first."""
    high = np.triu(image >= threshold, 1)
    found = []
    for block in product(parts, repeat=2):
        labels, count = ndimage.label(high[block], np.ones((3, 3)))
        for label in range(1, count + 1):
            cells = np.argwhere(labels == label) + np.array([part.start for part in block])
            peak = cells[image[tuple(cells.T)].argmax()]
            found.append(
                (image[tuple(peak)], *(c.tolist() for c in (peak, cells.min(0), cells.max(0))))
            )
    return sorted(found, key=lambda cluster: (-cluster[0], cluster[1]))


def distinct_peaks(cube, parts, places, separation, top):
    """The highest sets that no neighbour beats, each in a region of its own."""
    rising = (np.diff(np.indices(cube.shape), axis=0) > 0).all(axis=0)
    cube = np.where(rising, cube, -np.inf)
    is_peak = rising.copy()
    for block in product(parts, repeat=cube.ndim):
        is_peak[block] &= cube[block] == ndimage.maximum_filter(cube[block], 3, mode="nearest")
    chosen = []
    for peak in sorted(np.argwhere(is_peak).tolist(), key=lambda peak: -cube[tuple(peak)]):
        if all(np.abs(places[peak] - places[other]).max() > separation for other in chosen):
            chosen.append(peak)
    return chosen[:top]


def standardised(Z, relationships):
    centred = np.array(Z, float)
    for name in set(relationships):
        centred[relationships == name] -= centred[relationships == name].mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    return centred / np.where(lengths > 1e-9, lengths, np.inf)


def too_close(positions, chromosomes):
    close = (chromosomes[:, None] == chromosomes) & (np.abs(positions[:, None] - positions) < 100)
    return close | np.tri(len(positions), dtype=bool)


def interactions(Z, positions, chromosomes, relationships):
    """Every pair's interaction, above the diagonal."""
    unit = standardised(Z, relationships)
    values = unit.T @ unit
    apart = np.zeros(values.shape, int)
    for part in segments(positions, chromosomes):
        cells = np.nan_to_num((positions[part] - positions[part][0]) // 5)
        apart[part, part] = cells - cells[:, None]
    for distance in np.unique(apart[apart > 0]):
        values[apart == distance] -= values[apart == distance].mean()
    return np.where(too_close(positions, chromosomes), np.nan, values)


def crossover_sites(a, b):
    """For two bit words."""
    return [cut for cut in range(1, len(a)) if a[:cut].count("1") == b[:cut].count("1")]
