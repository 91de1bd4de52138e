"""`scan`: tests every combination of SNPs and lists the best."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from epicore import native
from epicore.association.search import Search
from epicore.errors import InputError, require_choice, require_count
from epicore.inputs import StudyOptions, prepare
from epicore.provenance import log
from epicore.result import Result
from epicore.run.loop import Run
from epicore.run.permutations import permutation_test, shuffle

if TYPE_CHECKING:
    from mpi4py.MPI import Comm

STATS = ("boost", "mdr")
MOST_ROWS = 100_000_000


def scan(
    X: Any,
    y: ArrayLike | None = None,
    *,
    order: int = 2,
    stat: str = "boost",
    top: int = 100,
    permutations: int = 0,
    within: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    comm: Comm | None = None,
    **options: Unpack[StudyOptions],
) -> Result:
    """Test every combination of `order` SNPs, and return the `top` best.

    `boost` tests for interaction beyond the main effects. `mdr` is the balanced accuracy of the
    genotype table, main effects included. `p_adj` is Bonferroni's, or max-T with `permutations`.
    """
    require_choice("stat", stat, STATS)
    require_count("order", order, 2, 6)
    require_count("top", top, 1, MOST_ROWS)
    require_count("permutations", permutations, 0)
    if stat == "boost" and order > 2:
        raise InputError(f"boost tests pairs; for order {order}, use --stat mdr")
    run = Run.start(threads, comm)
    study = prepare(X, y, run.threads, within=within, **options)
    cases, strata = study.cases(f"--stat {stat}"), study.strata(within)
    planes = study.genotypes.planes(run.threads)

    varies = np.count_nonzero(planes.counts()[:, :3], axis=1) > 1
    origin = study.origin.leave_out("SNPs that do not vary", study.snps.names[~varies])
    if varies.sum() < order:
        raise InputError(
            f"{origin.name}: {varies.sum()} SNPs vary, and a scan needs at least {order}"
        )
    search = Search(planes, np.flatnonzero(varies), order, run.threads)
    log.info("testing %s combinations of %s SNPs", f"{search.combinations:,}", f"{varies.sum():,}")
    make = getattr(native.core.scan, stat)
    statistic = make(planes, cases)
    merits, snps = search.best(statistic, top, run)
    found = statistic.measure(snps, run.threads)

    def best_by_chance(rng: np.random.Generator, run: Run) -> float:
        shuffled = make(planes, cases[shuffle(rng, len(cases), strata)])
        return float(search.best(shuffled, 1, run)[0].max(initial=-np.inf))

    details: dict[str, Any] = {"combinations": search.combinations}
    if permutations:
        test = permutation_test(run, merits, best_by_chance, permutations=permutations, seed=seed)
        p_adj = test.p_adj
        details |= {"observed": merits[:1], "null": test.null}
    else:
        p_adj = np.exp(np.minimum(0, found["log_p"] + np.log(float(search.combinations))))

    columns: dict[str, Any] = {f"snp{i + 1}": study.snps.names[snps[:, i]] for i in range(order)}
    columns |= {
        "stat": found["stat"],
        "df": found["df"],
        "p": np.exp(found["log_p"]),
        "p_adj": p_adj,
        "n": found["n"],
        "neg_log10_p": np.abs(found["log_p"]) / np.log(10),
    }
    provenance = origin.describe(
        "scan", seed=seed, order=order, stat=stat, top=top, permutations=permutations, within=within
    )
    return Result(columns, provenance, details)
