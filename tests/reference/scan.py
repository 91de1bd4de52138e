from itertools import combinations

import numpy as np
from scipy.special import xlogy
from scipy.stats import chi2


def table(X, y, snps):
    """Counts by class, then by each SNP's genotype, of the samples that have every call."""
    calls = X[:, list(snps)]
    typed = (calls >= 0).all(axis=1)
    shape = (2, *[3] * len(snps))
    cells = np.ravel_multi_index((y[typed], *calls[typed].T), shape)
    return np.bincount(cells, minlength=np.prod(shape)).reshape(shape)


def deviance(counts, expected):
    return 2 * np.sum(xlogy(counts, counts) - xlogy(counts, expected))


def main_effects_deviance(counts):
    """By Newton's method on all nine cells, with a pseudo-inverse for the empty ones."""
    a, b = np.divmod(np.arange(9), 3)
    design = np.column_stack([a == 0, a == 1, a == 2, b == 1, b == 2]).astype(float)
    controls, cases = counts.reshape(2, 9)
    total, logit = controls + cases, np.zeros(9)
    for _ in range(100):
        risk = 1 / (1 + np.exp(-logit))
        gradient = design.T @ (cases - total * risk)
        step = np.linalg.lstsq(design.T * (total * risk * (1 - risk)) @ design, gradient)[0]
        if step @ gradient < 1e-11:
            break
        logit += design @ step / max(1, np.abs(step).max())
    return deviance(counts.reshape(2, 9), total * np.array([1 - risk, risk]))


def g_test(counts):
    flat = counts.reshape(2, -1)
    expected = np.outer(flat.sum(1), flat.sum(0)) / flat.sum()
    return deviance(flat, expected), np.count_nonzero(flat.sum(0)) - 1


def boost(counts, samples):
    rows, columns = (np.count_nonzero(counts.sum(axes)) for axes in [(0, 2), (0, 1)])
    if min(rows, columns) < 2:
        return None
    stat, df = max(0, main_effects_deviance(counts)), (rows - 1) * (columns - 1)
    return {"merit": -chi2.logsf(stat, df), "stat": stat, "df": df, "p": chi2.sf(stat, df)}


def mdr(counts, samples):
    controls, cases = counts.reshape(2, -1)
    gap = np.abs(cases / cases.sum() - controls / controls.sum()).sum()
    stat = 0.5 + counts.sum() / samples * gap / 4
    g, df = g_test(counts)
    return {"merit": stat, "stat": stat, "df": df, "p": chi2.sf(g, df) if df else 1}


STATISTICS = {"boost": boost, "mdr": mdr}


def measure(X, y, snps, stat):
    """One combination's row, or None where the statistic is not defined."""
    counts = table(X, y, snps)
    if not (counts[0].any() and counts[1].any()):
        return None
    row = STATISTICS[stat](counts, len(y))
    return row and {**row, "n": counts.sum()}


def scan(X, y, stat, order=2):
    """The row of every combination of SNPs that vary."""
    varying = [snp for snp, calls in enumerate(X.T) if len(set(calls[calls >= 0])) > 1]
    rows = {snps: measure(X, y, snps, stat) for snps in combinations(varying, order)}
    return {snps: row for snps, row in rows.items() if row}
