"""Times the barcode searches: python bench/barcodes.py [exact] [swarm] [shapes] [command]"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import epicore
from epicore import native
from epicore.data.genotypes import Genotypes
from harness import EPICORE, best_time, cores, execute, show, time_and_memory

HERE = Path(__file__).parent
SAMPLES, SNPS = 10_000, 27
PLAIN_BUILDS = {"plain, scalar": "-fno-tree-vectorize", "plain, vectorised": "-ftree-vectorize"}


def noise(samples=SAMPLES, snps=SNPS, maf=(0.1, 0.5), missing=0.0, cases=0.5, seed=0):
    """Independent SNPs, with the controls first."""
    rng = np.random.default_rng(seed)
    X = rng.binomial(2, rng.uniform(*maf, snps), (samples, snps)).astype(np.int8)
    X[rng.random(X.shape) < missing] = -1
    return X, np.arange(samples) >= samples * (1 - cases)


def exact(folder):
    """Orders 2 to 9 on one thread, beside a plain search that is compiled for this processor."""
    for name, flag in PLAIN_BUILDS.items():
        flags = ["-std=c++20", "-O3", "-march=native", f"-DSAMPLES={SAMPLES}", f"-DSNPS={SNPS}"]
        execute("c++", *flags, flag, HERE / "barcodes_plain.cpp", "-o", folder / name)
    rows = []
    for seed, maf in enumerate([(0.05, 0.5), (0.1, 0.5), (0.25, 0.5)], 1):
        X, y = noise(maf=maf, seed=seed)
        search = partial(epicore.barcodes, X, y, permutations=0)
        ours, result = best_time(partial(search, threads=1)), search()
        row = [f"{maf[0]} to {maf[1]}", ours, best_time(search)]
        for name in PLAIN_BUILDS:
            seconds, *best = execute(folder / name, input="".join(map(str, X.ravel()))).split()
            assert result["proven"].all()
            assert list(map(int, best)) == result["difference"].tolist()
            row.append(f"{float(seconds):.3g} ({float(seconds) / ours:.0f}×)")
        rows.append(row)
    show(["MAF", "epicore, s", f"on {cores()} threads", *PLAIN_BUILDS], rows)


def swarm(_):
    """One flight beside the NumPy twin that the tests use, each with its tables ready."""
    sys.path.append(str(HERE.parent / "tests"))
    from reference import barcode as reference

    X, y = noise()
    groups = native.core.barcode.Groups(Genotypes.pack(X)[0].planes(), ~y, 1)
    scorer = reference.Scorer(X, ~y)
    rows = []
    for order in (2, 5, 9):
        fly = partial(groups.swarm, order, 50, 100, 1, 0)
        twin = partial(reference.swarm, scorer, order)
        assert fly()[0] == twin()
        ours, theirs = best_time(fly, 20), best_time(twin)
        rows.append([order, 1000 * ours, 1000 * theirs, f"{theirs / ours:.0f}×"])
    show(["order", "swarm, ms", "NumPy, ms", "ratio"], rows)


def shapes(_):
    rows = []
    for name, order, options in [
        ("10,000 × 27, 2% missing", "2-9", {"missing": 0.02}),
        ("10,000 × 27, 10% cases", "2-9", {"cases": 0.1}),
        ("10,000 × 40", "2-9", {"snps": 40}),
        ("1,000 × 60", "2-9", {"samples": 1000, "snps": 60}),
        ("200,000 × 20", "2-9", {"samples": 200_000, "snps": 20}),
        ("2,000 × 1,000", "2-3", {"samples": 2000, "snps": 1000}),
        ("4,000 × 10,000", "2", {"samples": 4000, "snps": 10_000}),
    ]:
        search = partial(epicore.barcodes, *noise(**options), order=order, permutations=0)
        rows.append([name, order, best_time(search, budget=1)])
    show(["samples × SNPs", "orders", f"s on {cores()} threads"], rows)


def command(folder):
    """With default permutations. Noise stops them early; a real effect needs them all."""
    rows = []
    for name, cases in [("noise", [49, 42, 9]), ("one SNP with an effect", [43, 45, 12])]:
        p = np.random.default_rng(0).uniform(0.1, 0.5, (SNPS, 1, 1))
        shares = np.tile(np.concatenate([(1 - p) ** 2, 2 * p * (1 - p), p**2], axis=2), (1, 2, 1))
        shares[0] = cases, [49, 42, 9]
        epicore.simulate.frequencies(shares, output=folder / "study.tsv")
        words = EPICORE, "barcodes", folder / "study.tsv", "-q", "-o", folder / "out.tsv"
        measured = time_and_memory(*words)
        done = epicore.Result.load(folder / "out.tsv")["permutations"]
        rows.append([name, f"{done.min()} to {done.max()}", *measured])
    show(["10,000 × 27", "permutations an order", f"s on {cores()} threads", "MB"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (exact, swarm, shapes, command)}
    with TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))
