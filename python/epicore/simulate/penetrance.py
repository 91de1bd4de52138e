"""Penetrance tables: the risk for each combination of genotypes at a few SNPs."""

from functools import reduce
from typing import Any

import numpy as np

from epicore.arrays import Floats
from epicore.errors import InputError

ATTEMPTS = 40
STEPS = 200
MARGIN = 0.005  # clipping a little inside 0 and 1 lets the search end in a finite number of steps


def genotype_shares(maf: float) -> Floats:
    """Of 0, 1 and 2 minor alleles, in Hardy–Weinberg equilibrium."""
    return np.array([(1 - maf) ** 2, 2 * maf * (1 - maf), maf**2])


def cell_shares(mafs: Floats) -> Floats:
    return reduce(np.multiply.outer, map(genotype_shares, mafs), np.ones(()))


def prevalence_of(table: Floats, mafs: Floats) -> float:
    return float((cell_shares(mafs) * table).sum())


def heritability_of(table: Floats, mafs: Floats) -> float:
    """The share of the outcome's variance that the genotypes explain."""
    mean = prevalence_of(table, mafs)
    return float((cell_shares(mafs) * (table - mean) ** 2).sum() / (mean * (1 - mean)))


def as_table(values: Any) -> Floats:
    """3^k risks in any shape, with the last SNP's genotype changing fastest."""
    try:
        table = np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError("penetrance must be numbers, such as 0,0.1,0,0.1,0,0.1,0,0.1,0") from error
    order = round(np.log(max(table.size, 3)) / np.log(3))
    if table.size != 3**order:
        raise InputError(f"penetrance has {table.size} values; give 3, 9, 27 or another power of 3")
    if not (((table >= 0) & (table <= 1)).all() and 0 < table.mean() < 1):
        raise InputError("penetrance must be risks from 0 to 1 that allow both cases and controls")
    return table.reshape((3,) * order)


def pure_effect(table: Floats, mafs: Floats) -> Floats:
    """What is left of a table when every effect of fewer SNPs is removed, at unit variance."""
    for axis, maf in enumerate(mafs):
        table = table - np.expand_dims(np.tensordot(genotype_shares(maf), table, (0, axis)), axis)
    return table / max(float(np.sqrt((cell_shares(mafs) * table**2).sum())), 1e-300)


def random_pure_model(
    rng: np.random.Generator, mafs: Floats, heritability: float, prevalence: float | None
) -> Floats:
    """A table in which no smaller set of the SNPs has any effect.

    A random effect of the right size may need risks outside 0 to 1. Clipping it and making it pure
    again, in turn, moves it to one that fits.
    """
    for _ in range(ATTEMPTS):
        mean = rng.uniform(0.2, 0.5) if prevalence is None else prevalence
        size = np.sqrt(heritability * mean * (1 - mean))
        table: Floats = rng.standard_normal((3,) * len(mafs))
        for _ in range(STEPS):
            table = np.asarray(mean + size * pure_effect(table, mafs))
            if table.min() >= 0 and table.max() <= 1:
                return table
            table = table.clip(MARGIN * mean, 1 - MARGIN * (1 - mean))
    raise InputError(
        f"found no pure model of order {len(mafs)} with heritability {heritability:g}; lower it,"
        " or move --maf or --prevalence toward 0.5"
    )
