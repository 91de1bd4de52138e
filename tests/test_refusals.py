"""Options and data that would give a misleading table are refused, or remarked on."""

import numpy as np
import pandas as pd
import pytest

import epicore
from epicore import InputError


@pytest.fixture
def small():
    return np.random.default_rng(0).binomial(2, 0.4, (60, 6)), np.arange(60) % 2


@pytest.mark.parametrize(
    ("analysis", "options", "remedy"),
    [
        ("scan", {"within": np.arange(60) // 30}, "add --permutations"),
        ("rank", {"within": np.arange(60) // 30}, "add --permutations"),
        ("rank", {"turf_keep": 2}, "add --turf"),
        ("rank", {"turf_drop": 0.5}, "add --turf"),
        ("scan", {"within": np.arange(60), "permutations": 9}, "coarser"),
        ("barcodes", {"within": np.arange(60) % 2}, "coarser"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(small, analysis, options, remedy):
    with pytest.raises(InputError, match=remedy):
        getattr(epicore, analysis)(*small, **options)


@pytest.mark.parametrize("analysis", ["scan", "rank", "mdr", "gp", "barcodes", "linkage"])
@pytest.mark.parametrize("options", [{"seed": -1}, {"permutations": 10**8}])
def test_permutation_options_are_checked_before_the_data_is_read(analysis, options):
    with pytest.raises(InputError, match="give a whole number"):
        getattr(epicore, analysis)("absent.tsv", **options)


@pytest.mark.parametrize("stat", ["boost", "logistic"])
def test_covariates_that_give_away_the_cases_are_refused(small, stat):
    X, y = small
    with pytest.raises(InputError, match="explain all of y"):
        epicore.scan(X, y, stat=stat, covar=y + 0.5)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_a_quantity_whose_squares_do_not_fit_is_refused(small, unit):
    with pytest.raises(InputError, match="other units"):
        epicore.scan(small[0], np.linspace(0, unit, 60))


@pytest.mark.parametrize(
    ("samples", "options", "why"),
    [(60, {"max_p": 1e-30}, "reaches the threshold"), (4, {}, "can be tested")],
)
def test_an_empty_table_says_why(small, caplog, samples, options, why):
    X, y = small[0][:samples], np.linspace(0, 1, samples)
    with caplog.at_level("INFO", "epicore"):
        assert len(epicore.scan(X, y, **options)) == 0
    assert f"no combination {why}" in caplog.text


def test_neighbours_that_are_not_used_get_a_warning(small, caplog):
    epicore.rank(*small, method="relieff", neighbors=3)
    assert not caplog.text
    epicore.rank(*small, neighbors=3)
    assert "only relieff uses --neighbors" in caplog.text


@pytest.mark.parametrize("convert", [np.int8, np.float64, pd.DataFrame])
def test_genotypes_that_are_coded_from_minus_one_are_refused(small, convert):
    X, y = small
    with pytest.raises(InputError, match="add 1"):
        epicore.scan(convert(np.tile(X, 2) - 1), y)


def test_the_genetic_algorithms_options_get_a_warning_in_an_exact_search(caplog):
    Z = np.random.default_rng(0).random((20, 12))
    epicore.linkage(Z, permutations=0)
    assert not caplog.text
    epicore.linkage(Z, permutations=0, population=10, runs=9)
    assert "only --search ga uses population, runs" in caplog.text


@pytest.mark.parametrize(
    ("format", "option"), [("matrix", "trait"), ("matrix", "ped"), ("merlin", "environment")]
)
def test_an_option_of_another_format_is_refused(format, option):
    with pytest.raises(InputError, match=f"--{option} has no use"):
        epicore.linkage("sharing.txt", format=format, **{option: "x"})


def test_classes_in_plink_files_get_a_warning(small, tmp_path, caplog):
    epicore.rank(small[0], [*"abc"] * 20, top=2, write=tmp_path / "best.bed")
    assert "--trait-type classes" in caplog.text


def test_an_outcome_whose_range_overflows_is_refused():
    with pytest.raises(InputError, match="spans inf"):
        epicore.scan([[0, 1], [1, 2], [2, 0]], [-1e308, 0.5, 1e308])
