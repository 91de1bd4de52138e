import gzip

import numpy as np
import pytest

from epicore import InputError
from epicore.family.linkage.files import read_sharing

MATRIX = "Ped\tPair\t0\t2.5\t1\nmy1\t7,11\t1\t0.5\t0.25\nmy2\t4,5\t0\t0.125\t0.75\n"
VALUES = [[1, 0.5, 0.25], [0, 0.125, 0.75]]
NAMED = MATRIX.replace("0\t2.5\t1\n", "a\tb\tc\n")

# Two families of two parents and three children, of whom 5 is well.
PED = "".join(
    f"{family} {person}\n"
    for family in "AB"
    for person in ["1 0 0 1 2", "2 0 0 2 1", "3 1 2 1 2", "4 1 2 1 2", "5 1 2 1 1"]
)
SIBS = {"A": ["0.5 0.25 0.25", "0 0.5 0.5", "1 0 0"], "B": ["0 1 0", "0.25 0.75 0", "0 0 1"]}
ANY = [[0.5, 1, 0], [1, 0.75, 1]]


def read(tmp_path, text, name="study.txt", **options):
    (tmp_path / name).write_text(text)
    return read_sharing(tmp_path / name, **options)


def ibd_rows(labels, row):
    """Two positions on one chromosome and one on the next, which comes after all families."""
    return "".join(
        row(family, pair, labels[n], shares)
        for places in ([0, 1], [2])
        for family in "AB"
        for n in places
        for pair, shares in [("3 1", "0 1 0"), ("4 3", SIBS[family][n]), ("5 3", "1 0 0")]
    )


def merlin(labels):
    rows = ibd_rows(labels, lambda *cells: " ".join(cells) + "\n")
    return "FAMILY ID1 ID2 MARKER P0 P1 P2\n" + f"A 1 1 {labels[0]}  0.0 0.0 1.0\n" + rows


def genehunter():
    def row(family, pair, position, shares):
        prior = "0 1 0" if pair == "3 1" else "0.25 0.5 0.25"
        return f" {position}  {family}  {pair.replace(' ', ',')}  {prior}  {shares}\n"

    header = "pos pedigree pair prior Z0 prior Z1 prior Z2 Z0 Z1 Z2\n"
    return header + ibd_rows(["0.00", "5.00", "0.00"], row)


@pytest.mark.parametrize(
    "text",
    [
        MATRIX,
        MATRIX.replace("\t", "  "),
        MATRIX.replace("\t", "\t\t"),
        MATRIX.replace("\t", ";").replace(".", ","),
        MATRIX.replace("7,11", '"7,11"').replace("4,5", '"4,5"').replace("\t", ","),
        "Sharing in study 1\n\n" + MATRIX.upper().replace("MY", "my").replace("\n", "\r\n\r\n"),
        MATRIX.replace("Ped\tPair", "Family\tID1\tID2").replace(",", "\t"),
        MATRIX.replace("0\t2.5\t1\n", "chr1:0\tchr1:2.5\tchr2:1 cM\n"),
    ],
)
def test_a_matrix_as_people_save_it(tmp_path, text):
    found = read(tmp_path, text)
    assert found.values.tolist() == VALUES
    assert found.loci.positions.tolist() == [0, 2.5, 1]
    assert found.loci.chromosomes.tolist() == ["1", "1", "2"]
    assert found.pairs.names() == ["my1:7+11", "my2:4+5"]


def test_relationships_and_the_measure_set_the_priors(tmp_path):
    text = "Ped Pair Relationship 0 1\n1 a,b Half_sibs 1 1\n2 a,b first-cousin 0 0\n3 a,b sib 0 0\n"
    assert read(tmp_path, text).pairs.priors.tolist() == [0.5, 0.25, 0.75]
    assert read(tmp_path, text, sharing="mean").pairs.priors.tolist() == [0.25, 0.125, 0.5]


def test_a_heading_among_positions_that_is_none_is_a_factor(tmp_path):
    loci = read(tmp_path, MATRIX.replace("2.5", "smokes")).loci
    assert loci.names.tolist() == ["", "smokes", ""] and np.isnan(loci.positions[1])
    assert loci.chromosomes[0] == loci.chromosomes[2]


def test_a_marker_off_the_map_is_left_out_unless_it_is_named_a_factor(tmp_path):
    (tmp_path / "study.map").write_text("7 c 30\n2 a 10\n")
    found = read(tmp_path, NAMED)
    assert found.loci.chromosomes.tolist() == ["2", "7"] and found.values[0].tolist() == [1, 0.25]
    assert list(found.origin.left_out.values()) == [["b"]]
    found = read(tmp_path, NAMED, "other.txt", map=tmp_path / "study.map", environment="B")
    assert np.array_equal(found.loci.positions, [10, np.nan, 30], equal_nan=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MATRIX.replace("0.125", "1.125"), "line 3, column 2.5: 1.125 is no probability"),
        (MATRIX.replace("0.125", "-0.1"), "line 3, column 2.5: -0.1 is no probability"),
        (MATRIX.replace("0.125", ""), "line 3, column 2.5: the cell has no value"),
        (MATRIX.replace("0.125", "high"), "line 3, column 2.5: 'high' is not a number"),
        (MATRIX.replace("2.5", "NA"), "column 4 has no heading"),
        (MATRIX.replace("my2", ""), "line 3, column Ped: the cell is empty"),
        (MATRIX.replace("\t", ","), "quote each pair"),
        (MATRIX.partition("\n")[2], "no column Ped"),
        (NAMED, "'a' is no position in cM; give --map"),
        (genehunter().replace("0.25 0.75 0", "0.25 0.5 0"), "line 12, posterior.*do not sum to 1"),
        (genehunter().replace("0.25 0.75 0", "0.25 x 0"), r"line 12: posterior P\(IBD=1\) is 'x'"),
        (genehunter()[:-4], "line 19: 7 fields"),
        (merlin("abc"), "give its pedigree with --ped"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("last", ["0.000", "9.000"])
def test_merlins_affected_pairs_and_chromosomes(tmp_path, last):
    (tmp_path / "study.ped").write_text(PED)
    text = merlin(["0.000", "5.000", last])
    for one in (text, text.replace(f"A 3 1 {last}", f"{text.splitlines()[0]}\nA 3 1 {last}")):
        found = read(tmp_path, one, "merlin.ibd")
        assert found.values.tolist() == ANY and found.pairs.names() == ["A:3+4", "B:3+4"]
        assert found.loci.chromosomes.tolist() == ["1", "1", "2"]
    both = read(tmp_path, text, "merlin.ibd", sharing="both")
    assert both.values.tolist() == [[0.25, 0.5, 0], [0, 0, 1]]


def test_merlins_marker_names_need_the_map(tmp_path):
    (tmp_path / "study.ped").write_text(PED)
    with pytest.raises(InputError, match="--map"):
        read(tmp_path, merlin("abc"))
    (tmp_path / "study.map").write_text("3 a 1\n3 b 2\n9 c 4\n")
    assert read(tmp_path, merlin("abc")).loci.chromosomes.tolist() == ["3", "3", "9"]
    assert read(tmp_path, merlin("124")).loci.chromosomes.tolist() == ["3", "3", "9"]


def test_a_pair_that_lacks_a_position_is_left_out_by_name(tmp_path):
    (tmp_path / "study.ped").write_text(PED)
    found = read(tmp_path, merlin("050").replace("A 4 3 5 0 0.5 0.5\n", ""))
    assert found.values.tolist() == ANY[1:]
    assert found.origin.left_out["pairs whose positions are not the others'"] == ["A:3+4"]


def test_another_studys_pedigree_is_refused(tmp_path):
    (tmp_path / "study.ped").write_text(PED.replace("B", "C"))
    with pytest.raises(InputError, match="of family 'B' is not in"):
        read(tmp_path, merlin("050"))


def test_genehunters_dump_with_and_without_a_pedigree(tmp_path):
    found = read(tmp_path, genehunter())
    assert found.pairs.names() == ["A:4+3", "A:5+3", "B:4+3", "B:5+3"]
    assert set(found.pairs.relationships) == {"sib"} and found.values[::2].tolist() == ANY
    assert found.loci.chromosomes.tolist() == ["1", "1", "2"]
    (tmp_path / "people.pre").write_text(PED)
    assert read(tmp_path, genehunter(), ped=tmp_path / "people.pre").values.tolist() == ANY


def test_real_merlin_output_equals_a_direct_look_up(data):
    path = data / "families/mixed/merlin.ibd.gz"
    rows = map(str.split, gzip.decompress(path.read_bytes()).decode().splitlines()[1:])
    p0 = {(family, frozenset(ids), marker): float(p) for family, *ids, marker, p, _, _ in rows}
    found = read_sharing(path)
    people = zip(found.pairs.families, found.pairs.first, found.pairs.second, strict=True)
    expected = [[1 - p0[f, frozenset(ids), m] for m in found.loci.names] for f, *ids in people]
    assert found.values.shape == (144, 40) and np.allclose(found.values, expected)
    assert {"sib", "half-sib", "cousin"} <= set(found.pairs.relationships)


@pytest.mark.parametrize("name", ["twochr", "twochr_names", "twochr_grid"])
def test_merlins_positions_start_again_on_each_chromosome(data, name):
    edge = data / "families/edge"
    files = {"ped": edge / "base.ped", "dat": edge / "e.dat", "map": edge / "two.map"}
    loci = read_sharing(edge / f"merlin/{name}.ibd", **files).loci
    assert loci.chromosomes.tolist() == ["1"] * (len(loci) - 1) + ["2"] and loci.positions[-1] == 0


def test_joined_ibd_files_with_only_headers_are_refused(tmp_path):
    (tmp_path / "s.ibd").write_text("FAMILY ID1 ID2 MARKER P0 P1 P2\n" * 2)
    (tmp_path / "s.ped").write_text("1 3 1 2 1 2\n1 4 1 2 2 2\n")
    with pytest.raises(InputError, match="headers and no rows"):
        read_sharing(tmp_path / "s.ibd")
