import math

import numpy as np

TIE = 1e-9


def differences(X, i, continuous):
    """δ between sample i and every sample, at every feature; NaN where a value is missing."""
    gap = np.abs(X - X[i])
    span = np.fmax.reduce(X) - np.fmin.reduce(X)
    return np.where(continuous, gap / np.where(span > 0, span, 1), np.sign(gap))


def distances_from(delta, i):
    shared = np.count_nonzero(~np.isnan(delta), axis=1)
    distances = np.nansum(delta, axis=1) / np.where(shared, shared, np.nan)
    distances[i] = np.nan
    return distances


def nearest_weights(distances, classes, k):
    weights = np.zeros(len(distances))
    names = [True, False] if classes.dtype == bool else np.unique(classes)
    for name in names:
        own = (classes == name) & ~np.isnan(distances)
        quota = min(k * len(names) * np.mean(classes == name), own.sum())
        if quota:
            edge = np.sort(distances[own])[math.ceil(quota - TIE) - 1]
            inside, tied = own & (distances < edge - TIE), own & (abs(distances - edge) <= TIE)
            weights[inside], weights[tied] = 1, (quota - inside.sum()) / tied.sum()
    return weights


def misses_less_hits(delta, weights, hits, weighting):
    sums = [(weights * side) @ np.nan_to_num(delta) for side in (~hits, hits)]
    if weighting == "counts":
        return sums[0] - sums[1]
    sizes = [(weights * side) @ ~np.isnan(delta) for side in (~hits, hits)]
    usable = (sizes[0] > 0) & (sizes[1] > 0)
    means = [
        total / np.where(usable, size, np.inf) for total, size in zip(sums, sizes, strict=True)
    ]
    return (means[0] - means[1]) / len(delta)


def scores(X, y, method="surf", *, weighting="means", k=10, continuous=False, quantitative=False):
    """X holds floats, with NaN for missing."""
    everyone = range(len(X))
    distances = np.array([distances_from(differences(X, i, continuous), i) for i in everyone])
    known = ~np.isnan(distances)
    mean = np.nansum(distances) / max(1, known.sum())
    total = np.zeros(X.shape[1])
    for i in everyone:
        if not known[i].any():
            continue
        delta, d = differences(X, i, continuous), distances[i]
        hits = np.abs(y - y[i]) < y.std(ddof=1) if quantitative else y == y[i]
        if method == "relieff":
            near = nearest_weights(d, hits if quantitative else y, k)
        elif method.startswith("surf"):
            near, far = d < mean - TIE, d > mean + TIE
        else:
            centre, margin = np.nanmean(d), np.nanstd(d) / 2
            near, far = d < centre - margin - TIE, d > centre + margin + TIE
        total += misses_less_hits(delta, near * 1.0, hits, weighting)
        if method == "surfstar":
            total -= misses_less_hits(delta, far * 1.0, hits, weighting)
        if method == "multisurfstar":
            total += misses_less_hits(1 - delta, far * 1.0, hits, weighting)
    return total


def turf(X, y, batch, keep, continuous=False, **options):
    """The features best first, and the score of each in its last round."""
    continuous = np.broadcast_to(continuous, X.shape[1])
    left, ranked, last = np.arange(X.shape[1]), [], np.empty(X.shape[1])
    while len(left):
        last[left] = scores(X[:, left], y, continuous=continuous[left], **options)
        order = left[np.argsort(-last[left].round(9), kind="stable")]
        staying = max(len(left) - batch, keep) if len(left) > keep else 0
        left, ranked = np.sort(order[:staying]), [*order[staying:], *ranked]
    return np.array(ranked), last
