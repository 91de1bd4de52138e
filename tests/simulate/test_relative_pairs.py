import numpy as np
import pytest

from epicore import InputError
from epicore.cli.main import main
from epicore.io.family.genetic_map import read_map
from epicore.io.family.pedigree import read_pedigree
from epicore.simulate import sibpairs
from epicore.simulate.descent import COUSINS, HALF_SIBS, SIBS
from epicore.simulate.disease import Disease


def disease(frequency, weight, risk, interaction, prevalence, link="logit"):
    each = (np.broadcast_to(value, 2) for value in (frequency, weight, risk))
    return Disease(*each, interaction, prevalence, link)


def test_the_baseline_gives_the_papers_prevalence():
    assert disease(0.2, 0.77, 1.87, 2.58, 0.05).baseline == pytest.approx(-3.51603, abs=1e-5)


def test_multiplicative_risks_leave_the_loci_independent():
    table = disease(0.1, 0.5, 30, 1, 0.001, "log").both_affected()
    np.testing.assert_allclose(table, np.outer(table[:, 0], table[0]) / table[0, 0])


def drop_genes(rng, design, model, positions, families):
    """The alleles IBD at `positions` in the affected pairs of a population. Loci are at 1 and 3."""
    thetas = (1 - np.exp(-np.diff(positions, prepend=-np.inf) / 50)) / 2
    shape = families, len(positions)
    people = [[np.full(shape, 2 * n), np.full(shape, 2 * n + 1)] for n in range(design.founders)]
    for parents in design.parents:
        sides = np.cumsum(rng.random((2, *shape)) < thetas, axis=-1) % 2
        people.append([np.where(s, *people[p]) for s, p in zip(sides, parents, strict=True)])
    carries = rng.random((families, 2 * design.founders, 2)) < model.frequencies
    affected = np.ones(families, bool)
    for person in people[-2:]:
        copies = sum(1 * np.take_along_axis(carries, a[:, None, [1, 3]], 1)[:, 0] for a in person)
        affected &= rng.random(families) < model.penetrance[tuple(copies.T)]
    return sum(1 * (a == b) for a in people[-2] for b in people[-1])[affected]


@pytest.mark.parametrize(
    ("design", "mixture"), [(SIBS, {}), (HALF_SIBS, {"half_sibs": 1}), (COUSINS, {"cousins": 1})]
)
def test_sharing_is_that_of_affected_pairs_in_a_population(design, mixture):
    model = disease([0.1, 0.3], [1, 0.5], [20, 2], 200, 0.1)
    expected = drop_genes(np.random.default_rng(0), design, model, [0, 20, 40, 60, 80], 200_000) / 2
    found = sibpairs(
        40_000,
        loci=[60, 20],
        lengths=100,
        spacing=20,
        frequency=[0.3, 0.1],
        weight=[0.5, 1],
        risk=[2, 20],
        interaction=200,
        prevalence=0.1,
        sharing="mean",
        **mixture,
    ).values
    error = 4 * expected.std() * np.sqrt(1 / len(expected) + 1 / len(found))
    assert expected[:, 1].mean() - design.shared.mean() / 2 > 3 * error
    np.testing.assert_allclose(found.mean(0), expected.mean(0), atol=error)
    np.testing.assert_allclose(np.cov(found.T), np.cov(expected.T), atol=error / 2)


def test_a_rare_interaction_correlates_sharing_across_chromosomes():
    rare = {"frequency": 0.01, "weight": 1, "risk": 1, "interaction": 300, "prevalence": 0.001}
    study = sibpairs(30_000, loci=["1:10", (3, 0)], lengths=[20, 10, 20], spacing=10, **rare)
    assert study.loci.chromosomes.tolist() == ["1", "1", "2", "3", "3"]
    correlations = np.corrcoef(study.values.T)
    assert correlations[1, 3] == pytest.approx(0.17, abs=0.03)
    assert correlations[1, 2] == pytest.approx(0, abs=0.03)


def test_without_loci_each_relationship_shares_its_prior():
    study = sibpairs(3000, loci=[], half_sibs=0.3, cousins=0.2)
    for name, count, prior in ("sib", 1500, 0.75), ("half-sib", 900, 0.5), ("cousin", 600, 0.25):
        rows = study.pairs.relationships == name
        assert study.pairs.priors[rows].tolist() == [prior] * count
        assert study.values[rows].mean() == pytest.approx(prior, abs=0.03)


def test_genotypes_follow_the_sharing_of_the_same_seed():
    options = {"families": 30, "half_sibs": 0.3, "cousins": 0.3, "spacing": 5, "seed": 4}
    truth, study = sibpairs(**options), sibpairs(**options, genotypes=True, alleles=200)
    first, second = study.pedigree.pairs_among(study.pedigree.affected)
    alike = (study.calls[:, first, :, None] == study.calls[:, second, None, :]).any(axis=(2, 3)).T
    assert alike[truth.values == 1].all()
    assert alike[truth.values == 0].mean() < 0.1
    np.testing.assert_equal(
        study.pedigree.relationships(first, second)[0], truth.pairs.relationships
    )


def test_the_command_writes_both_forms(tmp_path):
    options = ["--families", "4", "--cousins", "0.5", "--lengths", "4,4", "--loci", "1,2:3"]
    for name in "s.tsv", "s.ped.gz":
        assert main(["simulate", "sibpairs", *options, "-o", str(tmp_path / name)]) == 0
    header, *rows = (line.split("\t") for line in (tmp_path / "s.tsv").read_text().splitlines())
    assert header == ["Ped", "Pair", "Relationship", *"01230123"]
    assert rows[3][:3] == ["4", "7,8", "cousin"]
    assert len(read_pedigree(tmp_path / "s.ped.gz")) == 24
    assert read_map(tmp_path / "s.map").loci.positions.tolist() == [0, 2, 0, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"loci": [600]}, "off the chromosomes"),
        ({"loci": ["2:5"]}, "off the chromosomes"),
        ({"loci": ["near"]}, "chromosome:cM"),
        ({"risk": [1, 2, 3]}, "3 values for 2 loci"),
        ({"prevalence": 1}, "prevalence is 1"),
        ({"half_sibs": 0.6, "cousins": 0.6}, r"half_sibs \+ cousins"),
        ({"link": "log", "risk": 100}, "penetrance of"),
        ({"spacing": 1e-6}, "widen the spacing"),
    ],
)
def test_faults_are_named(options, message):
    with pytest.raises(InputError, match=message):
        sibpairs(**options)
