"""Runs the multipoint kernel over the families and chromosomes of a study."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from epicore import native
from epicore.arrays import Bools, Floats, Ints
from epicore.errors import InputError
from epicore.family.families import Calls, Families
from epicore.family.pedigree import Pedigree
from epicore.family.reduction import Core, reduce_family
from epicore.family.routes import Route, join_loci, plan_routes, require_grid
from epicore.family.sharing import Loci
from epicore.provenance import Origin
from epicore.run.loop import Run

FORWARD_BYTES = 128 << 20  # that one thread keeps of a forward pass
VECTORS_HELD = 16  # at least, by a family that is too large for that
MOST_BYTES = 8 << 30  # for all of a rank's threads
MOST_FAMILIES_IN_TASK = 64
VECTORS_IN_TASK = 1 << 23
SECONDS_PER_VECTOR = 1e-8
LEAST_FREQUENCY = 1e-6  # keeps the sib pairs' single precision from underflow

Outcome = tuple[NDArray[np.float32], Ints]


class Task(NamedTuple):
    """Families with one core, on one chromosome."""

    core: Core
    members: Ints  # families × members
    pairs: Ints  # their rows of the result
    chromosome: int
    vectors: int  # inheritance vectors × stops × families


@dataclass(frozen=True)
class Multipoint:
    """A study that is ready to compute: the pairs that can be, and the points to report."""

    pedigree: Pedigree
    first: Ints
    second: Ints
    points: Loci
    origin: Origin
    _markers: Loci
    _calls: Calls
    _frequencies: Floats
    _routes: list[Route]
    _groups: dict[Core, tuple[Ints, Ints]]

    @classmethod
    def plan(
        cls,
        families: Families,
        first: Ints,
        second: Ints,
        origin: Origin,
        grid: float | None,
        thin: bool,
        run: Run,
    ) -> Multipoint:
        """The pairs are in the order of their families, and each is of one family."""
        if grid:
            require_grid(grid)
        routes, used, origin = plan_routes(families, grid, thin, origin, run)
        calls = families.calls_of(used)
        frequencies, typed = _frequencies(families, used, calls)
        groups, kept, origin = _group_families(families.pedigree, typed, first, second, origin)
        points = join_loci([route.points for route in routes])
        markers = families.markers.take(used)
        pairs = first[kept], second[kept]
        return cls(
            families.pedigree, *pairs, points, origin, markers, calls, frequencies, routes, groups
        )

    def solve(self, run: Run, store: Callable[[Ints, slice, NDArray[Any]], None]) -> Origin:
        """Call store(pairs, points, P(IBD = 0, 1, 2) on the last axis) until all are stored."""
        kernels = native.core.pedigree
        shapes = {core: kernels.Shape(core.parents, core.pairs) for core in self._groups}
        routes = [
            kernels.Route(route.markers, route.columns, route.thetas) for route in self._routes
        ]
        bounds = np.cumsum([0, *(len(route.points) for route in self._routes)])
        tasks = self._tasks()
        errors = [np.empty((0, 2), np.int64)]

        def work(units: Ints) -> list[tuple[int, Outcome]]:
            batch = [tasks[unit] for unit in units]
            held = max((8 * VECTORS_HELD << task.core.bits for task in batch), default=1)
            threads = min(run.threads, max(1, MOST_BYTES // held))
            jobs = [(shapes[task.core], routes[task.chromosome], task.members) for task in batch]
            outcomes = kernels.solve(self._calls, self._frequencies, jobs, FORWARD_BYTES, threads)
            return list(zip(units.tolist(), outcomes, strict=True))

        def merge(part: list[tuple[int, Outcome]]) -> None:
            for unit, (probabilities, found) in part:
                task = tasks[unit]
                store(
                    task.pairs, slice(*bounds[task.chromosome : task.chromosome + 2]), probabilities
                )
                errors.append(np.column_stack([task.members[found[:, 0], 0], found[:, 1]]))

        self._store_fixed(store)
        seconds = SECONDS_PER_VECTOR * tasks[0].vectors if tasks else None
        run.spread("IBD", len(tasks), work, merge, unit_seconds=seconds)
        found = np.concatenate(errors)
        people, markers = found[np.lexsort(found.T[::-1])].T
        names = self.pedigree.families[people].tolist(), self._markers.names[markers].tolist()
        return self.origin.leave_out(
            "markers for one family, which has a Mendelian error there",
            (f"{marker} in {family}" for family, marker in zip(*names, strict=True)),
        )

    def _store_fixed(self, store: Callable[[Ints, slice, NDArray[Any]], None]) -> None:
        priors = self.pedigree.relationships(self.first, self.second)[1]
        fixed = np.flatnonzero(_is_fixed(priors))
        store(fixed, slice(None), priors[fixed, None])

    def _tasks(self) -> list[Task]:
        """The longest come first, so that the threads end together."""
        tasks = []
        for core, (members, pairs) in self._groups.items():
            for chromosome, route in enumerate(self._routes):
                each = len(route.markers) << core.bits
                step = min(max(1, VECTORS_IN_TASK // each), MOST_FAMILIES_IN_TASK)
                step = -(-step // 16) * 16 if core.bits <= 2 else step  # sib pairs fill vectors
                for start in range(0, len(members), step):
                    chosen, rows = members[start : start + step], pairs[start : start + step]
                    tasks.append(Task(core, chosen, rows.ravel(), chromosome, each * len(chosen)))
        return sorted(tasks, key=lambda task: -task.vectors)


def _is_fixed(priors: Floats) -> Bools:
    """Unrelated people share nothing, and a parent and child one allele, whatever the markers."""
    return np.asarray(priors.max(axis=1) == 1)


def _frequencies(families: Families, used: Ints, calls: Calls) -> tuple[Floats, Bools]:
    """Markers × allele numbers, and who is typed."""
    given = None if families.frequencies is None else families.frequencies[used]
    alleles = int(calls.max()) + 1 if given is None else given.shape[1]
    counts, typed = native.core.pedigree.count_alleles(calls, alleles)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    if given is not None:
        shares = np.where(np.isnan(given), shares, given)
    shares[:, 1:] = np.maximum(shares[:, 1:], LEAST_FREQUENCY)
    return shares, typed


def _group_families(
    pedigree: Pedigree, typed: Bools, first: Ints, second: Ints, origin: Origin
) -> tuple[dict[Core, tuple[Ints, Ints]], Bools, Origin]:
    """For each core, its families' members and pairs; and which of the pairs are kept."""
    most_bits = native.core.pedigree.MOST_BITS
    family_of = pedigree.family_of[first]
    refused: dict[str, dict[int, str]] = {}
    inbred = refused.setdefault(
        "inbred families; to break the loop, give one of the related parents no parents", {}
    )
    untyped = refused.setdefault("families in which nobody is typed", {})
    too_large = refused.setdefault(
        f"families of over {most_bits} bits; split them, or remove their unaffected children", {}
    )

    varies = np.flatnonzero(~_is_fixed(pedigree.relationships(first, second)[1]))
    starts, is_typed, rows = pedigree.starts.tolist(), typed.tolist(), varies.tolist()
    bounds = np.searchsorted(family_of[varies], np.arange(len(starts))).tolist()
    local = [(people - pedigree.starts[family_of])[varies].tolist() for people in (first, second)]
    couples = list(zip(*local, strict=True))
    groups: dict[Core, tuple[list[list[int]], list[list[int]]]] = {}
    for family in dict.fromkeys(family_of.tolist()):
        start, shape = starts[family], pedigree.shapes[family]
        members_typed = tuple(is_typed[start : starts[family + 1]])
        span = slice(bounds[family], bounds[family + 1])
        if shape.inbred:
            inbred[family] = (
                f" (the parents of {pedigree.names[start + shape.inbred[0]]} are related)"
            )
        elif not any(members_typed):
            untyped[family] = ""
        elif couples[span]:
            core, members = reduce_family(shape, members_typed, tuple(couples[span]))
            if core.bits > most_bits:
                too_large[family] = f" ({core.bits} bits)"
            else:
                people, pairs = groups.setdefault(core, ([], []))
                people.append([start + member for member in members])
                pairs.append(rows[span])

    kept = np.ones(len(starts) - 1, bool)
    named = {}
    for what, details in refused.items():
        kept[list(details)] = False
        named[what] = [pedigree.families[starts[n]] + detail for n, detail in details.items()]
    kept = kept[family_of]
    if not kept.any():
        reasons = ". ".join(
            f"{', '.join(names[:3])}: {what}" for what, names in named.items() if names
        )
        raise InputError(f"{origin.name}: no family can be computed. Family {reasons}")
    for what, names in named.items():
        origin = origin.leave_out(what, names)
    numbers = np.cumsum(kept) - 1
    arrays = {
        core: (np.array(people), numbers[np.array(pairs)])
        for core, (people, pairs) in groups.items()
    }
    return arrays, kept, origin
