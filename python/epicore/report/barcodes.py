"""What `barcodes` found."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from epicore.report.chance import permutations
from epicore.report.drawing import GREY, RED, Plot, legend_above
from epicore.report.words import LEVEL, listed, most_significant, named, verdict
from epicore.result import Result

TITLE = "SNP barcodes"


def finding(result: Result) -> str:
    row = most_significant(result["p_adj"], result["score"])
    snps, genotypes = (str(result[name][row]).split(",") for name in ("snps", "genotypes"))
    barcode = f"{result['snps'][row]} = {result['genotypes'][row]}"
    if len(snps) == len(genotypes):  # a name may itself have a comma
        barcode = listed(map(" = ".join, zip(map(named, snps), genotypes, strict=True)))
    cases, controls = (
        result[group][row] / max(1, result[f"n_{group}"][row]) for group in ("cases", "controls")
    )
    return (
        f"The barcode {barcode} matches {controls:.1%} of the controls and {cases:.1%} of the"
        f" cases. {verdict(result, row)}"
    )


def plots(result: Result) -> list[Plot]:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        orders, firsts = np.unique(result["order"], return_index=True)
        significant = result["p_adj"][firsts] <= LEVEL
        rest = "Not tested" if np.isnan(result["p_adj"]).all() else "Not significant"
        for rows, colour, name in (
            (firsts[~significant], GREY, rest),
            (firsts[significant], RED, f"p_adj ≤ {LEVEL}"),
        ):
            if len(rows):
                at = result["order"][rows]
                axes.vlines(at, result["ci_low"][rows], result["ci_high"][rows], colour)
                axes.plot(at, result["odds_ratio"][rows], "o", color=colour, label=name)
        axes.axhline(1, color=GREY, linewidth=0.8, linestyle=":")
        axes.set(yscale="log", ylabel="Odds ratio", xlabel="Order", xticks=orders)
        axes.set_xlim(orders[0] - 0.5, orders[-1] + 0.5)
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(NullFormatter())
        legend_above(axes)

    caption = (
        "The odds ratio of each order's best barcode, with its 95% interval. The interval does not"
        " allow for the search, so even a chance finding lies far from 1; go by p_adj."
    )
    exact = result.provenance["parameters"]["search"] == "exact"
    note = "A shuffle that is proven to fall short may be drawn below its true best." * exact
    return [Plot("odds_ratios", caption, 3.4, draw), *permutations(result, "Score", note)]
