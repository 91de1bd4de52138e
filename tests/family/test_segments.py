import numpy as np
import pytest

from epicore import InputError
from epicore.family.linkage.segments import sharing_from_segments
from epicore.io.text import open_text

# a and b share one allele from 1 to 4 Mb, and two from 2 to 3. x and y are not affected.
KING = """FID1 ID1 FID2 ID2 IBDType Chr StartMB StopMB StartSNP StopSNP N_SNP Length
F a F b IBD1 1 0.9 1.9 r r 1 1
F a F b IBD2 1 1.9 3.1 r r 1 1
F a F b IBD1 1 3.1 4.1 r r 1 1
G x G y IBD1 1 0 5 r r 1 1
F a F b IBD1 23 0 5 r r 1 1
"""
IBIS = """F:b F:a chr1 900000 1900000 IBD1 0.9 1.9 1 9 0 0
F:b F:a chr1 1900000 3100000 IBD2 1.9 3.1 1 9 0 0
F:b F:a chr1 3100000 4100000 IBD1 3.1 4.1 1 9 0 0
G:x G:y chr1 0 5000000 IBD1 0 5 1 9 0 0
"""
HAP_IBD = """a 1 b 2 1 900000 3100000 2.2
b 1 a 2 1 1900000 4100000 2.2
a 2 b 2 1 3500000 4100000 0.6
x 1 y 1 1 0 5000000 5
"""
SHARED = [[0, 0.5, 1, 1, 0.5, 0], [0] * 6]


@pytest.fixture
def read(tmp_path):
    def read(segments, pairs, name="pairs.txt", **options):
        (tmp_path / "segments").write_text(segments)
        (tmp_path / name).write_text(pairs)
        return sharing_from_segments(
            tmp_path / "segments", tmp_path / name, sharing="mean", **options
        )

    return read


@pytest.mark.parametrize(
    "segments", [KING, IBIS, HAP_IBD, HAP_IBD.replace("a ", "F_a ").replace("b ", "F_b ")]
)
def test_each_program(read, segments):
    sharing = read(segments, "F a b\nF a c\n")
    assert sharing.values.tolist() == SHARED
    assert sharing.loci.positions.tolist() == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("name", "pairs"),
    [
        ("p.txt", "b a\na c\na b\n"),
        ("p.txt", "a b sib\na c Sib\n"),
        ("p.txt", "F a F b\nF a F c\n"),
        ("p.txt", "other a b sib\nother a c sib\n"),
        ("p.csv", "Our pairs\nID1,ID2,Family\na,b,F\nc,a,F\n"),
    ],
)
def test_each_form_of_list(read, name, pairs):
    sharing = read(KING, pairs, name)
    assert sharing.values.tolist() == SHARED
    assert len(set(sharing.pairs.families)) == 1


def test_a_pedigree_gives_the_pairs_and_their_relationships(read):
    sharing = read(KING, "F a 1 2 1 2\nF b 1 3 1 2\nG x 1 2 1 2\nG y 1 2 1 1\n", "s.fam")
    assert sharing.values.tolist() == SHARED[:1]
    assert sharing.pairs.priors.tolist() == [0.25]


def test_names_that_recur_in_other_families_are_kept_apart(read):
    assert read(KING, "F a b\nH a b\n").values.tolist() == SHARED


def test_a_map_gives_centimorgans(read, tmp_path):
    (tmp_path / "s.map").write_text("1 r1 10 0\n1 r2 20 5000000\n")
    sharing = read(HAP_IBD, "a b\nc d\n", map=tmp_path / "s.map", grid=2)
    assert sharing.values.tolist() == SHARED
    assert sharing.loci.positions.tolist() == [10, 12, 14, 16, 18, 20]
    assert sharing.pairs.families.tolist() == ["a", "c"]


@pytest.mark.parametrize(
    ("segments", "pairs", "message"),
    [
        (KING, "p q\n", "none of the pairs"),
        (KING, "a b\nF a b c\n", "line 2: 4 fields"),
        (KING, "F a b twin\n", "the relationship is 'twin'"),
        (KING, "", "no affected pairs"),
        (KING + "F a F\n", "a b\n", "line 7: no segment of KING's"),
        (IBIS.replace("4.1", "x"), "a b\n", "line 3: the end is 'x'"),
        ("1 1 0 0 1 1 1 2\n", "a b\n", "holds no segments"),
    ],
)
def test_faults_are_named(read, segments, pairs, message):
    with pytest.raises(InputError, match=message):
        read(segments, pairs)


@pytest.mark.parametrize("end", ["1e9", "1e308"])
def test_a_segment_beyond_any_chromosome_is_refused(read, end):
    with pytest.raises(InputError, match=r"line 4: .* is beyond any chromosome"):
        read(KING.replace("4.1", end), "a b\n")


def test_a_failed_formula_among_the_pairs_is_no_comment(read):
    with pytest.raises(InputError, match="line 2: #N/A is a spreadsheet's error"):
        read(KING, "a b\n#N/A y\n")


LOOK_UPS = {
    "king.segments.gz": lambda f: (f[1], f[3], f[5], f[6], f[7], int(f[4][-1]), 1),
    "ibis_ibd2.seg": lambda f: (*(n.split(":")[1] for n in f[:2]), f[2], *f[6:8], int(f[5][-1]), 1),
    "hapibd.ibd.gz": lambda f: (f[0], f[2], *f[4:7], 1, 1e6),
}


@pytest.mark.parametrize("name", LOOK_UPS)
def test_real_files_equal_a_direct_look_up(data, tmp_path, name):
    path = data / "families/segments" / name
    (tmp_path / "pairs").write_text("".join(f"F{n}s1 F{n}s2\n" for n in range(10)))
    sharing = sharing_from_segments(path, tmp_path / "pairs", sharing="mean")
    loci, expected = sharing.loci, np.zeros_like(sharing.values)
    with open_text(path) as stream:
        rows = [LOOK_UPS[name](line.split()) for line in stream if not line.startswith("FID1")]
    for a, b, chromosome, start, end, alleles, unit in rows:
        pair = (sharing.pairs.first == min(a, b)) & (sharing.pairs.second == max(a, b))
        inside = (float(start) / unit <= loci.positions) & (loci.positions <= float(end) / unit)
        expected += alleles / 2 * np.outer(pair, inside & (loci.chromosomes == chromosome))
    np.testing.assert_equal(sharing.values, expected.clip(max=1))  # IBD1 and IBD2 meet at a point
    assert 0.4 < expected.mean() < 0.6
