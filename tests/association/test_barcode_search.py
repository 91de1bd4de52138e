"""The barcode kernels against their NumPy twins."""

from functools import cache

import numpy as np
import pytest

from epicore import native
from epicore.association.barcodes.search import Searcher
from epicore.data.genotypes import Genotypes
from epicore.run.loop import Run
from reference import barcode as reference
from support import random_cases, random_genotypes

pytestmark = pytest.mark.usefixtures("instruction_set")

# samples, SNPs, highest order, share of favoured samples, share of missing calls
SHAPES = [
    (2, 4, 4, 0.5, 0),
    (9, 7, 7, 0.3, 0.1),
    (63, 8, 5, 0.5, 0),
    (128, 7, 6, 0.5, 0.05),
    (513, 30, 2, 0.1, 0),
    (1024, 8, 5, 0.5, 0.3),
    (1100, 13, 3, 0.9, 0.02),
    (6000, 9, 4, 0.7, 0),
    (150_000, 5, 4, 0.6, 0.01),
]


@cache
def problem(samples, snps, highest, share, missing):
    rng = np.random.default_rng(samples)
    X = random_genotypes(rng, samples, snps, missing)
    favoured = random_cases(rng, samples, share).astype(bool)
    if snps > 7:
        X[:, 1], X[:, 2], X[:, 3] = 1, -1, X[:, 0]  # constant, never called, and a tie for SNP 0
    if missing:
        X[favoured & (rng.random(samples) < 0.4), -1] = -1
        X[~favoured & (rng.random(samples) < 0.4), -2] = -1
    truth = {k: reference.brute_force(X, favoured, k) for k in range(1, highest + 1)}
    return X, favoured, truth


def searcher(X, favoured, top=1, threads=1):
    groups = native.core.barcode.Groups(Genotypes.pack(X)[0].planes(), favoured, threads)
    return Searcher(groups, Run(threads), top)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("top", "threads"), [(1, 1), (7, 2), (100_000, 3)])
def test_exact_search_equals_brute_force(shape, top, threads):
    X, favoured, truth = problem(*shape)
    expected = {k: [row for row in truth[k][:top] if row[0] > 0] for k in range(2, shape[2] + 1)}
    search = searcher(X, favoured, top, threads)
    assert search.beam(1)[1] == truth[1][:top]
    assert search.prove(range(2, shape[2] + 1), {}) == (expected, True)
    for order, rows in expected.items():
        assert search.prove(range(order, order + 1), search.beam(order)) == ({order: rows}, True)


@pytest.mark.parametrize("shape", SHAPES[2:])
def test_a_floor_keeps_exactly_what_reaches_it(shape):
    X, favoured, truth = problem(*shape)
    order = shape[2]
    floor = truth[order][4][0]
    best, _ = searcher(X, favoured, top=1000).prove(range(order, order + 1), {}, floor)
    assert best[order] == [row for row in truth[order] if row[0] >= floor]


@pytest.mark.parametrize("samples", [700, 4000, 20_000])
def test_deep_searches_equal_growing_every_barcode(samples):
    """Long lists, which overflow the sweep's levels, and no pruning on the other side."""
    rng = np.random.default_rng(samples)
    X = rng.binomial(1, rng.uniform(0.1, 0.5, 13), (samples, 13))
    search = searcher(X, random_cases(rng, samples).astype(bool), top=3)
    best, _ = search.prove(range(2, 6), {})
    stems = [[]]
    for order in range(1, 6):
        grown = search.groups.extend(stems, 10**6 if order < 5 else 3, 1)
        stems = [barcode for _, barcode in grown]
        assert order == 1 or best[order] == grown[:3]


def test_a_search_can_stop_after_any_step_and_go_on():
    X, favoured, truth = problem(*SHAPES[7])
    search = native.core.barcode.ExactSearch(searcher(X, favoured).groups, 2, 4, 5, 1e-9, 2, 64)
    search.assign(np.arange(search.units))
    slices = 1
    while not search.advance(0):
        slices += 1
    assert slices > 10
    assert all(search.best(order) == truth[order][:5] for order in (2, 3, 4))


@pytest.mark.parametrize("shape", SHAPES[1:-1])
def test_the_swarm_equals_its_twin(shape):
    X, favoured, truth = problem(*shape)
    order = min(4, shape[2])
    found = searcher(X, favoured).groups.swarm(order, 20, 30, 5, seed=shape[0])
    assert found[0] == reference.swarm(reference.Scorer(X, favoured), order, 20, 30, seed=shape[0])
    assert found[:1] == searcher(X, favoured).groups.swarm(order, 20, 30, 1, seed=shape[0])
    assert all(row in truth[order] for row in found)


def test_items_outside_the_study_are_refused():
    X, favoured, _ = problem(*SHAPES[0])
    for barcode in ([], [-1], [12], [0] * 33):
        with pytest.raises(ValueError, match="not a barcode"):
            searcher(X, favoured).groups.tally(barcode)
