"""Each C++ kernel beside its NumPy twin, on one thread: python bench/kernels.py [BUILD_FOLDER]

It needs Google Benchmark (Debian: libbenchmark-dev), and builds in the folder that `make` uses.
"""

import json
import math
import os
import sys
from functools import partial
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

import numpy as np  # noqa: E402

from epicore import native  # noqa: E402
from harness import BIN, best_time, execute, show  # noqa: E402
from reference import barcode, linkage, pedigree, relief, scan  # noqa: E402


def twins():
    """For each benchmark: what an item is, how many the twin does, and the twin."""
    rng = np.random.default_rng(0)
    X, y, trait = rng.binomial(2, 0.25, (2000, 200)), np.arange(2000) % 2, rng.normal(size=2000)
    Z = rng.random((800, 2000))
    parents, calls = np.array([[-1, -1], [-1, -1], [0, 1], [0, 1]]), rng.integers(1, 5, (20, 4, 2))
    calls[:, :2] = 0
    frequencies, places = np.tile([0, 0.25, 0.25, 0.25, 0.25], (20, 1)), 2.0 * np.arange(20)
    jobs = {"packing": ("call", X.size, lambda: [np.packbits(X.T & bit, axis=1) for bit in (1, 2)])}
    for stat in ("boost", "logistic", "mdr", "info", "anova", "linear", "qmdr"):
        outcome = trait if stat in ("anova", "linear", "qmdr") else y
        unit, snps = ("triple", (0, 1, 2)) if stat == "info" else ("pair", (0, 1))
        jobs[f"scan/{stat}"] = unit, 1, partial(scan.measure, X, outcome, snps, stat)
    jobs["r2"] = "pair", 1, lambda: np.corrcoef(X[:, 0], X[:, 1])
    for method in ("surf", "multisurf", "relieff"):
        twin = partial(relief.scores, X[:200] * 1.0, y[:200], method)
        jobs[f"relief/{method}"] = "sample² × feature", 200**3, twin
    return jobs | {
        "barcodes": (
            "set of 5 SNPs",
            math.comb(7, 5),
            lambda: barcode.brute_force(X[:, :7], y == 1, 5),
        ),
        "cosine": ("cell", 2000**2, lambda: linkage.cosine(Z)),
        "fitness": ("triple", 1, lambda: filtered_centre(rng.random((9, 9, 9)))),
        "ibd": (
            "pair × marker",
            20,
            lambda: pedigree.ibd(parents, [(2, 3)], calls, frequencies, places, places),
        ),
    }


def filtered_centre(cube):
    return np.median(
        np.lib.stride_tricks.sliding_window_view(cube, (5, 5, 5)), axis=(3, 4, 5)
    ).mean()


def main():
    build = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "build"
    targets = [f"benchmark_{name}" for name in native.supported]
    execute(BIN / "cmake", "-S", ROOT, "-B", build, "-DEPICORE_BENCHMARKS=ON")
    execute(BIN / "cmake", "--build", build, "--target", *targets)
    rates = []
    for target in targets:
        output = execute(build / target, "--benchmark_format=json", "--benchmark_min_time=0.1")
        rates.append(
            {run["name"]: run["items_per_second"] for run in json.loads(output)["benchmarks"]}
        )
    rows = []
    for name, (unit, items, twin) in twins().items():
        slow = best_time(twin, budget=0.5) / items * 1e9
        fast = [1e9 / rate[name] for rate in rates]
        rows.append([name, unit, *fast, f"{slow:,.1f}", f"{slow / fast[0]:,.0f}×"])
    show(["Kernel", "ns for each", *native.supported, "NumPy", "Ratio"], rows)


if __name__ == "__main__":
    main()
