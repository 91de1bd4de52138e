"""Options and data that would give a misleading table are refused, or remarked on."""

import numpy as np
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
        ("rank", {"neighbors": 3}, "for relieff"),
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
