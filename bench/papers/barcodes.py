"""The barcode paper's Table 3 and Figure 2: python bench/papers/barcodes.py [--figure FILE]

The paper rebuilt 5,000 cases and 5,000 controls from the published genotype counts of 27 SNPs in
4,373 cases and 4,556 controls. Those counts are not at hand, so counts of that size are drawn with
the same allele frequencies in both groups. Whatever is found here is chance.
"""

import sys
from argparse import ArgumentParser
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import epicore

sys.path.append(str(Path(__file__).parents[1]))
from harness import show

SNPS, CASES, CONTROLS = 27, 4373, 4556
# The paper's text gives the two ends of its table, and says that every row has p < 0.05.
CLAIMS = {2: (135, 0.875), 9: (11, 0.388)}


def published_counts(seed):
    rng = np.random.default_rng(seed)
    p = rng.uniform(0.1, 0.5, SNPS)
    shares = np.transpose([(1 - p) ** 2, 2 * p * (1 - p), p**2])
    return np.stack([rng.multinomial(size, shares) for size in (CASES, CONTROLS)], axis=1)


def print_tables(results):
    for name, result in results.items():
        print(f"{name}\n")
        columns = list(result)[: list(result).index("p_adj") + 1]
        rows = [
            [*row, "{}, {}".format(*CLAIMS[row[0]]) if row[0] in CLAIMS else ""]
            for row in zip(*(result[column].tolist() for column in columns), strict=True)
        ]
        show([*columns, "paper's difference, OR"], rows)
    show(
        ["orders 2 to 9", "difference", "odds ratio", "rows with p < 0.05", "with p_adj < 0.05"],
        [
            ["Paper", *(f"{a} to {b}" for a, b in zip(*CLAIMS.values(), strict=True)), 8, ""],
            *(
                [
                    name,
                    "{} to {}".format(*result["difference"][[0, -1]]),
                    "{:.3f} to {:.3f}".format(*result["odds_ratio"][[0, -1]]),
                    *(np.count_nonzero(result[p] < 0.05) for p in ("p", "p_adj")),
                ]
                for name, result in results.items()
            ),
        ],
    )


def draw(results, path):
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
    for shift, (name, result) in zip((-0.08, 0.08), results.items(), strict=True):
        orders, ratios = result["order"], result["odds_ratio"]
        errors = ratios - result["ci_low"], result["ci_high"] - ratios
        left.plot(orders, result["difference"], "o-", label=name)
        right.errorbar(orders + shift, ratios, errors, fmt="o-", capsize=3)
    differences, ratios = zip(*CLAIMS.values(), strict=True)
    left.plot(list(CLAIMS), differences, "k*", markersize=11, label="Paper")
    right.plot(list(CLAIMS), ratios, "k*", markersize=11, zorder=5)
    right.axhline(1, color="grey", linewidth=0.8)
    left.set(xlabel="SNPs in the barcode", ylabel="Controls − cases", ylim=(0, None))
    right.set(xlabel="SNPs in the barcode", ylabel="Odds ratio and 95% interval", ylim=(0, 1.1))
    left.legend(frameon=False)
    figure.suptitle("The best protective barcodes of a study with no association")
    figure.savefig(path, dpi=150)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--figure", type=Path, default=Path("barcodes.png"))
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    study = epicore.simulate.frequencies(published_counts(args.seed), seed=args.seed)
    results = {
        name: epicore.barcodes(study, search=search, seed=args.seed)
        for name, search in [("Swarm", "pso"), ("Optimum", "exact")]
    }
    print_tables(results)
    draw(results, args.figure)
    print(f"wrote {args.figure}")


if __name__ == "__main__":
    main()
