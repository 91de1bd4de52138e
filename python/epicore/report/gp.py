"""What `gp` found."""

from matplotlib.figure import Figure

from epicore.report.chance import permutations
from epicore.report.drawing import BLUE, Plot, floats, whole_ticks
from epicore.report.grids import best_pairs
from epicore.report.words import listed, snps_in, verdict
from epicore.result import Result

TITLE = "Genetic programming"


def finding(result: Result) -> str:
    return (
        f"The best model that evolved uses {listed(snps_in(result, 0))}, with a balanced accuracy"
        f" of {result['accuracy'][0]:.1%} on the data that it was fitted to. {verdict(result, 0)}"
    )


def plots(result: Result) -> list[Plot]:
    def draw(figure: Figure) -> None:
        axes, best = figure.subplots(), floats(result.details["progress"])
        axes.plot(best, color=BLUE, marker="o" if len(best) <= 50 else "")
        axes.set(xlabel="Generation", ylabel="Balanced accuracy")
        axes.ticklabel_format(useOffset=False)
        whole_ticks(axes.xaxis)

    progress = Plot("progress", "The most accurate model of each generation.", 2.8, draw)
    return [*best_pairs(result), progress, *permutations(result, "Balanced accuracy")]
