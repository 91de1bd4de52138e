"""Linkage Z of sib pairs with untyped parents, SNPs in LD and no disease locus.

python bench/ibd_false_linkage.py    (needs msprime for the haplotypes)

Without bias the mean Z is near 0, and the largest is near that of the true sharing.
"""

import argparse

import msprime
import numpy as np

import epicore
from epicore.data.families import Families
from epicore.data.sharing import Loci
from epicore.simulate import sibpairs
from epicore.simulate.descent import SIBS, Genome, draw_inheritance
from harness import show

PIECE_CM = 2  # a chromosome is pieces of one population, shuffled so that they are independent


def population(haplotypes, size, seed):
    """SNPs × haplotypes, and the SNPs' cM."""
    trees = msprime.sim_ancestry(
        haplotypes // 2,
        population_size=size,
        sequence_length=PIECE_CM * 1e6,
        recombination_rate=1e-8,
        random_seed=seed,
    )
    trees = msprime.sim_mutations(trees, 1e-8 * 5000 / size, model="binary", random_seed=seed)
    alleles = trees.genotype_matrix().astype(np.uint8)
    common = np.abs(alleles.mean(axis=1) - 0.5) < 0.48
    return alleles[common], trees.sites_position[common] / 1e6


def study(rng, pool, families, length, per_cm):
    """The families, and the true mean share of alleles at each SNP."""
    alleles, places = pool
    founders, positions = [], []
    for start in range(0, length, PIECE_CM):
        snps = np.sort(rng.choice(len(places), per_cm * PIECE_CM, replace=False))
        founders.append(alleles[snps][:, rng.permutation(alleles.shape[1])[: 4 * families]])
        positions.append(start + places[snps])
    founders, positions = np.vstack(founders).reshape(-1, families, 4), np.concatenate(positions)
    genome = Genome(np.array([length]), np.zeros(0, int), np.zeros(0))
    inheritance = draw_inheritance(rng, SIBS, families, genome, np.ones(()), [positions])
    calls = np.zeros((len(positions), families, 4, 2), np.uint8)
    for sib in 2, 3:
        calls[:, :, sib] = 1 + np.take_along_axis(founders, SIBS.sources[inheritance, sib], 2)
    pedigree = sibpairs(families, loci=[], lengths=1, genotypes=True).pedigree
    markers = Loci(np.arange(len(positions)).astype(str), np.full(len(positions), "1"), positions)
    calls = calls.reshape(len(positions), -1, 2)
    return Families(pedigree, markers, calls, pedigree.origin), SIBS.shared[inheritance].T / 2


def z_scores(shares):
    excess = shares - 0.5
    return excess.sum(axis=0) / np.sqrt(np.maximum((excess**2).sum(axis=0), 1e-9))


def estimated(families, thin):
    result = epicore.ibd(families, grid=1, thin=thin, threads=1)
    shares = (result["p1"] / 2 + result["p2"]).reshape(len(families.pedigree) // 4, -1)
    return shares, len(families.markers) - sum(map(len, result.provenance["left_out"].values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--families", type=int, nargs="+", default=[10, 50, 200, 800, 3000])
    parser.add_argument("--per-cm", type=int, nargs="+", default=[10, 100])
    parser.add_argument("--length", type=int, default=200, help="cM")
    parser.add_argument("--population", type=int, default=10_000)
    args = parser.parse_args()
    pool = population(4 * max(args.families), args.population, seed=1)
    rng, rows = np.random.default_rng(0), []
    for per_cm in args.per_cm:
        for count in args.families:
            families, truth = study(rng, pool, count, args.length, per_cm)
            (thinned, kept), (whole, _) = estimated(families, True), estimated(families, False)
            scores = [z_scores(shares) for shares in (truth, thinned, whole)]
            cells = [f"{z.mean():.2f} ({z.max():.1f})" for z in scores]
            rows.append([per_cm, count, kept / args.length, *cells, thinned.mean() - truth.mean()])
    columns = "true Z: mean (max)", "default", "--no-thin", "default's excess share"
    show(["SNPs a cM", "pairs", "kept a cM", *columns], rows)


if __name__ == "__main__":
    main()
