import numpy as np
import pytest

import epicore
from epicore import InputError
from epicore.association.inputs.prepare import prepare
from epicore.data import genotypes
from support import random_genotypes

CALLS = np.array([[0, 1, 0], [1, -1, 0], [0, 2, 0], [2, 0, 1], [0, 0, -1], [0, 0, 0]] * 5)
OUTCOME = [0, 1] * 15


def saved(tmp_path, words=("0", "1", "2", "NA"), separator=",", **more):
    columns = {f"rs{i}": np.array(words)[calls] for i, calls in enumerate(CALLS.T)}
    columns |= {"Status": OUTCOME, **more}
    rows = [columns, *zip(*columns.values(), strict=True)]
    path = tmp_path / "study.csv"
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
    return path


@pytest.mark.parametrize(
    "words",
    [
        *(("0", "1", "2", missing) for missing in ("NA", ".", "-9", "-1", "", "?", "Nan")),
        ("0,0", "1,0", "2,0", "-9,0"),
        ("0e0", "1.00000000", "+2", "nan"),
        ("GG", "AG", "AA", "--"),
        ("GG", "GA", "AA", "00"),
        ("gg", "Ag", "aa", "NN"),
        ("G/G", "A/G", "A/A", "./."),
        ("G G", "G A", "A A", "0 0"),
        ("G|G", "A|G", "A|A", "A|."),
        ("AA", "AB", "BB", "NoCall"),
        ("II", "DI", "DD", "-9"),
        ("T/T", "T/TAA", "TAA/TAA", ""),
        ("0/0", "1|0", "1/1", "./."),
        ("2/2", "1/2", "1/1", "0/0"),
        ("A", "H", "B", "-"),
        ("C", "Y", "T", "N"),
    ],
    ids=" ".join,
)
def test_every_spelling_gives_the_same_calls(tmp_path, words):
    study = prepare(saved(tmp_path, words, ";"), None, 1)
    assert np.array_equal(study.X, CALLS)
    assert study.y.tolist() == OUTCOME


@pytest.mark.usefixtures("instruction_set")
def test_a_wide_table_of_letters_counts_the_rarer_allele(tmp_path, monkeypatch):
    monkeypatch.setattr(genotypes, "CALLS_AT_A_TIME", 50_000)
    rng = np.random.default_rng(0)
    calls = random_genotypes(rng, 131, 600, missing=0.05)
    pairs = [rng.permutation(list("ACGT"))[:2] for _ in range(600)]
    words = np.array([[b + b, a + b, a + a, "NA"] for a, b in pairs])
    cells = words[np.arange(600), calls]
    np.savetxt(tmp_path / "t", cells, "%s", header=" ".join(f"rs{i}" for i in range(600)))
    study = epicore.read(tmp_path / "t")
    counted = np.strings.count(cells, study.snps.alleles[:, 0]) * (study.snps.alleles[:, 0] != "")
    assert np.array_equal(study.X, np.where(calls < 0, -1, counted))
    assert (np.ma.masked_less(study.X, 0).mean(0) <= 1).all()


def test_other_columns_are_set_aside_unless_chosen(tmp_path):
    more = {"id": range(30), "smoke": OUTCOME, "age": range(30), "three": ["AC", "AG"] * 15}
    path = saved(tmp_path, ("GG", "AG", "AA", ""), **more)
    study = prepare(path, None, 1)
    assert study.origin.left_out == {
        "SNPs with more than two alleles": ["three"],
        "columns that are not genotypes": ["smoke", "age"],
    }
    assert prepare(path, None, 1, ignore="rs1").snps.names.tolist() == ["rs0", "rs2"]
    chosen = prepare(path, None, 1, features="rs0,smoke,three")
    assert np.array_equal(chosen.X, np.c_[CALLS[:, 0], OUTCOME, np.multiply(OUTCOME, 2)])
    with pytest.raises(InputError, match="'age' has more than three values"):
        prepare(path, None, 1, features="rs*,age")
    study = prepare(saved(tmp_path, sex=OUTCOME, age=range(30)), None, 1)
    assert study.snps.names.tolist() == ["rs0", "rs1", "rs2"]


@pytest.mark.parametrize(
    ("more", "options", "message"),
    [
        ({"rs0": [0, 1, "l"] + [2] * 27}, {}, "line 4, column rs0: 'l' is among numbers"),
        ({"rs0": ["AG", "A6"] + ["GG"] * 28}, {}, "line 3, column rs0: 'A6' is among genotypes"),
        ({"rs0": [-1, 0, 1] * 10}, {"ignore": "rs1"}, "-1 may be a genotype"),
        ({"Status": [f'"1,{i:03}.5"' for i in range(30)]}, {}, "thousands set apart"),
        ({f"x_{i}": ["A", "G"] * 15 for i in (1, 2)}, {"ignore": "rs*"}, "two alleles of one SNP"),
        ({"rs0": [0] * 29 + ["Total"]}, {}, "line 31: 'Total' is not a sample"),
        ({"Status": [1] * 30}, {}, "one class only"),
        ({"Status": [0, 1, 2] * 10}, {}, "--trait-type"),
        ({}, {"trait": "Stauts"}, "did you mean 'Status'"),
        ({}, {"ignore": "rs*"}, "no SNP is left"),
        ({}, {"features": "rs9"}, "no column 'rs9'"),
    ],
)
def test_a_bad_table_gets_one_line(tmp_path, more, options, message):
    with pytest.raises(InputError, match=rf"^\S*study.csv.*{message}.*$"):
        prepare(saved(tmp_path, **more), None, 1, **options)


def test_a_table_needs_a_header(tmp_path):
    np.savetxt(tmp_path / "t", CALLS, "%d")
    with pytest.raises(InputError, match="no header"):
        epicore.read(tmp_path / "t")


def test_repeated_names_are_numbered(tmp_path):
    (tmp_path / "t").write_text("a a a#2 a\n0 1 2 0\n1 1 0 2\n")
    assert epicore.read(tmp_path / "t").snps.names.tolist() == ["a", "a#3", "a#2", "a#4"]


def test_mixed_features_and_odd_names_survive_writing(tmp_path):
    more = {"=dose": np.linspace(0, 1, 30), '"a, b"': OUTCOME, "Status": list("xyz") * 10}
    more["id"] = [f"@{i}" for i in range(30)]
    study = epicore.read(saved(tmp_path, **more))
    epicore.write_study(study, tmp_path / "again.csv")
    again = epicore.read(tmp_path / "again.csv")
    assert ",'=dose," in (tmp_path / "again.csv").read_text()
    assert again.feature_names.tolist() == ["rs0", "rs1", "rs2", "=dose", "a, b"]
    assert np.array_equal(again.measurements.values, study.measurements.values)
    assert np.array_equal(again.X, study.X)
    assert again.ids.individuals.tolist() == more["id"]
    assert again.trait.labels == ("x", "y", "z")
