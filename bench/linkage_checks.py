"""How often the genetic algorithm finds the exact optimum, and whether p_adj can be trusted.

python bench/linkage_checks.py [pairs] [triples] [false-alarms] [power] [--repeats N]
"""

import argparse
import sys
from dataclasses import replace
from functools import partial

import numpy as np

import epicore
from epicore.simulate import sibpairs
from harness import show

GENOME = {"lengths": [404] * 6, "loci": ["1:150", "4:300"]}  # 2,424 markers
GENOMES = [
    (2, "2,424 markers, 800 sib pairs", GENOME),
    (2, "2,424 markers, 100 sib pairs", {**GENOME, "families": 100}),
    (2, "2,424 markers, no disease locus", {**GENOME, "loci": []}),
    (2, "2,424 markers, 30% cousins", {**GENOME, "cousins": 0.3}),
    (3, "500 markers, three loci", {"loci": [166, 250, 333]}),
]
PLAIN = {"runs": 1, "climb": False}

# Each locus is strongly linked, and their risks multiply.
NO_INTERACTION = {"frequency": 0.05, "weight": 1, "risk": 12, "interaction": 1, "link": "log"}
NO_INTERACTION |= {"prevalence": 0.001}
SEVERAL = {"lengths": [250, 200, 150, 100], "loci": ["1:80", "3:70"]}
PLANTED = {"families": 3000, "frequency": 0.01, "weight": 1, "risk": 1, "interaction": 300}
PLANTED |= {"prevalence": 0.001}


def ga(order, repeats=100):
    rows = []
    for number, (size, name, design) in enumerate(GENOMES):
        if size != order:
            continue
        study = sibpairs(**design, seed=number)
        options = {"order": order, "permutations": 0}
        optimum = epicore.linkage(study, search="exact", top=1, **options)["score"][0]
        row = [order, name]
        for settings in ({}, PLAIN):
            found = [
                epicore.linkage(study, search="ga", seed=seed, **options, **settings)
                for seed in range(repeats)
            ]
            hits = sum(abs(result["score"][0] - optimum) < 1.5e-6 for result in found)
            evaluations = np.mean(
                [result.details["searches"][0]["evaluations"] for result in found]
            )
            row += [f"{hits} of {repeats}", f"{evaluations:,.0f}"]
        rows.append(row)
        print(*row, file=sys.stderr)
    show(["order", "genome", "default", "evaluations", "plain", "evaluations"], rows)


def half_informative(study):
    """As if half of the families' markers said much less: their sharing shrinks to the prior."""
    shrunk = np.where(np.arange(len(study.pairs)) % 2, 1, 0.6)[:, None]
    priors = study.pairs.priors[:, None]
    return replace(study, values=priors + shrunk * (study.values - priors))


def false_alarms(repeats=200):
    designs = [
        ("one chromosome", {}, None),
        ("four chromosomes", SEVERAL, None),
        ("one chromosome, 40% cousins", {"cousins": 0.4}, None),
        (
            "four chromosomes, 20% half sibs, 30% cousins",
            {**SEVERAL, "half_sibs": 0.2, "cousins": 0.3},
            None,
        ),
        ("four chromosomes, half the families less informative", SEVERAL, half_informative),
    ]
    rows = []
    for number, (name, design, change) in enumerate(designs):
        alarms, z = 0, []
        for seed in range(number * repeats, (number + 1) * repeats):
            study = sibpairs(**NO_INTERACTION, **design, seed=seed)
            result = epicore.linkage(change(study) if change else study, seed=seed)
            alarms += np.nanmin(result["p_adj"]) < 0.05
            z.append(result.details["curve"]["z"].max())
        rows.append((name, np.median(z), f"{alarms} of {repeats}", f"{alarms / repeats:.1%}"))
        print(*rows[-1], file=sys.stderr)
    show(["no interaction", "highest Z, median", "any p_adj < 0.05", "rate"], rows)


def power(repeats=50):
    rows = []
    for name, design in [("rare alleles, RR 300, 3,000 pairs", PLANTED), ("the paper's model", {})]:
        hits, correlations = 0, []
        for seed in range(repeats):
            study = sibpairs(**design, seed=seed)
            result = epicore.linkage(study, seed=seed)
            near = (abs(result["pos1"] - 166) <= 20) & (abs(result["pos2"] - 333) <= 20)
            hits += (result["p_adj"][near] < 0.05).any()
            correlations.append(np.corrcoef(study.values[:, [166, 333]].T)[0, 1])
        rows.append((name, np.mean(correlations), f"{hits} of {repeats}"))
    show(["planted pair", "sharing correlation", "p_adj < 0.05 within 20 cM"], rows)


if __name__ == "__main__":
    checks = {
        "pairs": partial(ga, 2),
        "triples": partial(ga, 3),
        "false-alarms": false_alarms,
        "power": power,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="CHECK", default=list(checks))
    parser.add_argument("--repeats", type=int)
    args = parser.parse_args()
    for name in args.checks:
        checks[name](*[args.repeats] if args.repeats else [])
