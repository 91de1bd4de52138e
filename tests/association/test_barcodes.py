import logging
import math
import time
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import epicore
from epicore import InputError, Result, barcodes
from epicore.association.barcodes import chance
from epicore.io.study.formats import write_study
from epicore.run.permutations import shuffle
from reference import barcode as reference
from support import command, parse_table, random_cases

PLANTED = {2: 0, 5: 1, 7: 0, 8: 1, 11: 0}


def noise(samples, snps, share=0.5, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.binomial(2, rng.uniform(0.2, 0.5, snps), (samples, snps))
    return X, random_cases(rng, samples, share)


def planted(samples=6000, snps=14):
    """Those who match PLANTED are controls. Those who miss it by one SNP make up for them."""
    rng = np.random.default_rng(1)
    X = rng.binomial(2, 0.3, (samples, snps))
    agreed = (X[:, list(PLANTED)] == list(PLANTED.values())).sum(1)
    return X, rng.random(samples) < np.select([agreed == 5, agreed == 4], [0, 0.55], 0.5)


def same(a, b):
    return all(np.array_equal(a[name], b[name], a[name].dtype.kind == "f") for name in a)


def test_the_papers_best_pair():
    X = np.ones((10_000, 2), int)
    X[:1479] = X[5000 : 5000 + 1344] = 0
    result = barcodes(X, np.repeat([0, 1], 5000), order=2, permutations=0)
    row = {name: result[name][0] for name in result}
    assert list(row)[:11] == [
        *["order", "snps", "genotypes", "controls", "cases", "difference"],
        *["odds_ratio", "ci_low", "ci_high", "p", "p_adj"],
    ]
    assert list(row.values())[:6] == [2, "0,1", "0,0", 1479, 1344, 135]
    assert (round(row["odds_ratio"], 3), round(row["p"], 3), row["score"]) == (0.875, 0.003, 0.027)
    assert row["ci_low"] < 0.875 < row["ci_high"] < 1
    assert np.isnan(row["p_adj"])


def test_a_planted_barcode_of_order_five_is_found():
    result = barcodes(*planted(), order="4-6")
    assert (result["snps"][1], result["genotypes"][1]) == ("2,5,7,8,11", "0,1,0,1,0")
    assert (result["cases"][1], result["p_adj"][1]) == (0, pytest.approx(0.01))
    assert result["proven"].all()


def test_risk_is_protection_with_the_groups_swapped():
    X, y = noise(900, 8, share=0.3)
    risk = barcodes(X, y, order="1-4", direction="risk", top=3)
    swapped = barcodes(X, 1 - y, order="1-4", top=3)
    for ours, theirs in [("snps",) * 2, ("p_adj",) * 2, ("cases", "controls")]:
        assert np.array_equal(risk[ours], swapped[theirs])
    assert np.array_equal(risk["difference"], risk["controls"] - risk["cases"])
    assert risk["odds_ratio"] == pytest.approx(1 / swapped["odds_ratio"])
    assert (risk["odds_ratio"] > 1).all()


def test_unequal_groups_are_compared_by_share():
    X, y = noise(2000, 10, share=0.1)
    result = barcodes(X, y, order=2, top=20, permutations=0)
    assert result["score"] == pytest.approx(result["controls"] / 1800 - result["cases"] / 200)
    assert (np.diff(result["score"]) <= 0).all()
    assert (np.diff(result["difference"]) > 0).any()


@pytest.mark.parametrize("direction", ["protective", "risk"])
@pytest.mark.parametrize("group", [0, 1])
def test_calls_missing_in_one_group_make_no_barcode(direction, group):
    X, y = noise(4000, 12, share=0.3)
    before = barcodes(X, y, order="1-3", direction=direction, permutations=0)
    X[
        (y == group)[:, None] & (np.random.default_rng(1).random(X.shape) < [0.4] * 2 + [0] * 10)
    ] = -1
    after = barcodes(X, y, order="1-3", direction=direction, permutations=0)
    # Counting a lost call as a mismatch would score over 0.1, twice the best of the noise.
    assert (after["score"] < 1.25 * before["score"]).all()
    assert before["score"].max() < 0.06


def test_order_one_lists_every_genotype():
    X, y = noise(500, 6)
    X[:40, 0] = -1
    result = barcodes(X, y, order=1)
    assert len(result) == 18
    for row, (snp, genotype) in enumerate(zip(result["snps"], result["genotypes"], strict=True)):
        calls = X[:, int(snp)]
        assert result["cases"][row] == y[calls == int(genotype)].sum()
        assert result["n_cases"][row] == y[calls >= 0].sum()


def test_genotypes_are_written_with_their_alleles():
    study = epicore.simulate.frequencies(np.ones((3, 2, 3)), size=30)
    alleles = np.array([["G", "A"], ["ATT", "A"], ["0", "0"]])
    result = barcodes(replace(study, snps=replace(study.snps, alleles=alleles)), order=1)
    assert " ".join(result["genotypes"]) == "AA AG GG A/A A/ATT ATT/ATT 0 1 2"


def test_a_snp_with_one_genotype_is_left_out():
    X, y = noise(300, 5)
    X[:, 1], X[:, 3] = 0, -1
    result = barcodes(X, y, permutations=0)
    assert (result["order"].tolist(), result["snps"][1]) == ([2, 3], "0,2,4")
    assert list(result.provenance["left_out"].values()) == [["1", "3"]]


def test_an_order_with_no_barcode_has_no_row(tmp_path):
    X, _ = noise(50, 3)
    result = barcodes(np.vstack([X, X]), np.repeat([0, 1], 50))
    result.save(tmp_path / "empty.tsv")
    assert len(result) == len(Result.load(tmp_path / "empty.tsv")) == 0


def test_the_null_is_each_permutations_own_optimum():
    X, y = noise(200, 7)
    result = barcodes(X, y, order=3, top=40, permutations=9, seed=4)
    (null,) = result.details["null"]
    for index, value in enumerate(null):
        rng = np.random.default_rng(np.random.SeedSequence(4, spawn_key=[index]))
        best = reference.brute_force(X, (y == 0)[shuffle(rng, 200)], 3)[0][0]
        assert value == best if best >= result["score"][-1] else value <= best
    matches = (null >= result["score"][:, None]).sum(1)
    assert result["p_adj"] == pytest.approx((matches + 1) / 10)


def test_strata_explain_a_difference_between_populations():
    rng = np.random.default_rng(0)
    centre = np.repeat([0, 1], 600)
    X, y = (
        rng.binomial(2, 0.15 + 0.5 * centre[:, None], (1200, 6)),
        rng.random(1200) < 0.2 + 0.6 * centre,
    )
    pooled, within = (barcodes(X, y, order=2, within=strata) for strata in (None, centre))
    assert pooled["p_adj"][0] == 0.005
    assert within["p_adj"][0] > 0.01
    assert within.details["null"][0].min() > 3 * pooled.details["null"][0].max()


def test_the_swarm_never_beats_the_optimum_and_proves_nothing():
    X, y = noise(1000, 15)
    exact, swarm = (barcodes(X, y, order="2-6", search=search) for search in ("exact", "pso"))
    assert (swarm["score"] <= exact["score"]).all()
    assert swarm["score"][0] == exact["score"][0]
    assert not swarm["proven"].any()
    assert ((swarm["p_adj"] > 0) & (swarm["p_adj"] <= 1)).all()


def test_the_time_limit_proves_low_orders_and_marks_the_rest(caplog):
    X, y = noise(400, 400)
    caplog.set_level(logging.INFO, "epicore")
    started = time.process_time()
    result = barcodes(X, y, time_limit=1, permutations=0, threads=1)
    assert time.process_time() - started < 2
    assert result["proven"][0]
    assert not result["proven"][-1]
    assert "are not proven" in caplog.text
    assert (result["score"] >= barcodes(X, y, search="pso", permutations=0)["score"]).all()


def test_an_unproven_row_gets_bonferronis_bound():
    X, y = planted()
    result = barcodes(X, y, order="5-6", time_limit=0)
    assert (result["snps"][0], result["proven"][0]) == ("2,5,7,8,11", False)
    matching = np.array([result["cases"][0], result["controls"][0]])
    p = stats.fisher_exact([matching, [y.sum(), (~y).sum()] - matching]).pvalue
    p = max(p, result["p"][0])
    assert result["p_adj"][0] == pytest.approx(p * 2 * math.comb(14, 5) * 3**5, rel=1e-6, abs=0)
    assert not result["permutations"].any()


def test_an_unproven_row_with_strata_is_still_permuted():
    X, y = planted()
    result = barcodes(X, y, order=5, time_limit=0, within=np.arange(len(y)) % 2)
    assert (result["proven"][0], result["permutations"][0], result["p_adj"][0]) == (
        False,
        199,
        0.005,
    )


def test_proofs_that_are_too_slow_to_repeat_give_way(monkeypatch, caplog):
    monkeypatch.setattr(chance, "SHARE_PER_PERMUTATION", -1)
    caplog.set_level(logging.INFO, "epicore")
    result = barcodes(*planted(), order="5-6")
    assert result["proven"].all()
    assert (result["p_adj"][0] < 1e-10, result["permutations"].tolist()) == (True, [0, 0])
    assert caplog.text.count("too slow to permute") == 1


@pytest.mark.parametrize("search", ["exact", "pso"])
def test_threads_and_ranks_give_the_same_table(tmp_path, search):
    study = epicore.simulate.frequencies(np.tile([5, 4, 1], (12, 2, 1)), size=300)
    write_study(study, tmp_path / "study.bed")
    options = {"order": "1-5", "top": 3, "search": search, "permutations": 30}
    one, three = (barcodes(study, threads=threads, **options) for threads in (1, 3))
    assert same(one, three)
    words = [f"--{name}={value}" for name, value in options.items()]
    for ranks in (1, 3):
        done = command(
            "barcodes", tmp_path / "study.bed", *words, "-o", tmp_path / f"{ranks}.tsv", ranks=ranks
        )
        assert done.returncode == 0, done.stderr
    assert (tmp_path / "1.tsv").read_text() == (tmp_path / "3.tsv").read_text()
    assert Result.load(tmp_path / "3.tsv")["p_adj"] == pytest.approx(one["p_adj"])


def test_ranks_stop_together_at_the_time_limit(tmp_path):
    epicore.simulate.snps(400, 300, output=tmp_path / "wide.bed")
    done = command(
        "barcodes", tmp_path / "wide.bed", "--time-limit=0.3", "--permutations=3", ranks=2
    )
    assert parse_table(done.stdout)[-1]["proven"] == "False"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": "2-33"}, "order is '2-33'"),
        ({"order": 5}, "4 SNPs vary, and order 5 needs 5"),
        ({"search": "ga"}, "choose from exact, pso"),
        ({"direction": "up"}, "choose from protective, risk"),
        ({"top": 0}, "top is 0"),
        ({"time_limit": -1}, "time_limit is -1"),
        ({"time_limit": float("nan")}, "time_limit is nan"),
        ({"particles": 0}, "particles is 0"),
        ({"iterations": 10**9}, "iterations is 1000000000"),
        ({"permutations": -1}, "permutations is -1"),
        ({"seed": -1}, "seed is -1"),
        ({"y": np.linspace(0, 1, 50)}, "barcodes needs cases and controls"),
    ],
)
def test_bad_options_are_refused(options, message):
    X, y = noise(50, 4)
    with pytest.raises(InputError, match=message):
        barcodes(X, **{"y": y, **options})


def test_asthma(data):
    import pandas as pd

    path = data / "asthma/asthma.csv"
    words = ["--trait=casecontrol", "--order=2-5", "--within=country", "--permutations=20"]
    rows = parse_table(command("barcodes", path, *words).stdout)
    assert [(row["order"], row["proven"]) for row in rows] == [
        (str(k), "True") for k in range(2, 6)
    ]
    frame = pd.read_csv(path)
    for row in rows:
        calls = frame[row["snps"].split(",")].dropna().map(lambda call: "".join(sorted(call)))
        matching = frame["casecontrol"][calls.index][
            (calls == row["genotypes"].split(",")).all(axis=1)
        ]
        assert (int(row["cases"]), int(row["controls"])) == (matching.sum(), (matching == 0).sum())
        assert int(row["n_cases"]) + int(row["n_controls"]) == len(calls)
