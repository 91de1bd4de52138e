"""Slow statistical checks of `scan`.

    python bench/scan_checks.py [PART ...] [--studies N] [--mouse FILE.bed] [--asthma FILE.csv]

The parts are false_alarms, screens, covariates, many_covariates, kinship (needs --mouse) and
statsmodels (needs --asthma).
"""

import argparse
from functools import partial
from itertools import combinations

import numpy as np
from scipy import stats

import epicore
from epicore import native
from harness import show

SAMPLES, SNPS = 2100, 200


def false_alarms(args):
    """How often pure noise gives any p_adj under 0.05, and how often `stat` alone would."""
    outcomes = {
        "1:1": lambda rng: np.arange(SAMPLES) % 2,
        "1:20": lambda rng: np.arange(SAMPLES) % 21 == 0,
        "normal": lambda rng: rng.normal(size=SAMPLES),
        "lognormal": lambda rng: rng.lognormal(size=SAMPLES),
    }
    rows = []
    for name, outcome in outcomes.items():
        for stat in ("boost", "logistic", "mdr") if ":" in name else ("anova", "linear", "mdr"):
            if args.stat not in (None, stat):
                continue
            row = [name, stat]
            for low, high in [(0.05, 0.5), (0.002, 0.05)]:
                alarms = np.zeros(2)
                for seed in range(args.studies):
                    rng = np.random.default_rng(seed)
                    X = rng.binomial(2, rng.uniform(low, high, SNPS), (SAMPLES, SNPS))
                    result = epicore.scan(X, outcome(rng), stat=stat, top=20, threads=1)
                    df = result["df"] if stat == "anova" else 1
                    plain = stats.chi2.sf(result["stat"] * df, df) * result.details["combinations"]
                    alarms += [result["p_adj"].min() < 0.05, plain.min() < 0.05]
                shares = [f"{count / args.studies:.1%}" for count in alarms]
                row += [shares[0], "" if stat not in ("anova", "linear") else shares[1]]
            rows.append(row)
    show(["Outcome", "Statistic", "Common", "by `stat` alone", "Rare", "by `stat` alone"], rows)


def awkward_study(rng):
    """Rare alleles, near copies, missing calls, outliers and strong main effects, at any size."""
    samples = rng.choice([25, 200, 5000, 70_000, 600_000], p=[0.3, 0.45, 0.2, 0.04, 0.01])
    snps = rng.integers(15, 70) if samples < 10_000 else 12
    X = rng.binomial(2, np.geomspace(rng.choice([0.003, 0.05, 0.3]), 0.6, snps), (samples, snps))
    for snp in np.flatnonzero(rng.random(snps) < 0.3):
        X[:, snp] = np.where(
            rng.random(samples) < 10 ** rng.uniform(-3, 0), X[:, snp], X[:, snp - 1]
        )
    X = rng.permutation(X, axis=1)
    y = rng.standard_t(rng.choice([1, 3, 100]), samples) + rng.choice([0, 2]) * X[:, 3] * X[:, 4]
    y += X[:, :3] @ rng.normal(size=3) * rng.choice([0, 0.3, 3, 100])
    X[rng.random(X.shape) < rng.choice([0, 0, 0.02, 0.3])] = -1
    X[:2] = [[0], [1]]  # so that every SNP varies
    return X, y


def screens(args):
    """Whether a scan lists just what testing every pair in full would."""
    kernels = ["boost", "logistic", "anova", "linear", "qmdr"]
    wrong = dict.fromkeys(kernels, 0)
    for seed in range(5 * args.studies):
        rng = np.random.default_rng(seed)
        X, trait = awkward_study(rng)
        planes = epicore.read(X).genotypes.planes()
        pairs = np.array(list(combinations(range(X.shape[1]), 2)))
        for kernel in kernels:
            y = (
                trait > np.quantile(trait, rng.choice([0.5, 0.9]))
                if kernel in kernels[:2]
                else trait
            )
            merits = getattr(native.core.scan, kernel)(planes, y).measure(pairs, 1)["merit"]
            top = int(rng.choice([1, 5, 20]))
            best = -np.sort(-merits[~np.isnan(merits)])[:top]
            result = epicore.scan(X, y, stat=kernel.removeprefix("q"), top=top, clump=False)
            found = result["stat"] if kernel == "qmdr" else result["neg_log10_p"] * np.log(10)
            wrong[kernel] += len(found) != len(best) or not np.allclose(found, best, atol=1e-5)
    show(["Statistic", f"Of {5 * args.studies:,} scans, those that miss a row"], wrong.items())


def many_covariates(args):
    """False alarms with few cases for each covariate, of which one bears on the outcome."""
    rows = []
    for samples, count in [(300, 10), (300, 30), (100, 10)]:
        for stat in ("boost", "logistic"):
            alarms = np.zeros(2)
            for seed in range(1000, 1000 + args.studies):
                rng = np.random.default_rng(seed)
                X = rng.binomial(2, rng.uniform(0.1, 0.5, 12), (samples, 12))
                covar = rng.normal(size=(samples, count))
                y = covar[:, 0] + rng.logistic(size=samples) > 0
                result = epicore.scan(X, y, stat=stat, covar=covar, threads=1)
                plain = result["p"].min() * result.details["combinations"]
                alarms += [plain < 0.05, result["p_adj"].min() < 0.05]
            rows.append([samples, count, stat, *(f"{n / args.studies:.1%}" for n in alarms)])
    show(["Samples", "Covariates", "Statistic", "Uncorrected", "By default"], rows)


def covariates(args):
    """How many of the best pairs under the full model the screen without covariates keeps."""
    rng = np.random.default_rng(0)
    samples, snps, top = 1000, 300, 100
    group = np.arange(samples) % 2
    frequencies = rng.uniform(0.15, 0.45, snps)
    rows = []
    for name, effect, drift in [("weak", 0.5, 0), ("strong", 2, 0), ("strong, ancestry", 2, 0.08)]:
        X = rng.binomial(
            2, np.clip(frequencies + drift * np.outer(group - 0.5, rng.normal(size=snps)), 0.02, 1)
        )
        covariate = 2.0 * group - 1 if drift else rng.normal(size=samples)
        liability = effect * covariate + rng.logistic(size=samples)
        for stat in ("boost", "logistic", "anova", "linear"):
            y = liability > 0 if stat in ("boost", "logistic") else liability
            options = {"stat": stat, "covar": covariate, "clump": False}
            full = epicore.scan(X, y, top=snps**2, **options)
            screened = epicore.scan(X, y, top=top, **options)
            kept = np.isin(
                full["snp1"] * snps + full["snp2"], screened["snp1"] * snps + screened["snp2"]
            )
            rows.append([name, stat, kept[:10].sum(), kept[:top].sum()])
    show(["Covariate", "Statistic", "Of the best 10", "Of the best 100"], rows)


def kinship(args):
    """Polygenic traits without interaction, on the genotypes of related mice."""
    study = epicore.read(args.mouse, maf=0.05).take_snps(np.s_[:: args.thin])
    X = np.maximum(study.X, 0).astype(np.float32)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    rows = []
    for name, options in [
        ("anova", {}),
        ("linear", {"stat": "linear"}),
        ("boost", {"stat": "boost"}),
    ]:
        found = []
        for seed in range(args.studies):
            rng = np.random.default_rng(seed)
            genetic = X @ rng.normal(size=X.shape[1]).astype(np.float32)
            y = genetic / genetic.std() + rng.normal(size=len(X))
            result = epicore.scan(
                study, y > 0 if name == "boost" else y, top=3, threads=1, **options
            )
            plain = result["p"].min() * result.details["combinations"]
            found.append([result.details["lambda"], plain < 0.05, result["p_adj"].min() < 0.05])
        inflation, before, after = np.mean(found, axis=0)
        rows.append([name, inflation, f"{before:.0%}", f"{after:.0%}"])
    print(f"{study.samples:,} mice × {len(study.snps):,} SNPs, heritability 0.5\n")
    show(["Statistic", "Mean λ", "False alarms uncorrected", "By default"], rows)


def statsmodels(args):
    """Effects and statistics with covariates, against statsmodels."""
    import pandas as pd

    table, names, rows = pd.read_csv(args.asthma), ["country", "gender", "age", "smoke"], []
    for trait, stat in [("casecontrol", "logistic"), ("casecontrol", "boost"), ("bmi", "linear")]:
        study = epicore.read(args.asthma, trait=trait)
        calls = pd.DataFrame(np.where(study.X < 0, np.nan, study.X), columns=study.snps.names)
        result = epicore.scan(args.asthma, trait=trait, stat=stat, covar=names, top=40, clump=False)
        gaps = []
        for row in result.to_pandas().itertuples():
            frame = table[[trait, *names]].assign(a=calls[row.snp1], b=calls[row.snp2]).dropna()
            fit = partial(fit_glm, frame, f"{trait} ~ {' + '.join(names)}", stat != "linear")
            if stat == "boost":
                gaps.append(
                    [0, fit("C(a) + C(b)").deviance - fit("C(a) * C(b)").deviance - row.stat]
                )
            else:
                model = fit("a * b")
                gaps.append(
                    [model.params["a:b"] - row.effect, model.tvalues["a:b"] ** 2 - row.stat]
                )
        rows.append([stat, *np.abs(gaps).max(axis=0)])
    show(["Statistic", "Largest gap in effect", "In stat"], rows)


def fit_glm(frame, formula, binary, terms):
    from statsmodels.api import GLM, families

    family = families.Binomial() if binary else families.Gaussian()
    return GLM.from_formula(f"{formula} + {terms}", frame, family=family).fit()


def main():
    checks = false_alarms, screens, covariates, many_covariates, kinship, statsmodels
    parts = {part.__name__: part for part in checks}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts)[:4])
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--thin", type=int, default=1, help="use every Nth SNP of the mice")
    parser.add_argument("--stat", help="check the false alarms of this one alone")
    parser.add_argument("--mouse")
    parser.add_argument("--asthma")
    args = parser.parse_args()
    for name in args.parts:
        parts[name](args)


if __name__ == "__main__":
    main()
