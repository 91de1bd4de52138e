import numpy as np
import pytest
from scipy import stats

from epicore.association.two_by_two import TwoByTwo


def test_the_barcode_papers_best_pair():
    table = TwoByTwo(1344, 1479, 5000 - 1344, 5000 - 1479)
    assert round(table.odds_ratio().value, 3) == 0.875
    assert round(table.p(), 3) == 0.003


@pytest.mark.parametrize("largest", [6, 40, 3000, 400_000])
def test_agrees_with_scipy(largest):
    for cells in np.random.default_rng(largest).integers(1, largest, (25, 4)):
        table, square = TwoByTwo(*cells), cells.reshape(2, 2)
        pearson = stats.chi2_contingency(square, correction=False)
        fisher = stats.fisher_exact(square).pvalue
        ratio = stats.contingency.odds_ratio(square, kind="sample")
        assert table.odds_ratio() == pytest.approx((ratio.statistic, *ratio.confidence_interval()))
        assert table.chi_square() == pytest.approx(pearson.statistic)
        assert table.fisher_p() == pytest.approx(fisher, rel=1e-6, abs=1e-300)
        expected = fisher if pearson.expected_freq.min() < 5 else pearson.pvalue
        assert table.p() == pytest.approx(expected, rel=1e-6, abs=1e-300)


def test_an_empty_cell_gets_a_finite_interval():
    value, low, high = TwoByTwo(0, 12, 100, 88).odds_ratio()
    assert value == pytest.approx(0.5 * 88.5 / (12.5 * 100.5))
    assert 0 < low < value < high < 1


def test_an_empty_margin_says_nothing():
    table = TwoByTwo(0, 0, 100, 88)
    assert np.isnan(table.odds_ratio()).all()
    assert table.p() == table.chi_square_p() == 1
