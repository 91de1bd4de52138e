"""SNP barcodes: sets of SNPs, with one genotype each, that are commoner in one group."""

from __future__ import annotations

import time
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from epicore import native
from epicore.arrays import Bools, Ints
from epicore.association.barcode_search import LEAST_SCORE, Best, Scored, Searcher
from epicore.association.barcode_table import tabulate
from epicore.association.orders import Order, parse_orders, possible_orders
from epicore.errors import InputError, require_choice, require_count
from epicore.inputs import StudyOptions, prepare
from epicore.provenance import log
from epicore.result import Result
from epicore.run.loop import Run
from epicore.run.permutations import (
    MOST_PERMUTATIONS,
    TIE_TOLERANCE,
    PermutationTest,
    permutation_test,
    shuffle,
)
from epicore.run.progress import duration

if TYPE_CHECKING:
    from mpi4py.MPI import Comm

    from epicore._core.genotype import Planes

SEARCHES = ("exact", "pso")
DIRECTIONS = ("protective", "risk")
SINGLE_GENOTYPES_LISTED = 1000
MOST_TOP = 100_000
MOST_PARTICLES = 100_000
MOST_EVALUATIONS = 10_000_000
SLOW_SEARCH_SECONDS = 1.0


def barcodes(
    X: Any,
    y: ArrayLike | None = None,
    *,
    order: Order = "2-9",
    search: str = "exact",
    direction: str = "protective",
    top: int | None = None,
    time_limit: float = 60.0,
    particles: int = 50,
    iterations: int = 100,
    permutations: int | None = None,
    within: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    comm: Comm | None = None,
    **options: Unpack[StudyOptions],
) -> Result:
    """The `top` best barcodes of each order (default 1; order 1 alone lists every genotype).

    A protective barcode matches a larger share of the controls than of the cases, and a risk
    barcode the reverse. `search="exact"` proves the best, for as many orders as `time_limit`
    seconds allow. `search="pso"` flies a swarm of `particles` for `iterations` steps.
    """
    orders = parse_orders(order, most=native.core.barcode.MOST_ORDER)
    if top is None:
        top = SINGLE_GENOTYPES_LISTED if orders[-1] == 1 else 1
    require_choice("search", search, SEARCHES)
    require_choice("direction", direction, DIRECTIONS)
    require_count("top", top, 1, MOST_TOP)
    require_count("particles", particles, 1, MOST_PARTICLES)
    require_count("iterations", iterations, 0, MOST_EVALUATIONS // particles)
    require_count("permutations", permutations or 0, 0, MOST_PERMUTATIONS)
    require_count("seed", seed, 0, 2**64 - 1)
    if not isinstance(time_limit, Real) or not time_limit >= 0:
        raise InputError(f"time_limit is {time_limit!r}; give a number of seconds, 0 or more")

    run = Run.start(threads, comm)
    study = prepare(X, y, run.threads, within=within, **options)
    cases = study.cases("barcodes")
    orders = possible_orders(orders, len(study.snps))
    favoured = cases if direction == "risk" else ~cases
    planes = study.genotypes.planes(run.threads)
    job = _Job(planes, favoured, study.strata(within), search, particles, iterations)
    searcher = job.searcher(favoured, run, top)

    quick = job.quick_search(searcher, orders, seed)
    best, proven = quick, 1  # single genotypes are all tried
    if search == "exact" and orders[-1] > 1:
        best, proven = _prove(searcher, orders, quick, time_limit, permutations)
    best = _rows(best, orders, direction)

    tests = []
    with run.progress.stage("permutations", len(best)):
        for done, (size, rows) in enumerate(best.items()):
            run.progress.reach(done)
            scores = np.array([score for score, _ in rows])
            if size <= proven:
                by_chance = partial(job.exact_by_chance, size, scores[-1])
            else:  # only the quick search can be repeated, so only what it found can be tested
                by_chance = partial(job.quick_by_chance, size)
                scores = np.minimum(scores, _top_score(quick[size]))
            tests.append(
                permutation_test(
                    run,
                    scores,
                    by_chance,
                    permutations=permutations,
                    seed=seed,
                    searches=len(orders),
                )
            )

    p_adj = np.concatenate([[], *(test.p_adj for test in tests)])
    columns = tabulate(searcher.groups, best, study.snps, direction == "risk", p_adj, proven)
    provenance = study.origin.describe(
        "barcodes",
        seed=seed,
        order=orders,
        search=search,
        direction=direction,
        top=top,
        time_limit=time_limit,
        particles=particles,
        iterations=iterations,
        permutations=permutations,
        within=within,
    )
    return Result(columns, provenance, _details(best, tests))


@dataclass(frozen=True)
class _Job:
    """What the search of the study shares with the searches of its permutations."""

    planes: Planes
    favoured: Bools
    strata: Ints | None
    search: str
    particles: int
    iterations: int

    def searcher(self, favoured: Bools, run: Run, top: int = 1) -> Searcher:
        return Searcher(native.core.barcode.Groups(self.planes, favoured, run.threads), run, top)

    def quick_search(self, searcher: Searcher, orders: range, seed: int) -> Best:
        """The swarm's answer. An exact search starts from the better of that and a beam's."""
        best = searcher.beam(orders[-1] if self.search == "exact" else int(1 in orders))
        for order in range(max(2, orders[0]), orders.stop):
            flown = searcher.groups.swarm(
                order, self.particles, self.iterations, searcher.top, seed
            )
            best[order] = searcher.best_of(flown, best.get(order, []))
        return best

    def quick_by_chance(self, order: int, rng: np.random.Generator, run: Run) -> float:
        searcher = self._shuffled(rng, run)
        best = self.quick_search(searcher, range(order, order + 1), int(rng.integers(2**63)))
        return _top_score(best[order])

    def exact_by_chance(
        self, order: int, least: float, rng: np.random.Generator, run: Run
    ) -> float:
        """A permutation's best score if it reaches `least`, and otherwise a beam's best."""
        searcher = self._shuffled(rng, run)
        grown = searcher.beam(order)
        if order == 1:
            return _top_score(grown[1])
        best, _ = searcher.prove(range(order, order + 1), grown, floor=least * (1 - TIE_TOLERANCE))
        return _top_score(best[order] or grown[order])

    def _shuffled(self, rng: np.random.Generator, run: Run) -> Searcher:
        return self.searcher(self.favoured[shuffle(rng, len(self.favoured), self.strata)], run)


def _prove(
    searcher: Searcher, orders: range, known: Best, time_limit: float, permutations: int | None
) -> tuple[Best, int]:
    orders = range(max(2, orders[0]), orders.stop)
    started = time.monotonic()
    best, proven = searcher.prove_in_time(orders, known, time_limit)
    seconds = time.monotonic() - started
    if proven < orders[-1]:
        log.info(
            "from order %s up, the rows are the best found in %g s and are not proven;"
            " raise --time-limit, or use fewer SNPs",
            proven + 1,
            time_limit,
        )
    if proven in orders and permutations != 0 and seconds > SLOW_SEARCH_SECONDS:
        log.info(
            "the search took %s, and each permutation repeats its proofs;"
            " --permutations 0 skips them",
            duration(seconds),
        )
    return best, proven


def _rows(best: Best, orders: range, direction: str) -> Best:
    """The barcodes that lean the right way. Single genotypes are listed either way."""
    rows = {}
    for order in orders:
        if leaning := [row for row in best[order] if order == 1 or row[0] >= LEAST_SCORE]:
            rows[order] = leaning
        else:
            log.info("found no %s barcode of order %s", direction, order)
    return rows


def _top_score(scored: list[Scored]) -> float:
    return scored[0][0] if scored else 0.0


def _details(best: Best, tests: list[PermutationTest]) -> dict[str, Any]:
    return {
        "orders": list(best),
        "observed": [_top_score(rows) for rows in best.values()],
        "null": [test.null for test in tests],
    }
