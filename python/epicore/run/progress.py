"""A progress bar with the time left. It shows whenever the `epicore` logger shows notes."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from epicore.provenance import log

QUIET_SECONDS = 1.0
TERMINAL_INTERVAL = 0.2
LOG_INTERVAL = 60.0
BAR_WIDTH = 24
UNITS_OF_TIME = (("years", 31_557_600), ("days", 86_400), ("h", 3_600), ("min", 60))


def duration(seconds: float) -> str:
    for unit, length in UNITS_OF_TIME:
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"


@dataclass
class _Stage:
    label: str
    total: float
    done: float = 0
    step: float = 1


class Progress:
    """One bar for nested stages: an inner stage fills the current step of the one around it."""

    def __init__(self) -> None:
        self._stages: list[_Stage] = []
        self._started = self._due = self._skipped = 0.0
        self._drawn = False

    @contextmanager
    def stage(self, label: str, total: float) -> Iterator[None]:
        if not self._stages:
            self._started = time.monotonic()
            self._due, self._skipped = self._started + QUIET_SECONDS, 0
        self._stages.append(_Stage(label, total))
        try:
            yield
        finally:
            self._stages.pop()
            if self._drawn and not self._stages:
                self._draw("")

    def skip_to(self, done: float) -> None:
        """Note that `done` of the innermost stage was finished by an earlier run."""
        self._stages[-1].done = done
        self._skipped = self._share()

    def reach(self, done: float, step: float = 1) -> None:
        """Note that `done` of the innermost stage is finished and `step` more is under way."""
        self._stages[-1].done, self._stages[-1].step = done, step
        now = time.monotonic()
        if now < self._due or not log.isEnabledFor(logging.INFO):
            return
        share = self._share()
        if share <= self._skipped:
            return
        left = (now - self._started) * (1 - share) / (share - self._skipped)
        label, status = self._stages[0].label, f"{share:.0%}, {duration(left)} left"
        if sys.stderr.isatty():
            self._draw(f"{label} [{'#' * round(share * BAR_WIDTH):<{BAR_WIDTH}}] {status}")
            self._due = now + TERMINAL_INTERVAL
        else:
            log.info("%s: %s", label, status)
            self._due = now + LOG_INTERVAL

    def _share(self) -> float:
        share = 0.0
        for stage in reversed(self._stages):
            share = (stage.done + share * stage.step) / max(stage.total, 1)
        return share

    def _draw(self, line: str) -> None:
        print(f"\r\033[K{line}", end="", file=sys.stderr, flush=True)
        self._drawn = bool(line)
        (log.addFilter if line else log.removeFilter)(self._make_way)

    def _make_way(self, _: logging.LogRecord) -> bool:
        """Wipe the bar before a note, which would otherwise start at the bar's end."""
        self._draw("")
        return True
