"""Agreement with MERLIN 1.1.2."""

from collections import defaultdict

import numpy as np
import pytest

import epicore
from epicore import InputError
from epicore.io.text import open_text

TOLERANCE = 2e-5


def assert_equals_merlin(result, path):
    """MERLIN's rows come in another order, so each pair's positions are compared as a series."""
    theirs, ours = defaultdict(list), defaultdict(list)
    with open_text(path) as stream:
        for family, a, b, place, *shares in map(str.split, list(stream)[1:]):
            if a != b:
                theirs[family, frozenset((a, b))].append((place, *shares))
    for family, a, b, _, position, marker, *shares in zip(*result.columns.values(), strict=True):
        ours[family, frozenset((a, b))].append(({marker, f"{position:.3f}"}, *shares))
    assert ours.keys() == theirs.keys()
    for pair, rows in theirs.items():
        assert all(row[0] in own[0] for row, own in zip(rows, ours[pair], strict=True))
        found, expected = (
            np.array([row[1:] for row in each], float) for each in (ours[pair], rows)
        )
        np.testing.assert_allclose(found, expected, atol=TOLERANCE, rtol=0)


def edge(data, ped, genetic_map="e", **options):
    folder = data / "families/edge"
    files = {
        "dat": folder / "e.dat",
        "freq": folder / "e.freq",
        "map": folder / f"{genetic_map}.map",
    }
    return epicore.ibd(folder / f"{ped}.ped", pairs="all", **files | options)


def test_mixed_pedigrees(data, instruction_set):
    result = epicore.ibd(data / "families/mixed/mixed.ped", pairs="all")
    assert_equals_merlin(result, data / "families/mixed/merlin.ibd.gz")


def test_sib_pairs(data, instruction_set):
    result = epicore.ibd(data / "families/sibpairs/sibpairs.ped.gz", grid=1)
    table = np.loadtxt(data / "families/sibpairs/sharing.tsv.gz", skiprows=1, usecols=range(2, 501))
    np.testing.assert_allclose(1 - result["p0"], table.ravel(), atol=TOLERANCE, rtol=0)


@pytest.mark.parametrize(
    ("output", "ped", "genetic_map", "grid"),
    [
        *((name, name, "e", None) for name in ("base", "half", "miss", "mendel")),
        ("twochr", "base", "two", None),
        ("twochr_names", "base", "two", None),
        ("twochr_grid", "base", "two", 5),
        ("samepos_ok", "base", "dup", None),
        ("base", "m9", "plink", None),
        ("base", "disc", "kos", None),
    ],
)
def test_edge_cases(data, output, ped, genetic_map, grid):
    result = edge(data, ped, genetic_map, grid=grid)
    assert_equals_merlin(result, data / f"families/edge/merlin/{output}.ibd")


@pytest.mark.parametrize(("name", "child"), [("loop", 9), ("east", 14)])
def test_inbred_linkage_files_are_read_and_refused(data, name, child):
    with pytest.raises(InputError, match=f"the parents of {child} are related"):
        epicore.ibd(data / f"families/linkage-format/{name}.ped", pairs="all")
