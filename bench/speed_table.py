"""Every analysis on inputs of many kinds, to show where time goes astray.

python bench/speed_table.py FOLDER [commands] [inputs] [--ld FILE.bed]

FOLDER keeps the simulated studies. FILE.bed is real data in LD. Set EPICORE_SIMD for another build.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

import epicore
from harness import EPICORE, best_time, command_time, execute, show

# An analysis, its options, and the samples and SNPs of a small and a large study.
JOBS = [
    ("scan", {}, (500, 100), (3000, 15_000)),
    ("scan", {"order": 3, "stat": "info"}, (500, 30), (3000, 700)),
    ("rank", {}, (500, 100), (5000, 15_000)),
    ("rank", {"turf": True}, (500, 100), (3000, 5000)),
    ("mdr", {"order": "1-2"}, (500, 30), (3000, 700)),
    ("gp", {}, (500, 100), (1000, 700)),
    ("barcodes", {"order": "2-5"}, (500, 10), (3000, 30)),
]


def both_ways(analysis, path, options):
    flags = [
        f"--{name}" + ("" if value is True else f"={value}") for name, value in options.items()
    ]
    call = best_time(partial(getattr(epicore, analysis), path, **options), budget=0.5)
    return [call, best_time(lambda: execute(EPICORE, analysis, path, *flags), budget=0.5)], flags


def commands(args):
    rows = []
    for analysis, options, *sizes in JOBS:
        row = []
        for samples, snps in sizes:
            path = args.folder / f"table_{samples}_{snps}.bed"
            epicore.simulate.snps(samples, snps, heritability=0, seed=7, output=path)
            times, flags = both_ways(analysis, path, options)
            row += [f"{samples:,} × {snps:,}", *times]
        rows.append([" ".join([analysis, *flags]), *row])
    for analysis, suffix in [("linkage", "tsv"), ("ibd", "ped")]:
        row = [analysis]
        for families, lengths in [(100, "200"), (1000, ",".join(["160"] * 22))]:
            path = args.folder / f"families_{families}.{suffix}"
            design = ["--families", families, "--lengths", lengths, "--loci", "none"]
            execute(EPICORE, "simulate", "sibpairs", *design, "-o", path)
            centimorgans = sum(map(int, lengths.split(",")))
            row += [f"{families:,} × {centimorgans:,} cM", *both_ways(analysis, path, {})[0]]
        rows.append(row)
    show(["Seconds", "Small", "Python", "Command", "Large", "Python", "Command"], rows)
    print(f"epicore info: {command_time(EPICORE, 'info'):.2f} s\n")


def inputs(args):
    def calls(samples=2000, snps=6000, **options):
        return epicore.simulate.snps(samples, snps, heritability=0, seed=7, **options).study.X

    X = np.ascontiguousarray(calls())
    kinds = {
        "int8": X,
        "int8, column order": np.asfortranarray(X),
        "int64": X.astype(np.int64),
        "float32": X.astype(np.float32),
        "float64, column order": np.asfortranarray(X, np.float64),
        "rare alleles": calls(noise_maf=(0.001, 0.02)),
        "10% missing": calls(missing=0.1),
        "wide": calls(200, 30_000),
        "tall": calls(20_000, 600),
    }
    if args.ld:
        kinds["real LD"] = epicore.read(args.ld).X[:, :6000]
    rng, rows = np.random.default_rng(7), []
    for name, X in kinds.items():
        trait = rng.normal(size=len(X))
        jobs = [
            partial(epicore.scan, X, y, stat=stat)
            for y, stat in [(trait > 0, "boost"), (trait > 0, "logistic"), (trait, "anova")]
        ]
        jobs += [
            partial(epicore.rank, X, trait > 0),
            partial(epicore.rank, X, trait, method="relieff"),
        ]
        rows.append(
            [name, "{:,} × {:,}".format(*X.shape), *(best_time(job, budget=0.3) for job in jobs)]
        )
    show(["Seconds", "Size", "boost", "logistic", "anova", "SURF", "ReliefF of a quantity"], rows)


def main():
    parts = {"commands": commands, "inputs": inputs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--ld")
    args = parser.parse_args()
    args.folder.mkdir(exist_ok=True)
    for name in args.parts:
        parts[name](args)


if __name__ == "__main__":
    main()
