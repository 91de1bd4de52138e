"""The power of gp's expert initialiser under several roulette wheels: python bench/gp_wheel.py"""

from argparse import ArgumentParser
from itertools import product
from unittest.mock import patch

import epicore
from epicore.association.gp import expert
from harness import show

# The offset and power of (rank + offset) ** -power.
RULES = [(0, 0.5), (0, 1), (0, 2), (20, 1), (20, 1.5), (20, 2), (100, 2), (100, 3)]
DESIGNS = [(1000, 0.025), (1000, 0.05), (10_000, 0.1), (10_000, 0.2)]


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=40)
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    found = dict.fromkeys(product(RULES, DESIGNS), 0)
    for (snps, heritability), seed in product(DESIGNS, range(args.datasets)):
        simulated = epicore.simulate.snps(1600, snps, heritability=heritability, seed=seed)
        turf = epicore.rank(simulated.study, turf=True, threads=args.threads)
        for offset, power in RULES:
            with patch.multiple(expert, OFFSET=offset, POWER=power):
                best = epicore.gp(
                    simulated.study,
                    scores=turf,
                    top=1,
                    permutations=0,
                    seed=seed,
                    threads=args.threads,
                )
            first = [best["snp1"][0], best["snp2"][0]] == simulated.planted_names
            found[(offset, power), (snps, heritability)] += first
    show(
        ["offset", "power", *(f"{snps:,} SNPs, h² {h2}" for snps, h2 in DESIGNS)],
        [
            [*rule, *(f"{found[rule, design] / args.datasets:.0%}" for design in DESIGNS)]
            for rule in RULES
        ],
    )


if __name__ == "__main__":
    main()
