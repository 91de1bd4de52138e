from dataclasses import replace

import numpy as np
import pytest

import epicore
from epicore import native
from epicore.data.sharing import Loci
from epicore.family.ibd.thinning import unrelated_people
from epicore.simulate import sibpairs
from reference import pedigree as reference

SNPS_IN_BLOCK = 8


@pytest.mark.parametrize("people", [1, 63, 200])
def test_the_kernel_equals_its_twin(instruction_set, people):
    rng = np.random.default_rng(people)
    calls = (1 + rng.binomial(2, rng.uniform(0, 1, (80, 1, 1)), (80, people, 2))).astype(np.uint8)
    for marker in range(1, len(calls)):
        copied = rng.random(people) < rng.random()
        calls[marker, copied] = calls[rng.integers(max(0, marker - 5), marker), copied]
    calls[rng.random(calls.shape[:2]) < 0.1] = 0
    positions, rule = np.sort(rng.uniform(0, 80, 80)), (3.0, 2, 10.0, 0.08)
    kept = native.core.pedigree.thin(calls, positions, *rule, 2)
    np.testing.assert_equal(kept, reference.thin(calls, positions, *rule))
    assert people == 1 or 20 < kept.sum() < 70


def in_blocks(study):
    """Each marker becomes a block of SNPs, and its alleles become their haplotypes."""
    rng = np.random.default_rng(0)
    count = len(study.markers) * SNPS_IN_BLOCK
    haplotypes = rng.permuted(np.tile(np.array([1, 1, 2, 2], np.uint8), (count, 1)), axis=1)
    haplotypes = np.pad(haplotypes, ((0, 0), (1, 0)))  # for no call
    calls = haplotypes[np.arange(count)[:, None, None], study.calls.repeat(SNPS_IN_BLOCK, axis=0)]
    positions = np.add.outer(study.markers.positions, np.arange(SNPS_IN_BLOCK) / 1000).ravel()
    markers = Loci(np.arange(count).astype(str), np.full(count, "1"), positions)
    return replace(study, calls=calls, markers=markers)


def linkage_z(result, pairs):
    excess = (result["p1"] / 2 + result["p2"]).reshape(pairs, -1) - 0.5
    return excess.sum(axis=0) / np.sqrt((excess**2).sum(axis=0))


def test_ld_shows_no_false_linkage_by_default():
    options = {"loci": [], "lengths": 1000, "alleles": 4, "untyped_parents": True}
    study = in_blocks(sibpairs(400, genotypes=True, **options))
    assert linkage_z(epicore.ibd(study, grid=5, thin=False), 400).mean() > 4
    z = linkage_z(epicore.ibd(study, grid=5), 400)
    assert abs(z.mean()) < 0.6
    assert z.max() < 4


@pytest.mark.parametrize("families", [5, 300])
def test_dense_markers_without_ld_are_kept(families):
    options = {"loci": [], "lengths": 10, "spacing": 0.01, "alleles": 2, "untyped_parents": True}
    result = epicore.ibd(sibpairs(families, genotypes=True, **options))
    assert len(result) / families >= 995


def test_ld_is_measured_in_unrelated_people():
    study = sibpairs(2, loci=[], lengths=10, cousins=0.5, genotypes=True)
    assert unrelated_people(study, np.arange(5)).tolist() == [0, 1, 4, 5, 6, 7]
    study.calls[:, [0, 4, 5]] = 0
    assert unrelated_people(study, np.arange(5)).tolist() == [1, 6, 7, 8]
