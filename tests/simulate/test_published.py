import numpy as np
import pytest

import epicore
from epicore import InputError
from epicore.simulate import frequencies
from support import command, parse_table

HEADER = "snp,genotype,cases,controls\n"
COUNTS = HEADER + "rs1,GG,1930,900\nrs1,AG,1936,90\nrs1,AA,507,10\nrs2,CC,3,1\nrs2,CT,1,1\n"
SCALED = [[[2207, 2213, 580], [4500, 450, 50]], [[3750, 1250, 0], [2500, 2500, 0]]]


def counts_of(study):
    groups = study.X[study.y == 1], study.X[study.y == 0]
    return [[np.bincount(g[:, snp], minlength=3).tolist() for g in groups] for snp in (0, 1)]


def written(tmp_path, text):
    (tmp_path / "counts.csv").write_text(text)
    return tmp_path / "counts.csv"


@pytest.mark.parametrize(
    "text",
    [
        COUNTS,
        "Table 1\n\n" + COUNTS.replace(",", ";").replace("snp", "SNP").replace("cases", "Cases"),
        COUNTS.replace("rs1,A", ",A").replace("rs2,CT", ",T/C"),
        HEADER + "a,aa,507,10\na,Aa,1936,90\na,AA,1930,900\nb,AA,75,50\nb,Aa,25,50\n",
        HEADER + "a,0,1930,900\na,1,1936,90\na,2,507,10\nb,0,0.75,0.5\nb,1,0.25,0.5\n",
        HEADER + "a,1,1930,900\na,2,1936,90\na,3,507,10\nb,1,3,1\nb,2,1,1\n",
    ],
)
def test_each_group_gets_exactly_the_scaled_counts(tmp_path, text):
    assert counts_of(frequencies(written(tmp_path, text))) == SCALED


def test_snps_are_shuffled_apart_and_by_the_seed():
    counts = np.tile([1, 2, 1], (2, 2, 1))
    study = frequencies(counts, size=4001)
    assert abs(np.corrcoef(study.X.T)[0, 1]) < 4 / np.sqrt(8002)
    assert np.array_equal(study.X, frequencies(counts, size=4001).X)
    assert not np.array_equal(study.X, frequencies(counts, size=4001, seed=1).X)


def test_the_command_writes_a_study_with_its_alleles(tmp_path):
    made = command("simulate", "frequencies", written(tmp_path, COUNTS), "-o", tmp_path / "s.bed")
    assert "no interaction" in made.stderr
    assert counts_of(epicore.read(tmp_path / "s.bed")) == SCALED
    best = parse_table(command("barcodes", tmp_path / "s.bed", "--order", 1).stdout)[0]
    assert list(best.values())[:5] == ["1", "rs1", "GG", "4500", "2207"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (COUNTS.replace("controls", "healthy"), "no column 'controls'"),
        (COUNTS.replace("507", "-1"), "line 4, column cases: give a count of 0 or more"),
        (COUNTS.replace("507", ""), "line 4, column cases: give a count of 0 or more"),
        (COUNTS.replace("507", "507 (12%)"), "line 4, column cases: .* is not a number"),
        (COUNTS.replace("1930", "1.930"), "line 2, column cases: .* a decimal or a thousand"),
        (COUNTS + "rs2,TC,1,1\n", "line 7, column genotype: 'TC' is given twice"),
        (COUNTS + "rs2,CT,1,1\n", "line 7, column genotype: 'CT' is given twice"),
        (COUNTS + "rs1,TT,1,1\n", "line 7, column genotype: 'TT' is not one of three"),
        (COUNTS + "rs2,CT+TT,1,1\n", "is not one of three genotypes of 'rs2'"),
        (COUNTS + "rs3,AA,5,0\n", "'rs3' has no controls"),
        (HEADER + "rs1,AA,1e308,5\n", "line 2, column cases: give a count"),
        (HEADER + ",AA,5,5\n", "line 2, column snp: the first SNP has no name"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        frequencies(written(tmp_path, text), output=tmp_path / "out.tsv")
    assert not (tmp_path / "out.tsv").exists()


def test_the_counts_are_not_overwritten(tmp_path):
    path = written(tmp_path, COUNTS)
    with pytest.raises(InputError, match="is one of the inputs"):
        frequencies(path, output=path)
    assert path.read_text() == COUNTS


@pytest.mark.parametrize("counts", [[1, 2, 1], np.ones((0, 2, 3)), np.full((1, 2, 3), np.nan)])
def test_a_bad_array_is_refused(counts):
    with pytest.raises(InputError, match="SNPs × 2 groups × 3 genotypes"):
        frequencies(counts)
