"""Every analysis on inputs of many kinds, to show where time goes astray.

python bench/speed_table.py FOLDER [commands] [builds] [inputs] [--ld FILE.bed]

FOLDER keeps the simulated studies. FILE.bed is real data in LD.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

import epicore
from epicore import native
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


FAMILY_SIZES = [(100, [200]), (1000, [160] * 22)]  # families, and each chromosome's cM


def jobs(folder):
    """Each analysis with its options, and the size and file of its small and large study."""
    for analysis, options, *sizes in JOBS:
        studies = {}
        for samples, snps in sizes:
            path = studies[f"{samples:,} × {snps:,}"] = folder / f"table_{samples}_{snps}.bed"
            epicore.simulate.snps(samples, snps, heritability=0, seed=7, output=path)
        yield analysis, options, studies
    for analysis, suffix in [("linkage", "tsv"), ("ibd", "ped")]:
        studies = {}
        for families, lengths in FAMILY_SIZES:
            path = folder / f"families_{families}.{suffix}"
            design = ["--families", families, "--lengths", ",".join(map(str, lengths))]
            execute(EPICORE, "simulate", "sibpairs", *design, "--loci", "none", "-o", path)
            studies[f"{families:,} × {sum(lengths):,} cM"] = path
        yield analysis, {}, studies


def words_for(analysis, options):
    flags = (f"--{name}" + f"={value}" * (value is not True) for name, value in options.items())
    return [analysis, *flags]


def call_time(analysis, path, options):
    return best_time(partial(getattr(epicore, analysis), path, **options), budget=2)


def commands(args):
    rows = []
    for analysis, options, studies in jobs(args.folder):
        words = words_for(analysis, options)
        rows.append([" ".join(words)])
        for size, path in studies.items():
            command = command_time(EPICORE, *words, path, "-o", args.folder / "out.tsv", repeats=3)
            rows[-1] += [size, call_time(analysis, path, options), command]
    show(["Seconds", "Small", "Python", "Command", "Large", "Python", "Command"], rows)
    print(f"epicore info: {command_time(EPICORE, 'info'):.2f} s\n")


def builds(args):
    rows = []
    for analysis, options, studies in jobs(args.folder):
        rows.append([" ".join(words_for(analysis, options))])
        for name in native.supported:
            native.core = native.load(name)
            rows[-1].append(call_time(analysis, list(studies.values())[-1], options))
        native.core = native.load(native.chosen)
    show(["Seconds", *native.supported], rows)


def inputs(args):
    def noise(samples=2000, snps=6000, **options):
        return epicore.simulate.snps(samples, snps, heritability=0, seed=7, **options).study.X

    X = np.ascontiguousarray(noise())
    kinds = {
        "int8": X,
        "int8, column order": np.asfortranarray(X),
        "int64": X.astype(np.int64),
        "float32": X.astype(np.float32),
        "float64, column order": np.asfortranarray(X, np.float64),
        "rare alleles": noise(noise_maf=(0.001, 0.02)),
        "10% missing": noise(missing=0.1),
        "wide": noise(200, 30_000),
        "tall": noise(20_000, 600),
    }
    if args.ld:
        kinds["real LD"] = epicore.read(args.ld).X[:, :6000]
    rng, rows = np.random.default_rng(7), []
    for name, X in kinds.items():
        trait = rng.normal(size=len(X))
        outcomes = {"boost": trait > 0, "logistic": trait > 0, "anova": trait, "linear": trait}
        calls = [partial(epicore.scan, X, y, stat=stat) for stat, y in outcomes.items()]
        calls += [
            partial(epicore.rank, X, trait > 0),
            partial(epicore.rank, X, trait, method="relieff"),
        ]
        rows.append(
            [name, "{:,} × {:,}".format(*X.shape), *(best_time(job, budget=1) for job in calls)]
        )
    show(["Seconds", "Size", *outcomes, "SURF", "ReliefF of a quantity"], rows)


def main():
    parts = {part.__name__: part for part in (commands, builds, inputs)}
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
