"""The linkage paper's Tables 4, 6, 7 and 9: python bench/papers/linkage.py [--figure FILE]

As in the paper, families are simulated with marker genotypes, and their sharing is estimated from
those at every cM. Table 7 uses a simulated genome, since the paper's is not public.
"""

import sys
import tempfile
from argparse import ArgumentParser
from functools import partial
from itertools import combinations
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import epicore
from epicore.simulate import sibpairs

sys.path.append(str(Path(__file__).parents[1]))
from harness import BIN, EPICORE, command_time, cores, execute, show

A, B, C = 166, 250, 333
NEAR_CM = 10  # the paper credits a peak that is 8 cM away, and not one that is 12
EXACT = {"search": "exact", "permutations": 0, "top": 1}
PLAIN = EXACT | {"search": "ga", "runs": 1, "climb": False}
GENOME = {"lengths": [404] * 6, "loci": ["1:150", "4:300"]}


def estimated_sharing(loci, seed):
    found = epicore.ibd(sibpairs(loci=loci, genotypes=True, seed=seed), grid=1)
    return 1 - found["p0"].reshape(800, -1)


def first_rank(matches):
    return int(np.argmax(matches)) + 1 if matches.any() else np.inf


def cluster_holds(result, reach, axis, locus):
    spans = (result[f"from{axis}"] - reach <= locus) & (locus <= result[f"to{axis}"] + reach)
    return spans & (result["found_by"] != "interaction")


def table_4(studies):
    """The rank of the first cluster that holds both loci, and each; or comes near to."""
    ranks = np.empty((2, 3, studies))
    for seed in range(studies):
        result = epicore.linkage(estimated_sharing([A, C], seed), top=1000, permutations=0)
        for own, reach in zip(ranks, (0, NEAR_CM), strict=True):
            holds = partial(cluster_holds, result, reach)
            each = [holds(1, locus) | holds(2, locus) for locus in (A, C)]
            own[:, seed] = [first_rank(matches) for matches in (holds(1, A) & holds(2, C), *each)]
    rows = zip(["A and C", "A", "C"], [9, 10, 10], *np.isfinite(ranks).sum(axis=2), strict=True)
    show(
        ["Table 4: a cluster holds", "Paper, of 10", f"Here, of {studies}", f"Within {NEAR_CM} cM"],
        rows,
    )
    return ranks[0, 0]


def table_6(studies):
    """Three matrices, each with one pair of the loci, stacked and searched for triples."""
    found = {"the paper's GA": [], "exact": []}
    for seed in range(studies):
        pairs = enumerate(combinations((A, B, C), 2))
        Z = np.vstack([estimated_sharing(list(loci), 1000 + 3 * seed + i) for i, loci in pairs])
        for name, options in [("the paper's GA", PLAIN), ("exact", EXACT)]:
            result = epicore.linkage(Z, order=3, filters="median:5", seed=seed, **options)
            peak = np.array([result[f"pos{axis}"][0] for axis in (1, 2, 3)])
            found[name].append(sum(np.abs(peak - locus).min() <= NEAR_CM for locus in (A, B, C)))
    rows = [["paper, of 10", 5, 1, 4, 0]]
    rows += [
        [f"{name}, of {studies}", *np.bincount(own, minlength=4)[::-1]]
        for name, own in found.items()
    ]
    show(["Table 6: loci at the best triple", "3", "2", "1", "0"], rows)


def table_7(runs=10):
    study = sibpairs(**GENOME)
    optimum = epicore.linkage(study, top=1, permutations=0)["score"][0]
    results = [epicore.linkage(study, seed=seed, **PLAIN) for seed in range(runs)]
    reached = sum(abs(result["score"][0] - optimum) < 1.5e-6 for result in results)
    show(
        ["Table 7", "Paper", "Here"],
        [["runs that reach the optimum", "8 of 10", f"{reached} of {runs}"]],
    )
    return optimum, [result.details["searches"][0] for result in results]


def table_9():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "genome.tsv"
        execute(
            EPICORE,
            "simulate",
            "sibpairs",
            "--lengths",
            "404,404,404,404,404,404",
            "--loci",
            "1:150,4:300",
            "-o",
            path,
        )
        job = [
            EPICORE,
            "linkage",
            path,
            "--search",
            "ga",
            "--runs",
            1,
            "--permutations",
            0,
            "--threads",
            1,
        ]
        rows = []
        for order in (2, 4):
            one, many = (
                command_time(BIN / "mpiexec", "-n", n, *job, "--order", order, repeats=1)
                for n in (1, cores())
            )
            rows.append([order, one, many, f"{one / many:.2f}", "3.90 on 4 ranks" * (order == 2)])
    show(["Table 9: order", "One rank, s", f"{cores()} ranks, s", "Speed-up", "Paper"], rows)


def draw(ranks, optimum, searches, path):
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
    limits = np.arange(1, 11)
    left.step(
        limits, [100 * np.mean(ranks <= limit) for limit in limits], where="post", label="here"
    )
    left.step(limits, [30, 50, 50, 70, 80, 90, 90, 90, 90, 90], where="post", label="paper")
    left.set(
        xlabel="clusters looked at",
        ylabel="studies with the true pair among them, %",
        ylim=(0, 100),
    )
    left.legend()
    for search in searches:
        right.plot(search["generations"], search["progress"][0], linewidth=1)
    right.axhline(optimum, color="black", linestyle=":")
    right.set(xlabel="generation", ylabel="best score", title="ten runs, and the exact optimum")
    figure.savefig(path, dpi=100)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=50)
    parser.add_argument("--figure", default="linkage.png")
    args = parser.parse_args()
    ranks = table_4(args.studies)
    table_6(args.studies)
    draw(ranks, *table_7(), args.figure)
    table_9()


if __name__ == "__main__":
    main()
