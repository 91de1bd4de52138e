import numpy as np
import pytest
from scipy.stats import chisquare

import epicore
from epicore import native
from epicore.association.gp.expert import scores_for, wheel_weights
from epicore.association.rank.relief import Ranker
from reference import scan as reference
from support import command, parse_table, random_cases, random_genotypes

SMALL = {"population": 200, "generations": 5}


def stream():
    return native.core.evolve.Random(0, 0)


def trees_of(result):
    return list(zip(*(result[name].tolist() for name in result if name[:3] == "snp"), strict=True))


@pytest.fixture(scope="module")
def planted():
    return epicore.simulate.snps(600, 300, heritability=0.3)


@pytest.mark.parametrize(("order", "columns"), [(1, 5), (2, 7), (3, 4), (4, 4), (5, 101)])
def test_no_tree_has_a_snp_twice(order, columns):
    core, random = native.core.evolve, stream()
    dealt = core.deal_trees(columns * 6, order, columns, random)
    assert np.bincount(dealt.ravel()).tolist() == [6 * order] * columns
    spun = core.spin_trees(500, order, wheel_weights(np.arange(columns)), random)
    bred = core.breed_trees(spun, np.arange(500.0), columns, 1, 0.3, random)
    for trees in (dealt, spun, bred):
        assert (np.diff(trees) > 0).all() and trees.min() >= 0 and trees.max() < columns


def test_the_wheel_follows_the_weights():
    weights = np.array([5.0, 1, 3, 0.5])
    counts = np.bincount(native.core.evolve.spin_trees(20_000, 1, weights, stream()).ravel())
    assert chisquare(counts, 20_000 * weights / weights.sum()).pvalue > 1e-3


def test_weights_go_by_rank_and_ties_share():
    distinct = wheel_weights(np.array([3.0, 900, -2, 4]))
    assert np.argsort(-distinct).tolist() == [1, 3, 0, 2]
    tied = wheel_weights(np.array([4.0, 5, 1, 4]))
    assert tied == pytest.approx([distinct[[0, 3]].mean(), distinct[1], distinct[2], tied[0]])


def test_crossover_can_join_any_two_leaves():
    parents = np.tile(np.array([[0, 1], [2, 3]], np.int32), (200, 1))
    children = native.core.evolve.breed_trees(parents, np.zeros(400), 9, 1, 0, stream())
    assert set(map(tuple, children.tolist())) == {(a, b) for b in range(4) for a in range(b)}


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("init", ["random", "exhaustive", "expert"])
def test_a_population_that_covers_everything_equals_brute_force(instruction_set, init, order):
    rng = np.random.default_rng(order)
    X, y = random_genotypes(rng, 150, 7, 0.1), random_cases(rng, 150, 0.4)
    expected = reference.scan(X, y, "mdr", order)
    result = epicore.gp(X, y, order=order, init=init, population=2000, top=5, permutations=0)
    assert result["accuracy"] == pytest.approx([expected[t]["stat"] for t in trees_of(result)])
    best = sorted((row["stat"] for row in expected.values()), reverse=True)
    assert result["accuracy"] == pytest.approx(best[:5])


def test_turf_leads_a_small_population_to_the_pair(planted):
    result = epicore.gp(planted.study, population=1000, permutations=9)
    assert list(trees_of(result)[0]) == planted.planted_names
    assert result["p_adj"][0] == 0.1
    assert (np.diff(result.details["progress"]) >= 0).all()


def test_every_permutation_has_its_own_turf(planted, monkeypatch):
    outcomes, rank = [], Ranker.rank
    monkeypatch.setattr(Ranker, "rank", lambda *args: outcomes.append(args[1]) or rank(*args))
    epicore.gp(planted.study, **SMALL, permutations=3)
    assert len({y.tobytes() for y in outcomes}) == 4


def test_fitness_is_standardised_accuracy_plus_weighted_score():
    rng = np.random.default_rng(0)
    X, y, scores = rng.binomial(2, 0.4, (200, 20)), random_cases(rng, 200), rng.random(20)
    options = {"order": 1, "init": "exhaustive", "population": 20, "top": 20, "permutations": 0}
    result = epicore.gp(X, y, scores=scores, expert_weight=2.5, **options)
    accuracy, own = result["accuracy"], scores[result["snp1"]]
    standard = [(values - values.mean()) / values.std() for values in (accuracy, own)]
    assert result["fitness"] == pytest.approx(standard[0] + 2.5 * standard[1])


@pytest.mark.parametrize(
    "text",
    [
        "a 3\nc 0.5\n",
        "SNP;Score\r\nc;0,5\r\na;3\r\n\r\n",
        "rank\tsnp\tscore\n1\ta\t3\n2\tc\t.5\n3\tz\t0\n",
    ],
)
def test_scores_are_matched_by_name_and_the_unscored_come_last(tmp_path, text):
    (tmp_path / "scores.txt").write_text(text)
    a, b, c = scores_for(np.array(["a", "b", "c"]), tmp_path / "scores.txt")
    assert (a, c) == (3, 0.5) and b < c


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x 1\ny 2\n", "none of the SNPs"),
        ("a 1\na 2\n", "line 2.*another score"),
        ("snp score\na 1\nb high\n", "line 3.*not a number"),
        ("a 1e200\nb 1\n", "rescale them"),
        ("a 1e-320\nb 0\n", "rescale them"),
        ("snp p\na 0.01\n", "lower is better"),
        ("a 1 2\nb 3 4\n", "snp and score"),
    ],
)
def test_bad_scores_are_refused(tmp_path, text, message):
    (tmp_path / "scores.txt").write_text(text)
    with pytest.raises(epicore.InputError, match=message):
        scores_for(np.array(["a", "b"]), tmp_path / "scores.txt")


def test_own_scores_skip_snps_that_do_not_vary(planted):
    X, scores = planted.study.X.copy(), np.zeros(300)
    X[:, : planted.planted[0]] = 1
    scores[planted.planted] = 1
    result = epicore.gp(X, planted.study.y, scores=scores, **SMALL, permutations=0)
    assert list(trees_of(result)[0]) == planted.planted.tolist()


@pytest.mark.parametrize(
    "options",
    [
        {"init": "best"},
        {"order": 5},
        {"population": 1},
        {"crossover": 2},
        {"expert_weight": -1},
        {"scores": [1, 2]},
        {"scores": [1, 2, 3, 4], "init": "random", "expert_weight": 0},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(epicore.InputError):
        epicore.gp(np.eye(4), [0, 1, 0, 1], **options)


def test_the_table_is_the_same_on_ranks_and_threads(tmp_path):
    epicore.simulate.snps(200, 100, output=tmp_path / "study.bed")
    words = ["gp", tmp_path / "study.bed", "--population", 600, "--permutations", 5, "--threads"]
    alone, spread = command(*words, 2), command(*words, 1, ranks=2)
    assert len(parse_table(alone.stdout)) == 10 and alone.stdout == spread.stdout
