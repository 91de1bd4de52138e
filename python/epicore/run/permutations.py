"""P-values that allow for a search, from repeating it on shuffled data."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from epicore.arrays import Floats, Ints
from epicore.errors import InputError, require_count, require_seed
from epicore.provenance import log
from epicore.run.loop import Run

DEFAULT_PERMUTATIONS = 199
MOST_PERMUTATIONS = 10_000_000
MATCHES_TO_STOP = 10
TIE_TOLERANCE = 1e-9


@dataclass(frozen=True)
class PermutationTest:
    p_adj: Floats
    null: Floats  # the best value of each permutation that was needed


def require_permutations(permutations: int | None, seed: int) -> None:
    """Check the options of `permutation_test`, before the search that comes first."""
    if permutations is not None:
        require_count("permutations", permutations, 0, MOST_PERMUTATIONS)
    require_seed(seed)


def require_shuffles(within: object, permutations: int | None) -> None:
    """Where permutations are off by default, strata alone would pass for a stratified test."""
    if within is not None and not permutations:
        raise InputError("--within gives the strata of permutations; add --permutations")


def shuffle(rng: np.random.Generator, size: int, strata: Ints | None = None) -> Ints:
    """A random order of `size` samples in which each stays inside its stratum."""
    order = rng.permutation(size)
    if strata is None:
        return order
    shuffled = np.empty_like(order)
    shuffled[np.argsort(strata, kind="stable")] = order[np.argsort(strata[order], kind="stable")]
    return shuffled


def permutation_test(
    run: Run,
    observed: Floats,
    best_by_chance: Callable[[np.random.Generator, Run], float],
    *,
    permutations: int | None,
    seed: int,
    searches: int = 1,
    label: str = "permutations",
) -> PermutationTest:
    """Compare each observed value with the best that the whole search finds by chance (max-T).

    `best_by_chance` shuffles the data with the generator that it is given, and searches. Higher
    values are better. `searches` counts the tests like this one that share the table, such as one
    for each order: `p_adj` is multiplied by it, and the default number of permutations
    (`permutations=None`) rises so that 0.01 stays within reach. With none, `p_adj` is NaN.
    """
    if permutations is None:
        permutations = max(DEFAULT_PERMUTATIONS, 100 * searches - 1)
    require_permutations(permutations, seed)
    if permutations == 0 or np.isnan(observed).all():
        return PermutationTest(np.full(len(observed), np.nan), np.empty(0))

    to_match = observed * (1 - TIE_TOLERANCE * np.sign(observed))
    hardest = np.nanmax(to_match)
    null = np.full(permutations, np.nan)

    def work(units: Ints) -> tuple[Ints, list[float]]:
        streams = (np.random.SeedSequence(seed, spawn_key=[unit]) for unit in units.tolist())
        return units, [best_by_chance(np.random.default_rng(s), run.alone()) for s in streams]

    run.spread(
        label,
        permutations,
        work,
        merge=lambda part: null.put(*part),
        finished=lambda: int(np.count_nonzero(null >= hardest)) >= MATCHES_TO_STOP,
        state=lambda: (np.arange(permutations), null.copy()),
    )
    # A batch runs on past the stop by an amount that depends on the clock; that part is not used.
    matches = np.flatnonzero(null >= hardest)
    if len(matches) >= MATCHES_TO_STOP:
        null = null[: matches[MATCHES_TO_STOP - 1] + 1]
    log.info("%s %s", len(null), label)
    p = np.where(np.isnan(observed), np.nan, sequential_p(to_match, null))
    return PermutationTest(np.minimum(1, p * searches), null)


def sequential_p(observed: Floats, null: Floats) -> Floats:
    """Besag and Clifford's p: 10 / L if the tenth match is the Lth, else (b + 1) / (B + 1)."""
    # The tenth highest of the first L never falls as L grows, so it can be searched.
    highest = [-np.inf] * MATCHES_TO_STOP
    tenth_highest = np.empty(len(null))
    for index, value in enumerate(null.tolist()):
        if value > highest[0]:
            highest = sorted([value, *highest[1:]])
        tenth_highest[index] = highest[0]
    stop = np.searchsorted(tenth_highest, observed) + 1
    matches = MATCHES_TO_STOP - np.searchsorted(highest, observed)
    stopped = (stop <= len(null)) & (stop >= MATCHES_TO_STOP)
    exhausted = (np.minimum(matches, len(null)) + 1) / (len(null) + 1)
    return np.where(stopped, MATCHES_TO_STOP / stop, np.where(observed > -np.inf, exhausted, 1))
