"""The synchronous farmer and workers of an evolutionary search."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from epicore import native
from epicore.arrays import Floats
from epicore.run.loop import Run

Individuals = NDArray[np.int32]  # one in each row
Outcome = TypeVar("Outcome")


def from_first_rank(run: Run, make: Callable[[], Outcome]) -> Outcome:
    """What `make` returns or raises on the first rank, on every rank."""
    if run.comm is None or run.ranks == 1:
        return make()
    from mpi4py.util import pkl5  # sends arrays without a copy, and those of over 2 GB

    made = _attempt(make) if run.rank == 0 else None
    sent = pkl5.Intracomm(run.comm).bcast(made)
    return _unless_failed(made if run.rank == 0 else sent)  # type: ignore[no-any-return]


class Farm:
    """Evaluates individuals of `width` genes, each only once.

    `fitness` does a batch on one rank's threads. Inside `lead`, all ranks share each batch.
    """

    def __init__(
        self, run: Run, width: int, fitness: Callable[[Individuals], NDArray[Any]]
    ) -> None:
        self._run, self._fitness = run, fitness
        self._known = native.core.evolve.Register(width)
        self._values = np.empty(1024)
        self._leading = False

    def evaluate(self, individuals: Individuals) -> Floats:
        numbers, new = self._known.enter(individuals)
        if len(new):
            count = len(self._known)
            if count > len(self._values):
                self._values = np.resize(self._values, 2 * count)
            compute = self._scatter if self._leading else self._fitness
            self._values[count - len(new) : count] = compute(new)
        return self._values[numbers]

    def lead(self, job: Callable[[], Outcome]) -> Outcome:
        """Do `job` on the first rank while the others work for it. All ranks get its outcome."""
        comm = self._run.comm
        if comm is None or comm.size == 1:
            return job()

        def farmer() -> Outcome:
            self._leading = True
            try:
                return job()
            finally:
                self._leading = False
                comm.scatter([None] * comm.size)

        while comm.rank != 0 and (share := comm.scatter(None)) is not None:
            comm.gather(self._work(share))
        return from_first_rank(self._run, farmer)

    def evaluations(self) -> int:
        """How many there have been on all ranks. Every rank must ask."""
        comm = self._run.comm
        return len(self._known) if comm is None else int(comm.allreduce(len(self._known)))

    def _scatter(self, individuals: Individuals) -> Floats:
        comm = self._run.comm
        assert comm is not None
        shares = [individuals[rank :: comm.size].tobytes() for rank in range(comm.size)]
        width = individuals.shape[1]
        parts = comm.gather(self._work(comm.scatter([(share, width) for share in shares])))
        values = np.empty(len(individuals))
        for rank, part in enumerate(parts or []):
            values[rank :: comm.size] = np.frombuffer(_unless_failed(part))
        return values

    def _work(self, share: tuple[bytes, int]) -> bytes | BaseException:
        # Bytes are pickled several times faster than small arrays.
        individuals = np.frombuffer(share[0], np.int32).reshape(-1, share[1])
        return _attempt(lambda: self._fitness(individuals).astype(np.float64).tobytes())


def _attempt(work: Callable[[], Outcome]) -> Outcome | BaseException:
    """A failure travels like a result, or the other ranks would wait for ever."""
    try:
        return work()
    except (Exception, KeyboardInterrupt) as failure:
        return failure


def _unless_failed(outcome: Any) -> Any:
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome
