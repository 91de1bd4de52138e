"""Helpers that several test files use."""

import subprocess
import sys
from pathlib import Path

import numpy as np

BIN = Path(sys.executable).parent


def random_genotypes(rng, samples, snps, missing=0.0):
    """Allele counts at frequencies from 0 to 1, with -1 for no call."""
    X = rng.binomial(2, rng.uniform(0, 1, snps), (samples, snps)).astype(np.int8)
    X[rng.random(X.shape) < missing] = -1
    return X


def random_cases(rng, samples, share=0.5):
    return rng.permutation(np.arange(samples) < max(1, round(samples * share))).astype(int)


def launch(*arguments, ranks=1, **options):
    """Run Python in a new process, under mpiexec if there are several ranks."""
    launcher = [BIN / "mpiexec", "-n", ranks] if ranks > 1 else []
    words = [str(word) for word in [*launcher, sys.executable, *arguments]]
    return subprocess.run(words, capture_output=True, text=True, timeout=120, **options)


def command(*arguments, **options):
    return launch("-m", "epicore", *arguments, **options)


def parse_table(text):
    header, *rows = (line.split("\t") for line in text.splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]
