from itertools import combinations

import numpy as np
from scipy.special import xlogy
from scipy.stats import chi2, f, ttest_ind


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
    g, df = deviance(flat, expected), np.count_nonzero(flat.sum(0)) - 1
    pearson = ((flat - expected)[expected > 0] ** 2 / expected[expected > 0]).sum()
    return g, df, chi2.sf(min(g, pearson), df) if df else 1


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
    _, df, p = g_test(counts)
    return {"merit": stat, "stat": stat, "df": df, "p": p}


def fit_logistic(design, y):
    """The deviance, coefficients and their covariance."""
    beta = np.zeros(design.shape[1])
    ridge = 1e-13 * np.eye(
        len(beta)
    )  # where the classes separate, the variance is all but infinite
    for _ in range(100):
        risk = 1 / (1 + np.exp(-design @ beta))
        covariance = np.linalg.inv(design.T * (risk * (1 - risk)) @ design + ridge)
        step = covariance @ design.T @ (y - risk)
        if step @ design.T @ (y - risk) < 1e-11:
            break
        beta += step / max(1, np.abs(step).max() / 2)
    return 2 * np.logaddexp(0, design @ beta * (1 - 2 * y)).sum(), beta, covariance


def independent_columns(design):
    kept = []
    for column in range(design.shape[1]):
        if np.linalg.matrix_rank(design[:, [*kept, column]]) > len(kept):
            kept.append(column)
    return design[:, kept]


def designs(calls, covariates, dosages):
    """The model of main effects, and that with the interaction after them."""
    a, b = ((x[:, None] * 1.0 if dosages else (x[:, None] == [1, 2]) * 1.0) for x in calls.T)
    main = independent_columns(np.column_stack([np.ones(len(calls)), covariates, a, b]))
    return main, independent_columns(
        np.column_stack([main, *(a * column[:, None] for column in b.T)])
    )


def logistic_test(calls, y, covariates, dosages):
    main, full = designs(calls, covariates, dosages)
    df = full.shape[1] - main.shape[1] if dosages else np.prod([len(set(x)) - 1 for x in calls.T])
    if df == 0 or len(set(y)) < 2:
        return None
    loss, beta, covariance = fit_logistic(full, y)
    ratio = max(0, fit_logistic(main, y)[0] - loss)
    row = {"stat": ratio, "df": df, "n": len(y)}
    if dosages:
        row |= {"effect": beta[-1], "se": covariance[-1, -1] ** 0.5}
        row["stat"] = (row["effect"] / row["se"]) ** 2
    return row | {"p": chi2.sf(min(ratio, row["stat"]), df)}


def in_large_cells(calls):
    cells = np.unique(calls, axis=0, return_inverse=True)[1]
    return np.bincount(cells)[cells] >= 5


def linear_test(calls, y, covariates, dosages):
    if not dosages:
        calls, y, covariates = (values[in_large_cells(calls)] for values in (calls, y, covariates))
    if len(y) == 0:
        return None
    main, full = designs(calls, covariates, dosages)
    df, residual_df = full.shape[1] - main.shape[1], len(y) - full.shape[1]
    if df == 0 or residual_df < 1:
        return None
    solver = np.linalg.pinv(full)
    beta, free = solver @ y, 1 - np.einsum("ij,ji->i", full, solver)
    residuals, tested = y - full @ beta, solver[-df:]
    variance = residuals @ residuals / residual_df
    stat = beta[-df:] @ np.linalg.solve(tested @ tested.T, beta[-df:]) / df / variance
    if np.abs(tested[:, free < 1e-8]).max(initial=0) > 1e-8:
        wald = 0
    else:
        spread = tested * (residuals / np.maximum(free, 1e-3))
        wald = beta[-df:] @ np.linalg.solve(spread @ spread.T, beta[-df:]) / df
    resting_on = np.floor(np.sum(tested**2) ** 2 / np.sum(tested**4) + 1e-6)
    wald_df = np.clip(resting_on - 1, 1, residual_df) if dosages else residual_df
    p = max(f.sf(stat, df, residual_df), f.sf(wald, df, wald_df))
    row = {"stat": stat, "df": df, "n": len(y), "p": p}
    return row | ({"effect": beta[-1], "se": abs(beta[-1]) / stat**0.5} if dosages else {})


def qmdr(calls, y):
    if len(y) < 3:
        return None
    cells = np.unique(calls, axis=0, return_inverse=True)[1]
    high = (np.bincount(cells, y) / np.bincount(cells) > y.mean() + 1e-12)[cells]
    stat = ttest_ind(y[high], y[~high]).statistic if high.any() else 0
    large = [y[cells == cell] for cell in np.unique(cells[in_large_cells(calls)])]
    row = {"merit": stat, "stat": stat, "df": max(0, len(large) - 1), "n": len(y), "p": 1}
    if row["df"]:
        means = np.array([own.mean() for own in large])
        residual_df = sum(map(len, large)) - len(large)
        pooled = sum(len(own) * own.var() for own in large) / residual_df
        weights = [min((len(own) - 1) / own.var(ddof=1), len(own) / pooled) for own in large]
        wald = weights @ (means - np.average(means, weights=weights)) ** 2 / row["df"]
        row["p"] = f.sf(wald, row["df"], residual_df)
    return row


def info(counts, samples):
    g, df, p = g_test(counts)
    stat = g / (2 * counts.sum())
    return {"merit": stat, "stat": stat, "df": df, "p": p}


STATISTICS = {"boost": boost, "mdr": mdr, "info": info}


def measure(X, y, snps, stat, covariates=None):
    """One combination's row, or None where the statistic is not defined."""
    if stat in STATISTICS and covariates is None:
        counts = table(X, y, snps)
        if not (counts[0].any() and counts[1].any()):
            return None
        row = STATISTICS[stat](counts, len(y))
        return row and {**row, "n": counts.sum()}
    calls = X[:, list(snps)]
    typed = (calls >= 0).all(axis=1)
    if stat == "qmdr":
        return qmdr(calls[typed], y[typed])
    others = np.empty((len(y), 0)) if covariates is None else covariates
    test = logistic_test if stat in ("boost", "logistic") else linear_test
    row = test(calls[typed], y[typed], others[typed], stat in ("logistic", "linear"))
    return row and row | {"merit": -np.log(row["p"])}


def scan(X, y, stat, order=2, covariates=None):
    """The row of every combination of SNPs that vary."""
    varying = [snp for snp, calls in enumerate(X.T) if len(set(calls[calls >= 0])) > 1]
    rows = {snps: measure(X, y, snps, stat, covariates) for snps in combinations(varying, order)}
    return {snps: row for snps, row in rows.items() if row}
