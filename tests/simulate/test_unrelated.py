import numpy as np
import pytest
import scipy.stats

import epicore
from epicore import InputError
from epicore.simulate import penetrance
from support import command, parse_table


@pytest.mark.parametrize("order", [1, 2, 3, 5])
@pytest.mark.parametrize(("maf", "heritability"), [(0.4, 0.3), (0.2, 0.05), (0.2, 0.01), (0.5, 0)])
def test_a_random_model_is_pure_and_has_its_heritability(order, maf, heritability):
    model = epicore.simulate.snps(2, 5, order=order, maf=maf, heritability=heritability).model
    shares = scipy.stats.binom.pmf([0, 1, 2], 2, maf)
    mean, square = model, model**2
    for _ in range(order):
        mean, square = mean @ shares, square @ shares
    assert 0 <= model.min() <= model.max() <= 1
    assert (square - mean**2) / (mean * (1 - mean)) == pytest.approx(heritability, abs=1e-12)
    for axis in range(order):
        np.testing.assert_allclose(np.moveaxis(model, axis, -1) @ shares, mean)


def test_planted_genotypes_follow_the_table():
    table, mafs = np.arange(1, 10).reshape(3, 3) / 10, np.array([0.2, 0.4])
    made = epicore.simulate.snps(40_000, 4, penetrance=table, maf=mafs, case_share=0.25)
    cells = made.study.X[:, made.planted] @ [3, 1]
    assert made.study.y.sum() == 10_000
    for outcome, chance in ((1, table), (0, 1 - table)):
        counts = np.bincount(cells[made.study.y == outcome])
        weights = (penetrance.cell_shares(mafs) * chance).ravel()
        assert scipy.stats.chisquare(counts, weights / weights.sum() * counts.sum()).pvalue > 1e-4


def test_noise_is_independent_with_the_frequency_and_call_rate_asked_for():
    made = epicore.simulate.snps(2001, 600, noise_maf=0.13, missing=0.07)
    calls = np.delete(made.study.X, made.planted, axis=1)
    shares = np.r_[0.07, 0.93 * scipy.stats.binom.pmf([0, 1, 2], 2, 0.13)]
    assert scipy.stats.chisquare(np.bincount(calls.ravel() + 1), shares * calls.size).pvalue > 1e-4
    for matrix in (calls.T, calls):
        r = np.corrcoef(matrix)[np.triu_indices(len(matrix), 1)]
        assert r.std() * np.sqrt(matrix.shape[1]) == pytest.approx(1, abs=0.02)


def test_a_quantitative_trait_has_its_heritability():
    made = epicore.simulate.snps(40_000, 2, trait_type="quantitative", heritability=0.3)
    genetic = made.model[*made.study.X.T]
    assert np.corrcoef(genetic, made.study.y)[0, 1] ** 2 == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("name", ["s.bed", "s.tsv"])
def test_the_command_writes_the_study_whose_pair_a_scan_finds(tmp_path, name):
    done = command(
        "simulate", "snps", "--snps", 90, "--missing", 0.02, "--seed", 5, "-o", tmp_path / name
    )
    made = epicore.simulate.snps(snps=90, missing=0.02, seed=5)
    assert done.stdout.split() == made.planted_names
    assert np.array_equal(epicore.read(tmp_path / name).X, made.study.X)
    best = parse_table(command("scan", tmp_path / name).stdout)[0]
    assert [best["snp1"], best["snp2"]] == made.planted_names


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"maf": 0.01, "heritability": 0.9}, "no pure model"),
        ({"maf": 0.6}, "up to 0.5"),
        ({"penetrance": [0.1] * 8}, "power of 3"),
        ({"penetrance": [0] * 9}, "both cases and controls"),
        ({"penetrance": [0.1] * 9, "heritability": 0.1}, "whole model"),
        ({"case_share": 1}, "one class"),
        ({"snps": 1}, "snps is 1"),
    ],
)
def test_an_impossible_study_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        epicore.simulate.snps(**options)
