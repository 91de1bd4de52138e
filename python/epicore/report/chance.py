"""The permutations' distribution, beside what was observed."""

import numpy as np
from matplotlib.figure import Figure

from epicore.report.drawing import (
    LIGHT_BLUE,
    RED,
    Plot,
    floats,
    panels,
    rows_for,
    whole_ticks,
)
from epicore.result import Result

BINS = 35


def permutations(result: Result, measure: str, note: str = "", scale: float = 1) -> list[Plot]:
    """A histogram for each order, or just one; none if no permutations ran."""
    details = result.details
    if "orders" in details:
        titles = [f"Order {order}: " for order in details["orders"]]
        searches = list(zip(titles, details["null"], details["observed"], strict=True))
    else:
        searches = [("", details.get("null", []), details.get("observed"))]
    searches = [search for search in searches if np.isfinite(floats(search[1])).any()]
    if not searches:
        return []

    def draw(figure: Figure) -> None:
        for axes, (title, null, observed) in zip(
            panels(figure, len(searches)), searches, strict=True
        ):
            values, observed = scale * floats(null), scale * floats(observed)
            values = values[np.isfinite(values)]
            ends = np.append(values, observed)
            ends = ends[np.isfinite(ends)]
            axes.hist(values, BINS, range=(ends.min(), ends.max()), color=LIGHT_BLUE)
            if len(ends) > len(values):
                axes.axvline(ends[-1], color=RED, linewidth=2)
            axes.set(title=f"{title}{len(null):,} permutations", xlabel=measure)
            axes.locator_params("x", nbins=5 if len(searches) > 1 else 10)
            whole_ticks(axes.yaxis)

    caption = (
        "The best value that the whole search found in each shuffle of the data (blue), and in the"
        " real data (red). Shuffling stops early once ten have matched the real value."
    )
    return [Plot("permutations", f"{caption} {note}", 0.6 + 2 * rows_for(len(searches)), draw)]
