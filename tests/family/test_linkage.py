import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import epicore
from epicore import InputError, Result
from epicore.data.sharing import Pairs
from epicore.family.linkage.interaction import exchangeable_families
from epicore.io.family.writers import write_sharing
from epicore.simulate import sibpairs
from support import command, parse_table

PLANTED = {"frequency": 0.01, "weight": 1, "risk": 1, "interaction": 300, "prevalence": 0.001}


@pytest.fixture(scope="module")
def study():
    return sibpairs(150, lengths=[200, 120], loci=[60, "2:40"], spacing=2, cousins=0.3)


def quick(Z, **options):
    return epicore.linkage(Z, **{"permutations": 0, **options})


def table(result):
    return {name: list(map(str, result[name].tolist())) for name in result}


def peaks(result, order=2):
    return list(zip(*(result[f"pos{n + 1}"].tolist() for n in range(order)), strict=True))


@pytest.mark.parametrize("search", ["exact", "ga"])
def test_the_known_peaks_of_the_papers_design(data, search):
    result = quick(data / "families/sibpairs/sharing.tsv.gz", order="2-3", search=search, runs=2)
    pair, triple = np.flatnonzero(result["rank"] == 1)
    assert (peaks(result)[pair], result["score"][pair]) == ((377, 473), 0.808724)
    assert (peaks(result, 3)[triple], result["score"][triple]) == ((48, 377, 471), 0.796625)


def test_a_planted_interaction_is_listed_though_its_cosine_is_low():
    study = sibpairs(3000, loci=[60, "2:40"], lengths=[120, 120], spacing=4, **PLANTED)
    Z = np.array(study.values)
    Z[:, [0, 58]] = 1 - (1 - Z[:, [0, 58]]) * (np.random.default_rng(0).random((3000, 2)) < 0.1)
    result = epicore.linkage(Z, positions=study.loci.positions, filters="none", top=1)
    assert result["found_by"].tolist() == ["score", "interaction"]
    assert peaks(result) == [(0, 112), (60, 40)]
    assert result["p_adj"][1] == 1 / 200 < 0.05 < result["p_adj"][0]
    assert result["interaction"][1] == pytest.approx(np.corrcoef(Z[:, [15, 40]].T)[0, 1], abs=1e-5)


def test_simulated_genotypes_go_in_as_they_are():
    families = sibpairs(300, loci=[20, 140], lengths=160, genotypes=True, **PLANTED)
    result = quick(families, grid=4)
    assert result.details["pairs"] == 300
    assert np.abs(np.subtract(peaks(result)[0], (20, 140))).max() <= 12


def test_mixing_relationships_is_no_interaction():
    study = sibpairs(400, loci=[], lengths=[60, 60], spacing=5, cousins=0.5)
    assert np.nanmax(quick(study.values, positions=study.loci.positions)["interaction"]) > 0.25
    assert np.nanmax(quick(study)["interaction"]) < 0.17


def test_sharing_of_another_measure_gets_a_note(caplog):
    caplog.set_level("INFO", "epicore")
    Z = sibpairs(300, loci=[], lengths=50, sharing="mean").values
    quick(Z, sharing="mean")
    assert "check the relationships" not in caplog.text
    quick(Z)
    assert "check the relationships" in caplog.text


def test_families_that_vary_more_at_every_locus_widen_the_null():
    noise = np.random.default_rng(0).choice([-0.25, 0.25], (2000, 60))

    def null(scales):
        Z = 0.5 + noise * np.resize(scales, (2000, 1))
        results = [
            epicore.linkage(Z, positions=100 * np.arange(60), permutations=10, seed=seed)
            for seed in range(6)
        ]
        return np.mean([result.details["null"] for result in results])

    # With every second family silent, a correlation's spread is that of half as many families.
    assert null([1, 0]) / null([1]) == pytest.approx(np.sqrt(2), rel=0.08)


def test_linkage_z_sums_by_family():
    Z = np.array([[1, 0.5], [1, 0], [0.5, 1], [1, 0]])
    result = quick(Z, families=["a", "b", "a", "c"], relationships=["Sibs", "cousin", "sib", "sib"])
    assert result["z1"][0] == round(1 / np.hypot(0.75, 0.25), 3)
    assert result["z2"][0] == round(-1 / np.hypot(0.25, 0.75), 3)
    assert np.isnan(result["interaction"]).all()  # 1 cM apart


def test_only_families_of_one_structure_swap():
    rows = [
        "a 1 2 sib", "b 1 2 sib", "c 1 2 cousin",
        "d 1 2 sib", "d 1 3 cousin", "e 5 7 cousin", "e 6 5 sib", "f 1 2 sib", "f 3 4 cousin",
    ]  # fmt: skip
    pairs = Pairs(*np.array([row.split() for row in rows]).T, np.zeros(len(rows)))
    groups = sorted(group.tolist() for group in exchangeable_families(pairs))
    assert groups == [[[0], [1]], [[2]], [[4, 3], [5, 6]], [[8, 7]]]


def test_the_order_of_columns_and_the_type_of_array_do_not_matter(study):
    expected = table(epicore.linkage(study))
    order = np.random.default_rng(0).permutation(len(study.loci))
    loci = study.loci.take(order)
    described = {"positions": loci.positions, "chromosomes": loci.chromosomes}
    for Z in (
        study.values[:, order].astype(bool),
        np.asfortranarray(study.values[:, order], ">f8"),
    ):
        result = epicore.linkage(Z, **described, relationships=study.pairs.relationships)
        assert table(result) == expected


def test_an_environmental_factor_is_named_and_has_no_place(study):
    frame = pd.DataFrame(study.values).add_prefix("m")
    frame.insert(0, "smokes", frame["m100"])
    result = quick(frame, positions=[np.nan, *study.loci.positions], filters="none")
    first = {name: result[name][0] for name in result}
    assert (first["marker1"], first["marker2"], first["chr2"]) == ("m100", "smokes", "NA")
    assert first["score"] == 1 and np.isnan([first["pos2"], first["z2"]]).all()


@pytest.mark.parametrize("order", [2, 3])
def test_the_genetic_algorithm_finds_the_exact_searchs_regions(study, order):
    exact, ga = (quick(study, order=order, search=search, top=5) for search in ("exact", "ga"))
    assert peaks(ga, order)[0] == peaks(exact, order)[0]
    assert ga["score"][0] == pytest.approx(exact["score"][0], abs=1.5e-6)
    assert 1 <= ga["runs"][0] <= np.nansum(ga["runs"]) <= 4
    places = np.transpose([ga[f"pos{n}"] + 1000 * (ga[f"chr{n}"] == "2") for n in (1, 2, order)])
    apart = np.abs(places[:5, None] - places[:5]).max(axis=2)
    assert (apart[np.triu_indices(5, 1)] > 20).all()
    assert (ga["from1"][:5] <= ga["pos1"][:5]).all() and ga["from1"][0] < ga["to1"][0]


def test_each_addition_to_the_papers_algorithm_can_be_turned_off(study):
    def search(**options):
        result = quick(study, search="ga", population=10, generations=3, **options)
        return result["score"][0], result.details["searches"][0]

    plain, details = search(runs=1, climb=False)
    assert details["evaluations"] <= 40 and details["progress"].shape == (1, 4)
    assert plain == details["progress"][0, -1] < search(runs=1)[0]


def test_immigrants_come_after_so_many_generations_without_gain(study):
    def evaluations(patience):
        options = {"crossover": 0, "mutation": 0, "runs": 1, "climb": False, "population": 20}
        result = quick(study, order=4, search="ga", generations=10, patience=patience, **options)
        return result.details["searches"][0]["evaluations"]

    assert [evaluations(patience) for patience in (0, 10, 9)] == [20, 20, 30]


def test_a_high_order_works_with_few_filters(study):
    result = quick(study, order=9, filters="none", generations=20, runs=1, top=2)
    assert not np.isnan(result["pos9"][:2]).any() and result["score"][0] >= result["score"][1]


@pytest.mark.parametrize(
    "options", ["--order 2-3 --top 4", "--search ga --order 3 --runs 2 --generations 30 --top 4"]
)
def test_threads_and_ranks_give_one_table(study, tmp_path, options):
    write_sharing(study, tmp_path / "study.tsv")
    words = ["linkage", tmp_path / "study.tsv", "--permutations", 30, "--seed", 5, *options.split()]
    first = command(*words, "--threads", 2)
    assert len(parse_table(first.stdout)) >= 4, first.stderr
    for ranks in (2, 3):
        assert command(*words, "--threads", 1, ranks=ranks).stdout == first.stdout


def test_a_saved_result_loads_and_says_how_it_was_made(study, tmp_path):
    write_sharing(study, tmp_path / "study.tsv")
    command("linkage", "study.tsv", "--filters", "Gaussian:3", "-o", "out.tsv", cwd=tmp_path)
    expected = epicore.linkage(study, filters=[("gaussian", 3)])
    assert repr(Result.load(tmp_path / "out.tsv")) == repr(expected)
    record = json.loads((tmp_path / "out.tsv.json").read_text())
    assert record["parameters"]["filters"] == "gaussian:3" and record["inputs"] == ["study.tsv"]
    assert record["details"]["chromosomes"]["last"] == [99, 159]


@pytest.mark.parametrize("value", [0, 0.75])
@pytest.mark.parametrize("search", ["exact", "ga"])
def test_a_matrix_without_information_gives_no_finding(value, search):
    Z = np.full((5, 12), value)
    result = epicore.linkage(Z, positions=30 * np.arange(12), order="2-3", search=search, runs=1)
    assert np.nanmin(result["p_adj"]) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 1}, "order is 1"),
        ({"order": 4, "search": "exact"}, "--search ga"),
        ({"order": 7}, "smaller --filters"),
        ({"order": 12, "filters": "none"}, "more than 10 loci"),
        ({"filters": "median:4"}, "odd size"),
        ({"map": "study.map"}, "how to read a file"),
        ({"top_share": 0}, "top_share"),
        ({"mutation": 2}, "mutation"),
        ({"max_distance": np.nan}, "max_distance"),
        ({"positions": [1, 2]}, "2 values and Z 10 columns"),
        ({"positions": np.arange(10) * 1e6}, "not base pairs"),
        ({"relationships": ["sib", "sib", "friend"]}, r"relationships\[2\].*'friend'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        epicore.linkage(np.full((3, 10), 0.5), **options)


@pytest.mark.parametrize("value", [np.nan, -0.1, 1.5, np.inf])
def test_a_bad_cell_is_named(study, value):
    values = np.array(study.values)
    values[7, 33] = value
    with pytest.raises(InputError, match="row 7, column 33"):
        epicore.linkage(replace(study, values=values))
