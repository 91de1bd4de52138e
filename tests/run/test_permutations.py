import numpy as np
import pytest

from epicore.run.loop import Run
from epicore.run.permutations import permutation_test, sequential_p, shuffle


def one_at_a_time(observed, null):
    matches = 0
    for done, value in enumerate(null, 1):
        matches += value >= observed
        if matches == 10:
            return 10 / done
    return (matches + 1) / (len(null) + 1)


@pytest.mark.parametrize("permutations", [1, 9, 10, 11, 199])
def test_p_follows_besag_and_clifford(permutations):
    null = np.random.default_rng(permutations).integers(0, 30, permutations).astype(float)
    observed = np.arange(-1.0, 32)
    assert sequential_p(observed, null) == pytest.approx([one_at_a_time(x, null) for x in observed])


def uniform_test(observed, **options):
    options = {"permutations": None, "seed": 0} | options
    return permutation_test(Run(1), np.array(observed), lambda rng, run: rng.random(), **options)


def test_it_stops_at_the_tenth_match_of_the_best_row():
    test = uniform_test([0.5, 0.2])
    assert np.count_nonzero(test.null >= 0.5) == 10
    assert test.null[-1] >= 0.5
    assert test.p_adj[0] == 10 / len(test.null) < test.p_adj[1]


def test_the_default_rises_so_that_several_searches_can_reach_one_percent():
    assert uniform_test([2.0]).p_adj == 1 / 200
    assert uniform_test([2.0], searches=8).p_adj == pytest.approx(0.01)
    assert np.isnan(uniform_test([2.0], permutations=0).p_adj).all()


def test_shuffles_stay_inside_strata():
    rng = np.random.default_rng(0)
    strata = rng.integers(0, 4, 200)
    order = shuffle(rng, 200, strata)
    assert sorted(order) == list(range(200))
    assert np.array_equal(strata[order], strata)
    assert np.mean(order == np.arange(200)) < 0.1
