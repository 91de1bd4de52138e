"""The error for anything that the user can mend."""

from collections.abc import Collection, Iterable
from numbers import Integral, Real

MOST_SEED = 2**63 - 1


class InputError(ValueError):
    """Bad data or options. The message is one line: the place, the fault and the remedy."""


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{name} is {value!r}; choose from {', '.join(choices)}")


def require_count(name: str, value: object, least: int, most: int | None = None) -> None:
    if not isinstance(value, Integral) or int(value) < least or (most and int(value) > most):
        allowed = f"from {least:,} to {most:,}" if most else f"of at least {least:,}"
        raise InputError(f"{name} is {value!r}; give a whole number {allowed}")


def require_number(name: str, value: object, least: float, most: float) -> None:
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(f"{name} is {value!r}; give a number from {least:,} to {most:,}")


def require_seed(seed: object) -> None:
    require_count("seed", seed, 0, MOST_SEED)


def require_keywords(given: Iterable[str], declared: type) -> None:
    """What Python would say of a misspelt keyword, had `**given` not taken it."""
    if unknown := set(given) - set(declared.__annotations__):
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
