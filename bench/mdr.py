"""Higher orders and cross-validation beside their peers.

python bench/mdr.py [triples] [folds] [fast-select] [shapes] [--fiuncho PATH] [--python PATH]

--fiuncho is Fiuncho's program, and --python an interpreter that has fast-select.
"""

import math
import tempfile
from argparse import ArgumentParser
from functools import partial
from pathlib import Path

import numpy as np

import epicore
from harness import EPICORE, best_time, cores, execute, show

FAST_SELECT = """
import sys, time, numpy as np
from fast_select import MDR
data, order = np.load(sys.argv[1]), int(sys.argv[2])
X, y = data["X"], data["y"]
MDR(k=order, backend="cpu").fit(X[:, :5], y)  # compiles
started = time.perf_counter()
MDR(k=order, backend="cpu").fit(X, y)
print(time.perf_counter() - started)
"""


def simulate(samples, snps, **options):
    """Noise, so that no strong model makes the screens' work easy."""
    return epicore.simulate.snps(samples, snps, heritability=0, **options).study


def rate(study, order, seconds):
    """Billions of combinations × samples in a second, for each core."""
    return round(math.comb(len(study.snps), order) * study.samples / seconds / cores() / 1e9)


def write_raw(study, path):
    """With the cases first, which Fiuncho needs."""
    order = np.argsort(-study.y, kind="stable")
    names = " ".join(f"{name}_A" for name in study.snps.names)
    rows = np.column_stack(
        [order, order, np.zeros((len(order), 3)), study.y[order] + 1, study.X[order]]
    )
    np.savetxt(path, rows, "%d", header=f"FID IID PAT MAT SEX PHENOTYPE {names}", comments="")


def triples(args, folder):
    study = simulate(4000, args.snps)  # Fiuncho needs a number of cases that 64 does not divide
    raw, output, outputs = folder / "study.raw", folder / "fiuncho.txt", []
    write_raw(study, raw)
    ours = [EPICORE, "scan", raw, "--order", 3, "--stat", "info", "--top", 10]
    times = {"epicore": best_time(lambda: outputs.append(execute(*ours)), 3)}
    if args.fiuncho:
        theirs = [args.fiuncho, "-t", cores(), "-o", 3, "-n", 10, raw, output]
        times["Fiuncho"] = best_time(lambda: execute(*theirs), 1)
        found = [row.split()[:3] for row in outputs[0].splitlines()[1:]]
        numbers = {tuple(int(name[3:].removesuffix("_A")) - 1 for name in row) for row in found}
        listed = {tuple(map(int, row.split()[:3])) for row in output.read_text().splitlines()}
        print(f"{len(numbers & listed)} of the ten best triples are the same\n")
    show(
        [f"Triples, 4,000 × {args.snps:,}", "seconds", "G", "× epicore"],
        [[name, t, rate(study, 3, t), t / times["epicore"]] for name, t in times.items()],
    )


def folds(args, folder):
    rows = []
    for order, samples, snps in [
        (2, 1600, 1000),
        (2, 4000, 10_000),
        (3, 1600, 400),
        (3, 4000, 600),
    ]:
        study = simulate(samples, snps)
        plain = best_time(partial(epicore.scan, study, stat="mdr", order=order, clump=False), 3)
        crossed = best_time(partial(epicore.mdr, study, order=order, permutations=0), 3)
        rows.append([order, f"{samples:,} × {snps:,}", plain, crossed, crossed / plain])
    show(["order", "samples × SNPs", "scan, s", "ten-fold mdr, s", "ratio"], rows)


def fast_select(args, folder):
    rows = []
    for order, snps in [(2, 1000), (3, 120)] if args.python else []:
        study = simulate(1600, snps)
        X, y = np.ascontiguousarray(study.X), study.y.astype(int)
        np.savez(folder / "study.npz", X=X, y=y)
        theirs = float(execute(args.python, "-c", FAST_SELECT, folder / "study.npz", order))
        ours = best_time(partial(epicore.mdr, X, y, order=order, permutations=0))
        rows.append([order, f"1,600 × {snps:,}", theirs, ours, round(theirs / ours)])
    show(["order", "samples × SNPs", "fast-select, s", "epicore, s", "ratio"], rows)


def shapes(args, folder):
    rows = []
    for name, order, samples, snps, options in [
        ("common alleles", 3, 4000, 600, {"noise_maf": 0.4}),
        ("rare alleles", 3, 4000, 600, {"noise_maf": (0.01, 0.05)}),
        ("2% missing", 3, 4000, 600, {"missing": 0.02}),
        ("5% cases", 3, 4000, 600, {"case_share": 0.05}),
        ("few samples", 3, 400, 600, {}),
        ("many samples", 3, 100_000, 250, {}),
        ("order 4", 4, 1600, 100, {}),
        ("order 5", 5, 1600, 40, {}),
    ]:
        study = simulate(samples, snps, **options)
        scan = partial(epicore.scan, study, order=order)
        times = [best_time(partial(scan, stat=stat), 2) for stat in ("info", "mdr")]
        rows.append([name, f"{samples:,} × {snps:,}", *times, rate(study, order, times[0])])
    show(["scan", "samples × SNPs", "info, s", "mdr, s", "info, G"], rows)


def main():
    parts = {"triples": triples, "folds": folds, "fast-select": fast_select, "shapes": shapes}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--fiuncho", type=Path)
    parser.add_argument("--python", type=Path)
    parser.add_argument("--snps", type=int, default=1000, help="for the triples")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in args.parts:
            parts[part](args, Path(folder))


if __name__ == "__main__":
    main()
