import logging

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import scipy.stats

import epicore
from epicore import InputError
from epicore.association.inputs.prepare import prepare
from support import random_cases, random_genotypes

rng = np.random.default_rng(0)
X, Y = random_genotypes(rng, 40, 6, missing=0.1), random_cases(rng, 40)
FLOATS = np.where(X < 0, np.nan, X)
FRAME = pd.DataFrame(FLOATS, columns=list("abcdef"), index=[f"s{i}" for i in range(40)])


@pytest.mark.parametrize(
    "given",
    [
        X,
        X.tolist(),
        FLOATS,
        np.where(X < 0, -9.0, X),
        np.where(X < 0, None, X),
        np.where(X < 0, "NA", X.astype(str)),
        np.ma.masked_array(np.abs(X), X < 0),
        scipy.sparse.csr_matrix(X),
        scipy.sparse.coo_array(FLOATS),
        pd.DataFrame(X),
        FRAME,
        FRAME.astype("Int8"),
        FRAME.astype("string"),
        FRAME.astype({"a": "float32", "b": "category", "c": object}),
    ],
    ids=lambda given: type(given).__name__,
)
def test_every_container_gives_the_same_study(given):
    study = prepare(given, Y, 2)
    assert np.array_equal(study.X, X)
    assert np.array_equal(study.y, Y)


@pytest.mark.parametrize(
    ("given", "y", "message"),
    [
        (X[0], Y, r"shape \(6,\)"),
        (X[:, :0], Y, "at least one sample and one SNP"),
        ([[0, 1], [2]], [0, 1], "differ in length"),
        (X.astype(complex), Y, "complex"),
        (X.T, Y, "y has 40 values, but the data has 6 samples"),
        (X, np.c_[Y, Y], r"shape \(40, 2\)"),
        (X, None, "no outcome; give y"),
        (X, np.ones(40), "one class only"),
        (X, np.full(40, np.nan), "unknown for every sample"),
        (X, np.arange(40) % 3, "--trait-type"),
        (X, np.where(Y, np.inf, 0), "infinite"),
        (np.c_[X, np.arange(40)], Y, r"X\[3, 6\] is 3"),
        (np.broadcast_to(np.int8(0), (4_000_001, 1)), Y, "the most is 4,000,000"),
    ],
)
def test_bad_arrays_are_refused(given, y, message):
    with pytest.raises(InputError, match=message):
        prepare(given, y, 1)


@pytest.mark.parametrize(
    "labels",
    [(0, 1), (1, 2), (-1, 1), (False, True), ("0", "1"), ("control", "case"), ("no", "Yes"),
     ("U", "A"), ("healthy", "asthma"), ("non-smoker", "heavy smoker")],
)  # fmt: skip
def test_cases_are_found_in_any_coding(labels):
    assert np.array_equal(prepare(X, [labels[value] for value in Y], 1).cases("test"), Y)


@pytest.mark.parametrize("unknown", [np.nan, None, -9, "NA"])
def test_unknown_outcomes_are_counted_and_left_out(unknown, caplog):
    caplog.set_level(logging.INFO, "epicore")
    study = prepare(X, [unknown, *Y[1:]], 1)
    assert np.array_equal(study.X, X[1:])
    assert f"{Y[1:].sum()} cases ('1'), {39 - Y[1:].sum()} controls ('0'), 1 unknown" in caplog.text
    assert study.origin.left_out == {"samples with no outcome": ["1"]}


def test_three_levels_are_what_the_user_says():
    y = np.arange(40) % 3
    assert np.array_equal(prepare(X, y, 1, trait_type="binary").y, y[y > 0] - 1)
    for kind in ("classes", "quantitative"):
        trait = prepare(X, y, 1, trait_type=kind).trait
        assert (trait.type, trait.values.tolist()) == (kind, y.tolist())
    assert prepare(X, np.array(["b", "c", "a"])[y], 1).y.tolist() == ((y + 1) % 3).tolist()


def test_minus_nine_is_a_value_only_among_whole_numbers_like_it():
    assert prepare(X, np.arange(40) - 20, 1).samples == 40
    assert prepare(X, [-9, *range(39)], 1).samples == 39


def test_transforms():
    y = np.round(np.random.default_rng(1).lognormal(size=40), 1) + 0.1
    np.testing.assert_allclose(prepare(X, y, 1, transform="log").y, np.log(y))
    scores = scipy.stats.norm.ppf((scipy.stats.rankdata(y) - 0.375) / 40.25)
    np.testing.assert_allclose(prepare(X, y, 1, transform="rank").y, scores)
    with pytest.raises(InputError, match="no logarithm"):
        prepare(X, y - 1, 1, transform="log")
    with pytest.raises(InputError, match="needs a quantitative"):
        prepare(X, Y, 1, transform="rank")


def test_a_labelled_outcome_is_matched_by_its_index():
    assert np.array_equal(prepare(FRAME, pd.Series(Y, FRAME.index)[::-1], 1).y, Y)
    assert np.array_equal(prepare(FRAME[::-1], pd.Series(Y[::-1]), 1).y, Y[::-1])


def test_row_numbers_are_labels_too():
    frame, y = FRAME.reset_index(drop=True), pd.Series(Y)
    assert np.array_equal(prepare(frame, y[::-1], 1).y, Y)
    assert np.array_equal(prepare(frame[::-1], y, 1).y, Y[::-1])
    assert np.array_equal(prepare(X, y[::-1], 1).y, Y[::-1])


def test_columns_with_a_role_are_not_snps():
    frame = FRAME.assign(ill=Y, centre=np.arange(40) % 2, smokes=np.arange(40) % 4 // 3)
    for given in (frame, epicore.read(frame)):
        study = prepare(
            given, None, 1, trait="ILL", within="centre", covar="smokes", covariates=True
        )
        assert study.snps.names.tolist() == list("abcdef")
        assert np.array_equal(study.strata("centre"), frame.centre)
        assert np.array_equal(study.covariates.values[:, 0], frame.smokes)


def test_strata_given_as_values_follow_the_samples():
    strata = np.arange(40) % 4
    study = prepare(X, [np.nan, *Y[1:]], 1, within=strata)
    assert np.array_equal(study.strata(strata), strata[1:])


def test_an_unknown_option_is_refused():
    with pytest.raises(TypeError, match="'mfa'"):
        prepare(X, Y, 1, mfa=0.1)


MIXED = np.c_[FLOATS[:, 0], np.arange(40) - 30, np.arange(40) % 5, np.arange(40) % 3 * 10, X[:, 1]]


@pytest.mark.parametrize("convert", [np.asarray, np.float32, pd.DataFrame, scipy.sparse.csc_array])
def test_features_are_sorted_by_their_values(convert):
    study = prepare(convert(MIXED), Y, 1, continuous=True)
    assert study.feature_names.astype(int).tolist() == [0, 1, 2, 3, 4]
    assert np.array_equal(study.X, np.c_[X[:, 0], np.arange(40) % 3, X[:, 1]])
    others = study.measurements
    assert (others.places.tolist(), others.continuous.tolist()) == ([1, 2], [True, False])
    assert np.array_equal(others.values, MIXED[:, 1:3])
    assert study.take_features(np.array([4, 2])).is_snp.tolist() == [False, True]


def test_integers_below_zero_are_values_when_they_vary():
    values = np.c_[X[:, 0], -np.arange(40)].astype(np.int8)
    study = prepare(values, Y, 1, continuous=True)
    assert np.array_equal(study.measurements.values[:, 0], values[:, 1])


def test_the_user_can_say_what_is_continuous():
    others = prepare(MIXED, Y, 1, continuous=[0, 3], discrete=[1]).measurements
    assert others.continuous.tolist() == [True, False, False, True]
    np.testing.assert_equal(others.values, MIXED[:, :4])
    assert prepare(MIXED, Y, 1, continuous=True, discrete_limit=4).measurements.continuous.all()
    assert len(prepare(MIXED, Y, 1, continuous="all").snps) == 0


def test_outside_tables(data):
    mixed = prepare(data / "gametes/mixed.tsv.gz", None, 1, continuous=True)
    frame = pd.read_csv(data / "gametes/mixed.tsv.gz", sep="\t")
    assert mixed.feature_names.tolist() == list(frame)[:-1]
    np.testing.assert_allclose(mixed.measurements.values, frame[mixed.measurements.names], 1e-12)
    assert epicore.read(data / "gametes/continuous.tsv.gz").trait.type == "quantitative"
    classes = epicore.read(data / "gametes/three-class.txt", trait_type="classes")
    assert classes.trait.labels == ("0", "1", "2")
    asthma = prepare(data / "asthma/asthma.csv", None, 1, trait="casecontrol", continuous=True)
    assert (asthma.X.shape, asthma.y.sum(), asthma.measurements) == ((1578, 51), 340, None)
    plants = epicore.read(data / "arabidopsis/multitrait.csv", trait="X3.Hydroxypropyl")
    assert plants.X.shape == (162, 117)
