"""The power of the GP paper's three initialisers: python bench/papers/gp.py [--figure FILE]

Each data set has one pair with no main effects, at allele frequencies of 0.4 and 0.6, among noise.
--models takes a table of published penetrance functions (columns maf, h2_nominal and f00 to f22);
without it, each data set has a random pure model. The paper does not give its numbers of samples
and SNPs, or its powers: only which differences were significant.
"""

import sys
from argparse import ArgumentParser
from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import epicore
from epicore.association.two_by_two import TwoByTwo

sys.path.append(str(Path(__file__).parents[1]))
from harness import show

HERITABILITIES = (0.025, 0.05, 0.1, 0.2, 0.3, 0.4)
INITS = ("random", "exhaustive", "expert")
FITNESSES = {"accuracy alone": 0, "with expert knowledge": 1}
CLAIMS = {
    ("exhaustive", "random"): "no difference in most cases",
    ("expert", "random"): "better at every heritability",
    ("expert", "exhaustive"): "better at every heritability",
}


def models_of(heritability, path):
    if path is None:
        return [{"heritability": heritability}]
    table = np.genfromtxt(path, names=True)
    rows = table[(table["maf"] == 0.4) & (table["h2_nominal"] == heritability)]
    return [{"penetrance": [[row[f"f{a}{b}"] for b in range(3)] for a in range(3)]} for row in rows]


def successes(heritability, args):
    """How often each search puts the planted pair first."""
    models = models_of(heritability, args.models)
    found = dict.fromkeys([*product(FITNESSES, INITS), "scan"], 0)
    for number in range(args.datasets):
        seed = round(heritability * 1000) * 100_000 + number
        simulated = epicore.simulate.snps(
            args.samples, args.snps, seed=seed, **models[number % len(models)]
        )
        study, shared = simulated.study, {"top": 1, "threads": args.threads}
        turf = epicore.rank(study, turf=True, threads=args.threads)  # once for all six runs
        results = {"scan": epicore.scan(study, stat="mdr", **shared)}
        for (fitness, weight), init in product(FITNESSES.items(), INITS):
            scores = turf if weight or init == "expert" else None
            results[fitness, init] = epicore.gp(
                study,
                init=init,
                expert_weight=weight,
                scores=scores,
                permutations=0,
                seed=seed,
                **shared,
            )
        for key, result in results.items():
            found[key] += [result["snp1"][0], result["snp2"][0]] == simulated.planted_names
    return found


def print_tables(counts, datasets):
    def p(found, fitness, a, b):
        wins = found[fitness, a], found[fitness, b]
        return TwoByTwo(*wins, *(datasets - own for own in wins)).chi_square_p()

    verdicts = []
    for fitness in FITNESSES:
        print(f"Fitness: {fitness}. Power in {datasets} data sets, and chi-square tests.\n")
        keys = [*((fitness, init) for init in INITS), "scan"]
        show(
            ["h²", *INITS, "exact scan", *(f"p, {a} v {b}" for a, b in CLAIMS)],
            [
                [
                    h2,
                    *(f"{found[key] / datasets:.0%}" for key in keys),
                    *(f"{p(found, fitness, *pair):.2g}" for pair in CLAIMS),
                ]
                for h2, found in counts.items()
            ],
        )
        for (a, b), claim in CLAIMS.items():
            gaps = [
                f[fitness, a] - f[fitness, b]
                for f in counts.values()
                if p(f, fitness, a, b) <= 0.05
            ]
            here = (
                f"better at {sum(gap > 0 for gap in gaps)}, worse at {sum(gap < 0 for gap in gaps)}"
            )
            verdicts.append([fitness, f"{a} v {b}", claim, f"{here} of {len(counts)}"])
    show(["fitness", "comparison", "paper", "here (p ≤ 0.05)"], verdicts)


def draw(counts, args):
    figure, panels = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
    places = np.arange(len(counts))

    def power(key):
        return [100 * found[key] / args.datasets for found in counts.values()]

    for panel, fitness in zip(panels, FITNESSES, strict=True):
        for shift, init in zip((-0.27, 0, 0.27), INITS, strict=True):
            panel.bar(places + shift, power((fitness, init)), 0.27, label=init)
        panel.plot(
            places, power("scan"), "k_", markersize=36, markeredgewidth=1.5, label="exact scan"
        )
        panel.set_xticks(places, list(counts))
        panel.set(title=f"Fitness: {fitness}", xlabel="Heritability", ylim=(0, 104))
    panels[0].set_ylabel("Data sets with the pair first (%)")
    figure.legend(
        *panels[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=4,
        frameon=False,
        markerscale=0.5,
    )
    figure.suptitle(
        f"Power of the initialisers, with {args.samples:,} samples and {args.snps:,} SNPs"
    )
    figure.savefig(args.figure, dpi=150)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--figure", type=Path, default=Path("gp.png"))
    parser.add_argument("--models", type=Path)
    parser.add_argument("--datasets", type=int, default=100, help="for each heritability")
    parser.add_argument("--heritability", type=float, nargs="+", default=HERITABILITIES)
    parser.add_argument("--samples", type=int, default=1600)
    parser.add_argument("--snps", type=int, default=1000)
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    counts = {heritability: successes(heritability, args) for heritability in args.heritability}
    print_tables(counts, args.datasets)
    draw(counts, args)
    print(f"wrote {args.figure}")


if __name__ == "__main__":
    main()
