"""`gp`: genetic programming over MDR models, seeded by expert knowledge."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from epicore import native
from epicore.arrays import Bools, Floats, Ints
from epicore.association.expert import scores_for, wheel_weights
from epicore.association.relief import Method, Ranker, Turf
from epicore.association.scan_table import best_grids
from epicore.association.search import Leaders
from epicore.association.snp_filter import without_constants
from epicore.errors import InputError, require_choice, require_count, require_number
from epicore.inputs import StudyOptions, prepare
from epicore.options import file_in
from epicore.provenance import log
from epicore.report.option import reported
from epicore.result import Result
from epicore.run.farm import Farm, Individuals
from epicore.run.loop import Run
from epicore.run.permutations import permutation_test, require_permutations, shuffle

if TYPE_CHECKING:
    from mpi4py.MPI import Comm

    from epicore._core.evolve import Random
    from epicore._core.genotype import Planes

INITS = ("expert", "random", "exhaustive")
MOST_ORDER = 8
MOST_TREES = 100_000_000  # over all generations; each different one is remembered


@dataclass(frozen=True)
class Outcome:
    """The most accurate trees of any generation, best first."""

    trees: Ints
    accuracy: Floats
    fitness: Floats
    progress: Floats  # the best accuracy of each generation


@dataclass(frozen=True)
class Evolution:
    order: int
    init: str
    population: int
    generations: int
    crossover: float
    mutation: float
    expert_weight: float
    top: int

    def __post_init__(self) -> None:
        require_count("order", self.order, 1, MOST_ORDER)
        require_choice("init", self.init, INITS)
        require_count("population", self.population, 2, MOST_TREES // 10)
        require_count("generations", self.generations, 0, MOST_TREES // self.population)
        require_number("crossover", self.crossover, 0, 1)
        require_number("mutation", self.mutation, 0, 1)
        require_number("expert_weight", self.expert_weight, 0, 1000)
        require_count("top", self.top, 1, MOST_TREES)

    @property
    def needs_scores(self) -> bool:
        return self.init == "expert" or self.expert_weight > 0

    def search(self, planes: Planes, cases: Bools, scores: Floats, seed: int, run: Run) -> Outcome:
        whole = native.core.mdr.CrossValidation(planes, cases, np.zeros(len(cases), np.int64))

        def accuracy(trees: Individuals) -> Floats:
            found = whole.accuracies(trees.astype(np.int64), run.threads)[:, 0]
            return np.nan_to_num(found, nan=0.5)

        farm = Farm(run, self.order, accuracy)
        return farm.lead(lambda: self._evolve(farm, scores, seed, run))

    def _sow(self, scores: Floats, random: Random) -> Individuals:
        core, shape = native.core.evolve, (self.population, self.order)
        if self.init == "expert":
            return core.spin_trees(*shape, wheel_weights(scores), random)
        draw = core.draw_subsets if self.init == "random" else core.deal_trees
        return draw(*shape, len(scores), random)

    def _evolve(self, farm: Farm, scores: Floats, seed: int, run: Run) -> Outcome:
        core = native.core.evolve
        random, listed = core.Random(seed, 0), core.Register(self.order)
        trees, mean = self._sow(scores, random), np.full(self.order, 1 / self.order)
        # The first generation sets both scales, so that a tree's fitness never changes.
        of_accuracy, of_score = _Scale.of(farm.evaluate(trees)), _Scale.of(scores[trees] @ mean)

        def fitness(trees: Individuals | Ints, accuracy: Floats) -> Floats:
            return of_accuracy(accuracy) + self.expert_weight * of_score(scores[trees] @ mean)

        leaders, progress = Leaders(self.top, self.order), []
        with run.progress.stage("generations", self.generations + 1):
            for generation in range(self.generations + 1):
                run.progress.reach(generation)
                accuracy = farm.evaluate(trees)
                progress.append(accuracy.max())
                new = listed.enter(trees[accuracy >= leaders.floor])[1]
                leaders.add((farm.evaluate(new), new.astype(np.int64)))
                if generation < self.generations:
                    rates = self.crossover, self.mutation
                    trees = core.breed_trees(
                        trees, fitness(trees, accuracy), len(scores), *rates, random
                    )
        accuracy, best = leaders.best()
        return Outcome(best, accuracy, fitness(best, accuracy), np.array(progress))


@dataclass(frozen=True)
class _Scale:
    mean: float
    deviation: float

    @classmethod
    def of(cls, values: Floats) -> _Scale:
        return cls(values.mean(), values.std() if np.ptp(values) else 1)

    def __call__(self, values: Floats) -> Floats:
        return (values - self.mean) / self.deviation


@reported
def gp(
    X: Any,
    y: ArrayLike | None = None,
    *,
    order: int = 2,
    init: str = "expert",
    population: int = 5000,
    generations: int = 10,
    crossover: float = 0.9,
    mutation: float = 0.0,
    expert_weight: float = 1.0,
    scores: Any = None,
    top: int = 10,
    permutations: int | None = None,
    within: Any = None,
    seed: int = 0,
    checkpoint: str | os.PathLike[str] | None = None,
    report: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    comm: Comm | None = None,
    **options: Unpack[StudyOptions],
) -> Result:
    """Evolve MDR models of `order` SNPs, and return the `top` most accurate.

    Expert knowledge seeds the first generation (`init="expert"`) and adds to the fitness
    (`expert_weight`). It is TuRF's ranking, or your own `scores`: a file, a mapping from names, or
    a number for each SNP. `p_adj` holds only if those were not worked out from this outcome.
    """
    evolution = Evolution(
        order, init, population, generations, crossover, mutation, expert_weight, top
    )
    require_permutations(permutations, seed)
    if scores is not None and not evolution.needs_scores:
        raise InputError("nothing would use the scores; give --init expert or an --expert-weight")
    run = Run.start(threads, comm)
    study = prepare(X, y, run.threads, within=within, **options)
    cases, strata, names = study.cases("gp"), study.strata(within), study.snps.names
    given = None if scores is None else scores_for(names.astype(str), scores)
    study = without_constants(study, order, run.threads)
    origin, source = study.origin, "turf" if evolution.needs_scores else None
    if given is not None:
        given, source = given[np.isin(names, study.snps.names)], "given"
        if path := file_in(scores):
            origin, source = replace(origin, files=(*origin.files, path)), str(path)
        if permutations != 0:
            log.info(
                "p_adj takes the scores as fixed; it is too small if they came from this outcome"
            )
    parameters = asdict(evolution) | {"scores": source, "permutations": permutations}
    provenance = origin.describe("gp", seed=seed, **parameters)
    run = run.resumable(checkpoint, provenance, study, given)
    planes = study.genotypes.planes(run.threads)
    ranker = Ranker(study, Method(), Turf(), run.threads) if source == "turf" else None
    fixed = np.zeros(planes.snps) if given is None else given

    def search(cases: Bools, seed: int, run: Run) -> Outcome:
        knowledge = ranker.rank(cases.astype(float), run).score if ranker else fixed
        return evolution.search(planes, cases, knowledge, seed, run)

    def best_by_chance(rng: np.random.Generator, run: Run) -> float:
        shuffled = cases[shuffle(rng, len(cases), strata)]
        return float(search(shuffled, int(rng.integers(2**63)), run).accuracy[0])

    found = search(cases, seed, run)
    test = permutation_test(
        run, found.accuracy, best_by_chance, permutations=permutations, seed=seed
    )
    columns: dict[str, Any] = {
        f"snp{i + 1}": study.snps.names[found.trees[:, i]] for i in range(order)
    }
    columns |= {"accuracy": found.accuracy, "fitness": found.fitness, "p_adj": test.p_adj}
    details = {"observed": found.accuracy[0], "null": test.null, "progress": found.progress}
    return Result(columns, provenance, details | {"grids": best_grids(study, found.trees)})
