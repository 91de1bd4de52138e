import numpy as np
import pytest

import epicore
from epicore import InputError
from epicore.cli.main import main
from epicore.io.family.writers import write_families
from epicore.simulate import sibpairs
from support import parse_table


def assert_same_regions(found, expected):
    for name in expected:
        if name in ("score", "interaction", "z1", "z2"):
            np.testing.assert_allclose(
                found[name], expected[name], atol=2e-3 if "z" in name else 2e-5
            )
        else:
            np.testing.assert_equal(found[name], expected[name])


def test_a_pedigree_gives_what_its_ibd_table_does(tmp_path):
    ped, table = tmp_path / "s.ped", tmp_path / "ibd.tsv"
    write_families(sibpairs(100, loci=[], lengths=[90, 60], cousins=0.3, genotypes=True), ped)
    epicore.ibd(ped, grid=1).save(table)
    options = {"permutations": 0, "sharing": "mean"}
    expected = epicore.linkage(table, ped=ped, **options)
    assert_same_regions(epicore.linkage(tmp_path / "s", **options), expected)
    assert epicore.linkage(ped, grid=0, permutations=0).details["loci"] == 75
    with pytest.raises(InputError, match="--grid has no use"):
        epicore.linkage(table, ped=ped, grid=2)


def test_parents_and_children_cannot_show_linkage(tmp_path):
    (tmp_path / "s.ped").write_text("1 1 0 0 1 2 A C\n1 3 1 2 1 2 A A\n")
    (tmp_path / "s.map").write_text("1 m 0\n")
    with pytest.raises(InputError, match="needs sibs"):
        epicore.linkage(tmp_path / "s.ped")


def test_the_sib_pairs_have_the_clusters_of_merlins_sharing(data):
    folder = data / "families/sibpairs"
    found = epicore.linkage(folder / "sibpairs.ped.gz", grid=1, permutations=0)
    assert_same_regions(found, epicore.linkage(folder / "sharing.tsv.gz", permutations=0))


def test_segments_give_what_their_matrix_does(tmp_path, capsys):
    study = sibpairs(60, loci=[], lengths=[80, 80])
    places = list(zip(study.loci.chromosomes, study.loci.positions, strict=True))
    with (tmp_path / "s.seg").open("w") as stream:
        for pair, column in np.argwhere(study.values):
            chromosome, cm = places[column]
            print(f"a{pair} b{pair} {chromosome} 0 9 IBD1 {cm} {cm + 0.5} 1 1 0 0", file=stream)
    (tmp_path / "pairs").write_text("".join(f"a{n} b{n}\n" for n in range(60)))
    assert main(["linkage", str(tmp_path / "s.seg"), "--pairs", str(tmp_path / "pairs")]) == 0
    scores = [float(row["score"]) for row in parse_table(capsys.readouterr().out)]
    np.testing.assert_allclose(scores, epicore.linkage(study)["score"], atol=1e-6)
    with pytest.raises(InputError, match="--pairs or --ped"):
        epicore.linkage(tmp_path / "s.seg")
