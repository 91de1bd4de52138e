"""Holds Ctrl-C and SIGTERM back until a batch ends, when progress can be saved whole."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_held: list[int] = []


class Terminated(KeyboardInterrupt):
    """SIGTERM, which a scheduler sends before it kills a job."""


@contextmanager
def holding_signals() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(number, lambda caught, _: _held.append(caught)) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler or signal.SIG_DFL)
    raise_held_signal()


def raise_held_signal() -> None:
    if _held:
        terminated = signal.SIGTERM in _held
        _held.clear()
        raise Terminated if terminated else KeyboardInterrupt
