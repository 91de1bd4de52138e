from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest

from epicore import InputError, kernels, native
from reference import linkage as twin

evolve = native.core.evolve


def test_the_papers_crossover_example():
    a, b = kernels.from_bits("0010110100"), kernels.from_bits("0100101100")
    sites = kernels.crossover_sites(a, b, 10)
    marked = "".join("|" * (n in sites) + bit for n, bit in enumerate(kernels.to_bits(a, 10)))
    assert marked == "0|01|0|1|10|1|0|0"
    children = kernels.crossover(a, b, sites[1])
    assert [kernels.to_bits(child, 10) for child in children] == ["0100110100", "0010101100"]


def test_every_crossing_of_short_words_equals_cutting_the_words():
    for a, b in product(combinations(range(6), 3), repeat=2):
        x, y = kernels.to_bits(a, 6), kernels.to_bits(b, 6)
        sites = kernels.crossover_sites(a, b, 6).tolist()
        assert sites == twin.crossover_sites(x, y)
        for site in sites:
            children = [kernels.to_bits(child, 6) for child in kernels.crossover(a, b, site)]
            assert children == [y[:site] + x[site:], x[:site] + y[site:]]


def test_a_mutation_swaps_any_set_bit_for_any_clear_one_equally_often():
    counts = Counter(tuple(kernels.mutate([1, 4], 5, seed=seed)) for seed in range(1200))
    assert set(counts) == {(0, 1), (1, 2), (1, 3), (0, 4), (2, 4), (3, 4)}
    assert all(abs(count - 200) < 60 for count in counts.values())
    assert kernels.mutate([0, 1], 2).tolist() == [0, 1]


def test_neighbors_span_a_cube_that_stops_at_a_chromosomes_end():
    cube = kernels.neighbors([3, 9, 20], 5).tolist()
    assert cube == [list(one) for one in product(range(1, 6), range(7, 12), range(18, 23))]
    assert kernels.neighbors([0], 3).tolist() == [[0], [0], [1]]
    assert kernels.neighbors([4], 3, 5).tolist() == [[3], [4], [4]]
    square = kernels.neighbors([1, 2], 3, chromosomes=[1, 1, 2, 2]).tolist()
    assert square == [list(one) for one in product([0, 1, 1], [2, 2, 3])]


@pytest.mark.parametrize(
    "call",
    [
        lambda: kernels.crossover([1, 5], [3, 4], 2),
        lambda: kernels.crossover_sites([1, 5], [3], 8),
        lambda: kernels.mutate([1, 9], 9),
        lambda: kernels.mutate([0, 1, 0, 1], 4),
        lambda: kernels.neighbors([4], 4),
        lambda: kernels.neighbors(range(20), 5),
        lambda: kernels.from_bits("012"),
        lambda: kernels.cosine([[1, np.nan]]),
        lambda: kernels.cosine([1, 2]),
    ],
)
def test_bad_arguments_are_refused(call):
    with pytest.raises(InputError):
        call()


def test_a_binary_tournament_favours_by_rank():
    winners = evolve.tournaments(np.array([5.0, -1, 70, 6]), 16_000, 2, evolve.Random(1, 2))
    assert np.allclose(np.bincount(winners), [3000, 1000, 7000, 5000], atol=300)


def test_random_subsets_are_uniform():
    counts = Counter(map(tuple, evolve.draw_subsets(10_000, 3, 5, evolve.Random(0, 0)).tolist()))
    assert set(counts) == set(combinations(range(5), 3))
    assert all(abs(count - 1000) < 150 for count in counts.values())


def test_breeding_keeps_the_fittest_and_the_order():
    random = evolve.Random(3, 0)
    parents = evolve.draw_subsets(41, 4, 1000, random)
    fitness = np.arange(41.0)
    known = set(map(tuple, parents.tolist()))

    def bred(crossover, mutation, immigrants=0):
        children = evolve.breed(parents, fitness, 1000, crossover, mutation, immigrants, random)
        assert children.shape == parents.shape and (np.diff(children) > 0).all()
        assert np.array_equal(children[0], parents[-1])
        return children, sum(tuple(child) not in known for child in children.tolist())

    assert bred(0, 0)[1] == 0
    assert bred(0, 1)[1] == 40
    crossed, new = bred(1, 0)
    assert new > 0 and np.isin(crossed, parents).all()
    mixed, new = bred(1, 1, immigrants=20)
    assert new == 20 and np.array_equal(mixed[:21], parents[:19:-1])
