import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

import epicore

RELIEFS = [
    epicore.ReliefF,
    epicore.SURF,
    epicore.SURFstar,
    epicore.MultiSURF,
    epicore.MultiSURFstar,
]


@pytest.fixture(scope="module")
def planted():
    rng = np.random.default_rng(0)
    X = rng.binomial(2, 0.5, (400, 21))
    return X, (X[:, 3] + X[:, 16] + (rng.random(400) < 0.05)) % 2


def importances(selector, X, y):
    return selector.fit(X, y).feature_importances_


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("selector", [*RELIEFS, epicore.TuRF])
def test_scikit_learns_conventions(selector):
    check_estimator(selector())


@pytest.mark.parametrize("selector", RELIEFS)
def test_scores_are_ranks_for_frames_text_labels_and_sparse_matrices(selector, planted):
    X, y = planted
    result = epicore.rank(X, y, method=selector.__name__)
    expected = result["score"][np.argsort(result["snp"])]
    frame = pd.DataFrame(X).add_prefix("rs")
    fitted = selector(2).fit(frame, np.array(["well", "ill"])[y])
    assert np.array_equal(fitted.feature_importances_, expected)
    assert fitted.get_feature_names_out().tolist() == ["rs3", "rs16"]
    assert np.array_equal(importances(selector(), sparse.csr_array(X), y), expected)


def test_a_grid_search_finds_how_many_to_keep(planted):
    pipeline = make_pipeline(epicore.MultiSURF(), DecisionTreeClassifier(random_state=0))
    search = GridSearchCV(pipeline, {"multisurf__n_features_to_select": [1, 2, 0.9]}, cv=3)
    assert search.fit(*planted).best_params_ == {"multisurf__n_features_to_select": 2}


@pytest.mark.parametrize("count", [2, 5, 6])
def test_turf_ends_at_the_count_and_reflects_its_last_round(planted, count):
    X, y = planted
    turf = epicore.TuRF(epicore.ReliefF(), pct=0.2, n_features_to_select=count).fit(X, y)
    kept = turf.get_support(indices=True)
    rounds = turf.feature_importances_.astype(int)
    assert np.flatnonzero(rounds == rounds.max()).tolist() == kept.tolist()
    assert len(kept) == count
    alone = epicore.ReliefF().fit(X[:, kept], y)
    assert np.array_equal(turf.last_scores_[kept], alone.feature_importances_)
    assert np.array_equal(turf.top_features_[:count], kept[alone.top_features_])


@pytest.mark.parametrize("selector", RELIEFS)
def test_one_nan_barely_moves_any_score(selector, planted):
    X, y = planted
    gapped = X.astype(float)
    gapped[0, 0] = np.nan
    assert importances(selector(), gapped, y) == pytest.approx(
        importances(selector(), X, y), abs=2e-3
    )


def test_half_of_all_pairs_are_near_with_few_samples_and_many_snps():
    rng = np.random.default_rng(0)
    y = np.arange(100) % 2
    X = np.column_stack([y, rng.binomial(2, 0.3, (100, 9_999))])
    near_misses = importances(epicore.SURF(weighting="counts"), X, y)[0]
    assert near_misses / (100 * 50) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("selector", RELIEFS)
@pytest.mark.parametrize(("low", "high"), [(0, 100), (-50, 50), (-30, 3)])
def test_integers_score_as_the_same_floats(selector, low, high):
    rng = np.random.default_rng(0)
    X, y = rng.integers(low, high, (150, 6)), np.arange(150) % 2
    assert np.array_equal(importances(selector(), X, y), importances(selector(), X * 1.0, y))


@pytest.mark.parametrize("selector", RELIEFS)
@pytest.mark.parametrize("label_type", ["multiclass", "continuous"])
def test_noise_scores_centre_on_zero_with_unequal_classes(selector, label_type):
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], [480, 60, 60])
    studies = (rng.binomial(2, 0.4, (600, 50)) for _ in range(10))
    scores = [importances(selector(label_type=label_type), X, y) for X in studies]
    assert abs(np.mean(scores)) < 0.003


@pytest.mark.parametrize("selector", RELIEFS)
def test_shuffling_the_rows_changes_no_score(selector, planted):
    X, y = planted
    order = np.random.default_rng(0).permutation(len(y))
    shuffled = importances(selector(), X[order], y[order])
    assert shuffled == pytest.approx(importances(selector(), X, y), abs=2e-10)


def test_the_user_can_say_which_features_are_categories(planted):
    X, y = planted
    as_numbers = importances(epicore.SURF(categorical_features=[]), X, y)
    result = epicore.rank(X, y, continuous="all")
    assert np.array_equal(as_numbers[result["snp"]], result["score"])
    assert not np.allclose(as_numbers, importances(epicore.SURF(), X, y), atol=1e-3)


@pytest.mark.parametrize("convert", [np.int8, np.float64, sparse.csr_matrix])
def test_centred_codes_are_not_taken_for_missing_calls(planted, convert):
    X, y = planted
    for centred, plain in ((X - 1, X), (np.where(X > 0, 1, -1), X > 0)):
        found = importances(epicore.SURF(), convert(centred), y)
        assert found == pytest.approx(importances(epicore.SURF(), plain, y))


def test_minus_one_beside_two_is_a_missing_call(planted):
    X, y = planted
    lacking = np.eye(*X.shape, dtype=bool)
    marked, unknown = (
        importances(epicore.SURF(), np.where(lacking, x, X), y) for x in (-1, np.nan)
    )
    assert np.array_equal(marked, unknown)


@pytest.mark.parametrize(
    "options",
    [{"label_type": "binary"}, {"categorical_features": [99]}, {"categorical_features": ["a"]}],
)
def test_parameters_that_do_not_fit_the_data_are_named(planted, options):
    with pytest.raises(epicore.InputError, match=next(iter(options))):
        epicore.SURF(**options).fit(planted[0], np.arange(400.0))
