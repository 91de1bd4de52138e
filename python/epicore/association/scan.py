"""`scan`: tests every combination of SNPs and lists the best."""

from __future__ import annotations

import math
import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from epicore.arrays import Floats, Ints
from epicore.association.components import with_components
from epicore.association.hits import Clumping, Finder
from epicore.association.inflation import deflated_log_p, deflated_merit, estimate_inflation
from epicore.association.scan_table import best_grids, scan_columns
from epicore.association.search import MOST_ORDER, Search
from epicore.association.snp_filter import SnpFilter, varying
from epicore.association.statistics import DEFAULTS, Test
from epicore.errors import InputError, require_count, require_number
from epicore.filters import snps_in
from epicore.genome import feature_places
from epicore.inputs import StudyOptions, prepare
from epicore.options import Names, names_in
from epicore.provenance import log
from epicore.report.option import reported
from epicore.result import Result
from epicore.run.loop import Run
from epicore.run.permutations import (
    permutation_test,
    require_permutations,
    require_shuffles,
    shuffle,
)
from epicore.study import Study

if TYPE_CHECKING:
    from mpi4py.MPI import Comm

    from epicore._core.genotype import Planes

DEFAULT_ROWS, MOST_ROWS = 100, 50_000_000
ROWS_PLOTTED = 5000
SIGNIFICANT, LINKED_R2 = 0.05, 0.2


@reported
def scan(
    X: Any,
    y: ArrayLike | None = None,
    *,
    order: int = 2,
    stat: str | None = None,
    top: int | None = None,
    max_p: float | None = None,
    min_stat: float | None = None,
    set: Names | None = None,
    against: Names | None = None,
    filter: str | None = None,
    pcs: int = 0,
    clump: bool = True,
    clump_r2: float = 0.2,
    genomic_control: bool = True,
    permutations: int | None = 0,
    within: Any = None,
    seed: int = 0,
    report: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    comm: Comm | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    **options: Unpack[StudyOptions],
) -> Result:
    """Test every combination of `order` SNPs, and list the `top` best (100), or all to a threshold.

    `boost` and `logistic`, for cases and controls, and `anova` and `linear`, for a quantity, test
    a pair's interaction. `mdr` and `info` measure association of any order, main effects included.
    `p_adj` is Bonferroni's, or max-T with `permutations`. See docs/scan.md.
    """
    require_count("order", order, 2, MOST_ORDER)
    require_permutations(permutations, seed)
    require_shuffles(within, permutations)
    require_number("clump_r2", clump_r2, 0, 1)
    if top is not None:
        require_count("top", top, 1, MOST_ROWS)
    snp_filter = SnpFilter.parse(filter, order)
    if snp_filter and set is not None:
        raise InputError("both --filter and --set choose the SNPs; leave out one of them")
    run = Run.start(threads, comm)
    study = prepare(X, y, run.threads, within=within, covariates=True, **options)
    study = with_components(study, pcs, run)
    test, strata = Test.choose(study, stat, order), study.strata(within)
    floor = _floor(test, max_p, min_stat)
    planes = study.genotypes.planes(run.threads)
    study, firsts, partners = _choose_snps(study, planes, order, set, against)

    def search_for(outcome: Floats, run: Run) -> Search:
        if snp_filter is None:
            return Search(planes, firsts, order, run.threads, partners)
        kept = firsts[snp_filter.choose(study.take_snps(firsts), outcome, run)]
        return Search(planes, kept, order, run.threads)

    search = search_for(test.outcome, run)
    # A filter has seen the outcome, so Bonferroni's rule counts what it left out too.
    candidates = math.comb(len(firsts), order) if snp_filter else search.combinations
    if search.combinations == 0:
        raise InputError(
            f"{study.origin.name}: fewer than {order} of the chosen SNPs vary; choose more, or"
            " check the data"
        )
    if top is None and max_p and max_p * search.combinations > MOST_ROWS:
        raise InputError(
            f"--max-p {max_p} would list over {MOST_ROWS:,} rows; lower it, or add --top"
        )
    top = top or (DEFAULT_ROWS if floor == -math.inf else MOST_ROWS)

    parameters: dict[str, Any] = {
        "order": order,
        "stat": test.name,
        "top": top,
        "max_p": max_p,
        "min_stat": min_stat,
    }
    parameters |= {"set": _listed(set), "against": _listed(against), "filter": filter, "pcs": pcs}
    parameters |= {"clump": clump, "clump_r2": clump_r2, "genomic_control": genomic_control}
    provenance = study.origin.describe("scan", seed=seed, permutations=permutations, **parameters)
    # Components are left out: they follow from the genotypes, but for rounding.
    given = study.covariates and study.covariates.values[:, : -pcs or None]
    run = run.resumable(
        checkpoint, provenance, replace(study, covariates=None), given, firsts, partners
    )

    log.info("testing %s combinations with %s", f"{search.combinations:,}", test.name)
    chromosomes = _chromosome_numbers(study)
    finder = Finder(planes, search, test)
    hits = finder.best(top, run, floor, Clumping(chromosomes, clump_r2) if clump else None)
    if len(hits.snps) == MOST_ROWS:
        log.warning("the table stops at %s rows", f"{MOST_ROWS:,}")
    if len(hits.snps) == 0:
        why = "can be tested" if floor == -math.inf else "reaches the threshold"
        log.info("no combination %s, so the table is empty", why)
    found = finder.measure(hits.snps, run)

    sets = [firsts, *[partners] * (order - 1)]
    inflation = estimate_inflation(planes, test, sets, chromosomes, search.combinations, seed, run)
    # Shuffles inside strata already carry the inflation that the strata cause.
    corrects = genomic_control and not (permutations and strata is not None)
    correction = max(1, inflation) if inflation and corrects else 1
    if inflation is not None:
        log.info("inflation λ = %.3f%s", inflation, ", which p_adj allows for" * (correction > 1))
    details: dict[str, Any] = {
        "combinations": search.combinations,
        "lambda": inflation,
        "quantitative": test.quantitative,
    }
    places, details["genome"] = feature_places(study)
    details |= {"places": places[hits.snps[:ROWS_PLOTTED]], "grids": best_grids(study, hits.snps)}

    if permutations:

        def best_by_chance(rng: np.random.Generator, run: Run) -> float:
            shuffled = test.shuffled(shuffle(rng, study.samples, strata))
            own = search_for(shuffled.outcome, run) if snp_filter else search
            own.timed = True
            return float(Finder(planes, own, shuffled).best(1, run).merits.max(initial=-np.inf))

        observed = deflated_merit(found, correction, test)
        chance = permutation_test(
            run, observed, best_by_chance, permutations=permutations, seed=seed
        )
        p_adj = chance.p_adj
        details |= {"observed": observed.max(initial=-np.inf), "null": chance.null}
    else:
        p_adj = np.exp(np.minimum(0, deflated_log_p(found, correction) + math.log(candidates)))
    columns = scan_columns(study, planes, hits, found, p_adj, run.threads)
    if "effect" in columns and np.any((p_adj <= SIGNIFICANT) & (columns["r2"] >= LINKED_R2)):
        log.warning(
            "some significant pairs are in LD, where one dominant SNP passes for a product; check"
            " them with --stat %s",
            DEFAULTS[study.require_trait().type],
        )
    return Result(columns, provenance, details)


def _floor(test: Test, max_p: float | None, min_stat: float | None) -> float:
    """The least merit that earns a row."""
    if (min_stat if test.ranks_by_p else max_p) is not None:
        usable = "--max-p" if test.ranks_by_p else "--min-stat"
        raise InputError(f"the threshold for {test.name} is {usable}, as that is what it ranks by")
    if max_p is not None:
        require_number("max_p", max_p, 0, 1)
        return -math.log(max(max_p, 1e-320))
    if min_stat is not None and not math.isfinite(min_stat):
        raise InputError(f"min_stat is {min_stat}; give a number")
    return -math.inf if min_stat is None else min_stat


def _choose_snps(
    study: Study, planes: Planes, order: int, first: Names | None, second: Names | None
) -> tuple[Study, Ints, Ints]:
    """The SNPs of which a combination has one, and those that may be its partners."""
    if second is not None and (first is None or order > 2):
        raise InputError("--against names the partners of --set in a scan of pairs")
    varies = varying(planes)
    origin = study.origin.leave_out("SNPs that do not vary", study.snps.names[~varies])

    def among(names: Names | None, option: str) -> Ints:
        if names is None:
            return np.flatnonzero(varies)
        return np.flatnonzero(varies & snps_in(study, names, option))

    return replace(study, origin=origin), among(first, "--set"), among(second, "--against")


def _listed(names: Names | None) -> list[str] | None:
    return None if names is None else names_in(names)


def _chromosome_numbers(study: Study) -> Ints:
    if study.snps.chromosomes is None:
        return np.zeros(len(study.snps), np.int64)
    return np.unique(study.snps.chromosomes, return_inverse=True)[1]
