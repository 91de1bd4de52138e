"""The error for anything that the user can mend."""

from collections.abc import Collection
from numbers import Integral, Real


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
