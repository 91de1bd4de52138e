import numpy as np
import pytest

from epicore import InputError
from epicore.io.family.pedigree import read_pedigree

SIBS = "1 1 0 0 1 1\n1 2 0 0 2 -9\n1 3 1 2 1 2\n1 4 1 2 2 2\n"


@pytest.fixture
def read(tmp_path):
    def read(ped, dat=None, **options):
        (tmp_path / "s.ped").write_text(ped)
        if dat:
            (tmp_path / "s.dat").write_text(dat)
        return read_pedigree(tmp_path / "s.ped", **options)

    return read


def affected_pairs(pedigree):
    first, second = pedigree.pairs_among(pedigree.affected)
    names = pedigree.name_pairs(first, second)
    return dict(zip(names, pedigree.relationships(first, second)[0], strict=True))


@pytest.mark.parametrize(
    "text",
    [
        SIBS,
        SIBS.replace(" ", ","),
        SIBS.replace(" ", ";").replace("\n", "\r\n\r\n"),
        "Our study\nFID IID PAT MAT SEX PHENO\n" + SIBS + "end\n",
        "1 1 NA NA 1 1\n1 2 NA NA 2 1\n1 3 1.0 2.0 1 2.0\n1 4 1.0 2.0 2 2.0\n",
        "1 3 1 2 m A\n1 4 1 2 f a\n",
        "1 3 1 2 1 2\n1 4 1 2 2 2\n1 2 . . 2 1\n1 1 NA NA 1 x\n",
    ],
)
def test_one_sib_pair_however_it_is_written(read, text):
    pedigree = read(text)
    assert affected_pairs(pedigree) == {"1:3+4": "sib"}
    assert pedigree.names.tolist() == ["1", "2", "3", "4"]
    assert pedigree.fathers.tolist() == [-1, -1, 0, 0]


def test_a_missing_parent_makes_half_sibs(read):
    assert affected_pairs(read("1 3 1 0 1 2\n1 4 1 0 2 2\n")) == {"1:3+4": "half-sib"}


def test_people_who_are_not_connected_are_no_pair(read):
    assert list(affected_pairs(read(SIBS + "1 5 0 0 1 2\n"))) == ["1:3+4"]


def test_the_status_may_follow_markers(read):
    ped = "1 3 1 2 1 1/2 5 5 1 2\n1 4 1 2 1 1/ 2 x x 2 2\n"
    dat = "M m1\nS2 m2\nA asthma\nA eczema\nE\n"
    assert not affected_pairs(read(ped, dat))
    assert affected_pairs(read(ped, dat, trait="Eczema"))


def test_identical_twins_count_once(read):
    ped = "1 3 1 2 1 2 MZ\n1 4 1 2 1 2 MZ\n1 5 1 2 1 2 0\n1 7 4 6 1 2 0\n"
    pedigree = read(ped, "A d\nZ z\n")
    assert affected_pairs(pedigree) == {"1:3+5": "sib", "1:3+7": "parent", "1:5+7": "avuncular"}
    assert pedigree.rows[pedigree.affected].tolist() == [0, 2, 3]
    assert pedigree.origin.left_out == {"second identical twins": ["1:4"]}


def test_the_typed_twin_is_kept(read):
    pedigree = read("1 3 1 2 1 2 1 0/0\n1 4 1 2 1 1 1 1/2\n1 5 1 2 1 2 0 1/1\n", "A d\nZ z\nM m\n")
    assert affected_pairs(pedigree) == {"1:4+5": "sib"}


def test_linkage_keeps_the_pairs_whose_sharing_varies(read):
    pedigree = read("1 1 0 0 1 2\n1 3 1 2 1 2\n1 4 1 2 1 2\n2 3 1 2 1 2\n2 4 1 2 2 2\n2 5 3 4 1 1")
    first, second = pedigree.pairs_among(pedigree.affected)
    pairs, kept, origin = pedigree.linkage_pairs(first, second, pedigree.origin)
    assert kept.tolist() == [False, False, True, False]
    np.testing.assert_equal(pairs.priors, [0.75])
    assert list(origin.left_out.values()) == [["2"], ["1:1+3", "1:1+4"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no people"),
        (SIBS + "#REF! 5 1 2 1 2\n", "line 5: #REF! is a spreadsheet's error"),
        (SIBS + "1 4 1 2 2 2\n", "two rows for 4"),
        ("1 1 2 3 1 2\n1 2 1 4 1 2\n", "own ancestor"),
        ("1 1 0 0\n", "line 1: 4 fields"),
        ("1 1 0 0 1\n", "line 1: the line ends early"),
        (SIBS + "1 5 1 2 1 3\n", "line 5: the affection status is '3'"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_zygosity_of_any_length(read):
    assert len(read(SIBS.replace("\n", f" {'2' * 5000}\n"), "A disease\nZ twin\n")) == 4
