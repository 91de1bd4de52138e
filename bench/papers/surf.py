"""The SURF paper's Figures 2 and 3: python bench/papers/surf.py [--models FILE] [--figure FILE]

Each study has 1,000 SNPs, of which two interact with no main effects. A method succeeds at a
percentile if it ranks both above it. The design has five models at each of six heritabilities,
three sample sizes and 100 studies of each: about 40 minutes on one core.
"""

import csv
import sys
from argparse import ArgumentParser
from functools import partial
from itertools import product
from multiprocessing import Pool
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import fisher_exact

import epicore

sys.path.append(str(Path(__file__).parents[1]))
from harness import cores, show

SNPS, FREQUENCY, MODELS = 1000, 0.4, 5
HERITABILITIES = (0.025, 0.05, 0.1, 0.2, 0.3, 0.4)
SAMPLES = (800, 1600, 3200)
METHODS = {
    "ReliefF": {"method": "relieff"},
    "SURF": {},
    "TuRF": {"method": "relieff", "turf": True},
    "SURF & TuRF": {"turf": True},
}
NAMES = [*METHODS, "exact scan"]
CLAIMS = [("SURF", "ReliefF"), ("TuRF", "SURF"), ("SURF & TuRF", "TuRF")]
TESTED_PERCENTILES = (99, 95, 75)
TOP_PAIRS = 5  # hold at most the ten SNPs of the 99th percentile


def penetrances(path):
    """Heritabilities × models: from a table with the columns maf, h2_nominal and f00 to f22."""
    if path is None:
        draw = partial(epicore.simulate.snps, 10, 2, maf=FREQUENCY)
        return [[draw(heritability=h, seed=s).model for s in range(MODELS)] for h in HERITABILITIES]
    with path.open() as stream:
        rows = [
            row for row in csv.DictReader(stream, delimiter="\t") if float(row["maf"]) == FREQUENCY
        ]
    return [
        [
            [[float(row[f"f{a}{b}"]) for b in range(3)] for a in range(3)]
            for row in rows
            if float(row["h2_nominal"]) == h
        ]
        for h in HERITABILITIES
    ]


def worse_ranks(models, case):
    """For each method, the rank of the worse placed of the two SNPs."""
    _, size, level, model = case
    seed = int(np.ravel_multi_index(case, (10**6, len(SAMPLES), len(HERITABILITIES), MODELS)))
    made = epicore.simulate.snps(
        SAMPLES[size], SNPS, penetrance=models[level][model], maf=FREQUENCY, seed=seed
    )
    ranks = []
    for options in METHODS.values():
        result = epicore.rank(made.study, threads=1, **options)
        ranks.append(int(result["rank"][np.isin(result["snp"], made.planted_names)].max()))
    pairs = epicore.scan(made.study, top=TOP_PAIRS, clump=False, threads=1)
    found = tuple(made.planted_names) in zip(pairs["snp1"], pairs["snp2"], strict=True)
    return [*case, *ranks, 2 * TOP_PAIRS if found else SNPS]


def collect(args):
    """Samples × heritabilities × studies × methods. Finished studies are kept in `args.log`."""
    shape = (args.studies, len(SAMPLES), len(HERITABILITIES), MODELS)
    rows = np.loadtxt(args.log, int, ndmin=2).tolist() if args.log.exists() else []
    cases = list(product(*map(range, shape)))
    with Pool(args.processes) as pool, args.log.open("a") as log:
        for row in pool.imap(partial(worse_ranks, penetrances(args.models)), cases[len(rows) :]):
            print(*row, file=log, flush=True)
            rows.append(row)
    ranks = np.array(rows[: len(cases)])[:, 4:].reshape(*shape, len(NAMES))
    return ranks.transpose(1, 2, 0, 3, 4).reshape(*shape[1:3], -1, len(NAMES))


def successes(ranks, percentile):
    return ranks <= SNPS * (100 - percentile) / 100


def print_tables(ranks):
    print("Both SNPs above the 99th, 95th and 75th percentiles, in % of studies\n")
    rows = []
    for (size, samples), (level, h) in product(enumerate(SAMPLES), enumerate(HERITABILITIES)):
        rates = np.array(
            [100 * successes(ranks[size, level], p).mean(0) for p in TESTED_PERCENTILES]
        )
        cells = [" / ".join(f"{rate:.0f}" for rate in own) for own in rates.T]
        rows.append([f"{samples:,}", h, *cells[:-1], f"{rates[0, -1]:.0f}"])
    show(["Samples", "h²", *NAMES], rows)

    print("Of the 18 settings, those where Fisher's test has p ≤ 0.05 for / against the claim\n")
    rows, studies = [], ranks.shape[2]
    for better, worse in CLAIMS:
        row = [f"{better} beats {worse}"]
        for percentile in TESTED_PERCENTILES:
            counts = successes(ranks, percentile).sum(2).reshape(-1, len(NAMES))
            pairs = counts[:, [NAMES.index(better), NAMES.index(worse)]]
            signs = [
                np.sign(a - b)
                for a, b in pairs
                if fisher_exact([[a, studies - a], [b, studies - b]]).pvalue <= 0.05
            ]
            row.append(f"{signs.count(1)} / {signs.count(-1)}")
        rows.append(row)
    show(["The paper's claim", *(f"{p}th" for p in TESTED_PERCENTILES)], rows)


def draw(ranks, path):
    percentiles = np.arange(99, 49, -1)
    figure, axes = plt.subplots(
        *ranks.shape[:2], figsize=(15, 7.5), sharex=True, sharey=True, layout="constrained"
    )
    for size, level in np.ndindex(axes.shape):
        rates = [100 * successes(ranks[size, level], p).mean(0) for p in percentiles]
        axes[size, level].plot(
            percentiles, rates, label=[*METHODS, f"exact scan, top {TOP_PAIRS} pairs"]
        )
        axes[size, level].set(
            title=f"n = {SAMPLES[size]:,}, h² = {HERITABILITIES[level]}", xlim=(99, 50)
        )
    figure.supxlabel("percentile")
    figure.supylabel("studies with both SNPs above it, %")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    figure.savefig(path, dpi=100)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, help="penetrance tables (default: random ones)")
    parser.add_argument("--studies", type=int, default=100, help="for each model and sample size")
    parser.add_argument("--processes", type=int, default=cores())
    parser.add_argument("--log", type=Path, default=Path("surf-ranks.txt"), help="to go on from")
    parser.add_argument("--figure", default="surf.png")
    args = parser.parse_args()
    ranks = collect(args)
    print_tables(ranks)
    draw(ranks, args.figure)


if __name__ == "__main__":
    main()
