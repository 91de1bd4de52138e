"""Phrases that the findings share."""

from collections.abc import Iterable

import numpy as np

from epicore.arrays import Floats
from epicore.result import Result

LEVEL = 0.05


def listed(names: Iterable[object]) -> str:
    *others, last = map(str, names)
    return f"{', '.join(others)} and {last}" if others else last


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def named(feature: object) -> str:
    """An array's features are known by their column numbers."""
    return f"column {feature}" if str(feature).isdecimal() else str(feature)


def numbered(result: Result, stem: str) -> list[str]:
    """The columns such as snp1 and snp2."""
    return [name for name in result if name.startswith(stem) and name[len(stem) :].isdecimal()]


def snps_in(result: Result, row: int) -> list[str]:
    return [named(result[name][row]) for name in numbered(result, "snp")]


def most_significant(p_adj: Floats, merit: Floats) -> int:
    """The row with the least `p_adj`, and among equals the most merit."""
    return int(np.lexsort((-merit, p_adj))[0])


def verdict(result: Result, row: int) -> str:
    """Whether a row, and how many in all, stand out once the search is allowed for."""
    p_adj = result.columns.get("p_adj", np.full(len(result), np.nan))
    if np.isnan(p := p_adj[row]):
        return "No permutations were run, so this may be chance."
    if p > LEVEL and _beat_every_shuffle(result, row):
        return f"No shuffle did as well, but more permutations are needed ({p_adj_text(p)})."
    significant, others = p <= LEVEL, np.count_nonzero(np.delete(p_adj, row) <= LEVEL)
    rows = "1 other row is" if others == 1 else f"{others:,} other rows are"
    more = f" {rows}{' too' if significant else ''}." if others else ""
    word = "significant" if significant else "not significant"
    return f"This is {word} after allowing for the search ({p_adj_text(p)}).{more}"


def _beat_every_shuffle(result: Result, row: int) -> bool:
    details = result.details
    null, observed = details.get("null", []), details.get("observed", [])
    if "orders" in details:
        search = list(details["orders"]).index(result["order"][row])
        null, observed = null[search], observed[search]
    return len(null) > 0 and bool(np.all(np.array(null, float) < np.array(observed, float)))


def p_adj_text(p: float) -> str:
    return f"p_adj = {p:.3g}" if p else "p_adj < 1e-300"
