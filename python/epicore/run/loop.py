"""The one loop that runs a long job on threads and ranks."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from epicore.arrays import Ints
from epicore.errors import require_count
from epicore.run.mpi import default_threads
from epicore.run.progress import Progress

if TYPE_CHECKING:
    from mpi4py.MPI import Comm

Part = TypeVar("Part")

BATCH_SECONDS = 0.25  # how long Ctrl-C and the progress bar wait
FIRST_BATCH_SECONDS = 0.05  # shorter, because it rests on a guess
MOST_GROWTH = 4
MOST_THREADS = 1024


@dataclass(frozen=True)
class Run:
    """The threads and ranks that an analysis has. Every rank runs the same Python code."""

    threads: int
    comm: Comm | None = None
    progress: Progress = field(default_factory=Progress)

    @classmethod
    def start(cls, threads: int | None = None, comm: Comm | None = None) -> Run:
        threads = default_threads(comm) if threads is None else threads
        require_count("threads", threads, 1, MOST_THREADS)
        return cls(threads, comm)

    @property
    def rank(self) -> int:
        return 0 if self.comm is None else self.comm.rank

    @property
    def ranks(self) -> int:
        return 1 if self.comm is None else self.comm.size

    def alone(self) -> Run:
        """This rank without the others, for a unit that is a whole job in itself."""
        return replace(self, comm=None)

    def spread(
        self,
        label: str,
        units: int,
        work: Callable[[Ints], Part],
        merge: Callable[[Part], object],
        *,
        unit_seconds: float | None = None,
        finished: Callable[[], bool] = lambda: False,
    ) -> None:
        """Do units 0 to `units` - 1 in batches, until they are done or the job is `finished`.

        Unit u goes to rank u % ranks, whose `work` does its share of a batch (perhaps none).
        Every rank then merges every share. Batches vary with the clock, so the merged result
        must not depend on how the units were grouped.

        `unit_seconds` guesses one thread's time for a unit. Leave it out where a unit keeps all
        of a rank's threads busy by itself.
        """
        least = 1 if unit_seconds is None else self.threads
        size = FIRST_BATCH_SECONDS * self.threads / max(unit_seconds, 1e-9) if unit_seconds else 1
        done = 0
        with self.progress.stage(label, units):
            while done < units and not finished():
                share = self._agree(max(least, int(size)))
                end = min(units, done + share * self.ranks)
                self.progress.reach(done, self.ranks if share == 1 else 0)
                started = time.perf_counter()
                for part in self._gather(work, np.arange(done + self.rank, end, self.ranks)):
                    merge(part)
                size = share * min(MOST_GROWTH, BATCH_SECONDS / (time.perf_counter() - started))
                done = end

    def _agree(self, share: int) -> int:
        return share if self.comm is None else int(self.comm.bcast(share))

    def _gather(self, work: Callable[[Ints], Part], units: Ints) -> list[Part]:
        if self.comm is None:
            return [work(units)]
        # A failure travels like a result, or the other ranks would wait here for ever.
        outcome: Part | BaseException
        try:
            outcome = work(units)
        except (Exception, KeyboardInterrupt) as failure:
            outcome = failure
        parts = self.comm.allgather(outcome)
        for part in (outcome, *parts):
            if isinstance(part, BaseException):
                raise part
        return parts
