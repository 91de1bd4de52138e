"""SURF and TuRF as functions from arrays to an array."""

from typing import Any

from numpy.typing import ArrayLike

from epicore.arrays import Floats
from epicore.association.inputs.prepare import prepare
from epicore.association.rank.relief import Method, Ranker, Turf
from epicore.run.loop import Run


def surf(X: Any, y: ArrayLike, *, weighting: str = "means", threads: int | None = None) -> Floats:
    """The SURF score of each column of X."""
    return _scores(X, y, Method("surf", weighting), None, threads)


def turf(
    X: Any,
    y: ArrayLike,
    *,
    drop: float = 0.025,
    weighting: str = "means",
    threads: int | None = None,
) -> Floats:
    """Each column's last round of SURF with TuRF, plus a fraction for its place in that round."""
    return _scores(X, y, Method("surf", weighting), Turf(drop), threads)


def _scores(X: Any, y: ArrayLike, method: Method, turf: Turf | None, threads: int | None) -> Floats:
    run = Run.start(threads)
    study = prepare(X, y, run.threads, continuous=True)
    return Ranker(study, method, turf, run.threads).rank(study.y, run).score
