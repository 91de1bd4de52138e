"""How often barcodes of pure noise look significant, and how often the swarm finds the optimum.

python bench/barcodes_checks.py [STUDIES]
"""

import sys

import numpy as np

import epicore
from barcodes import noise
from harness import show

STUDIES = int(sys.argv[1]) if len(sys.argv) > 1 else 200
SWARM_STUDIES, FLIGHTS = 40, 10


def balanced(seed):
    return noise(1000, 15, seed=seed)


def lopsided(group):
    """20% cases. One group lacks 30% of the calls at five SNPs, and 3% at the others."""

    def make(seed):
        X, y = noise(1000, 15, cases=0.2, seed=seed)
        lost = np.random.default_rng([seed, 1]).random(X.shape) < [0.3] * 5 + [0.03] * 10
        X[lost & (y == group)[:, None]] = -1
        return X, y

    return make


def false_alarms():
    rows = []
    for name, make, options in [
        ("exact", balanced, {}),
        ("swarm", balanced, {"search": "pso"}),
        ("exact, cases lack calls", lopsided(True), {}),
        ("exact, controls lack calls", lopsided(False), {}),
    ]:
        results = [epicore.barcodes(*make(seed), seed=seed, **options) for seed in range(STUDIES)]
        shares = [
            np.mean(np.concatenate([result["p"] < 0.05 for result in results])),
            *(np.mean([result[p].min() < 0.05 for result in results]) for p in ("p", "p_adj")),
        ]
        rows.append([name, *(f"{share:.1%}" for share in shares)])
    show(["search", "rows with p < 0.05", "studies with any", "studies with p_adj < 0.05"], rows)


def swarm_success():
    reached = []
    for seed in range(SWARM_STUDIES):
        X, y = noise(seed=seed)
        optimum = epicore.barcodes(X, y, permutations=0)["score"]
        for flight in range(FLIGHTS * seed, FLIGHTS * (seed + 1)):
            flown = epicore.barcodes(X, y, search="pso", seed=flight, permutations=0)
            reached.append(flown["score"] / optimum)
    show(
        ["order", *map(str, range(2, 10))],
        [
            ["reaches the optimum", *(f"{x:.1%}" for x in np.mean(np.equal(reached, 1), 0))],
            ["mean share of its score", *(f"{x:.0%}" for x in np.mean(reached, 0))],
        ],
    )


if __name__ == "__main__":
    false_alarms()
    swarm_success()
