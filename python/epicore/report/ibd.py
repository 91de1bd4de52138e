"""What `ibd` found."""

from matplotlib.figure import Figure

from epicore.arrays import Floats
from epicore.data.genome import lay_out
from epicore.data.sharing import RELATIONSHIPS
from epicore.report.drawing import BLUE, GREY, RED, GenomeAxis, Plot, legend_above
from epicore.report.words import counted
from epicore.result import Result

TITLE = "Identity by descent"
LANDMARKS = {
    "unrelated": (1, 0, 0),
    "parent and child": (0, 1, 0),
    "twins": (0, 0, 1),
    **{f"{name}s": RELATIONSHIPS[name] for name in ("sib", "half-sib", "cousin")},
}


def finding(result: Result) -> str:
    p1, p2 = _by_pair(result, "p1"), _by_pair(result, "p2")
    return (
        f"Over {counted(len(p1), 'pair')} at {counted(p1.shape[1], 'position')}, on average"
        f" {p1.mean() / 2 + p2.mean():.1%} of the alleles are shared by descent."
        " These are estimates; epicore linkage tests them."
    )


def plots(result: Result) -> list[Plot]:
    p0, p1, p2 = (_by_pair(result, name) for name in ("p0", "p1", "p2"))

    def along_genome(figure: Figure) -> None:
        axes, points = figure.subplots(), p0.shape[1]
        places, outline = lay_out(result["chr"][:points], result["pos"][:points], "cM")
        genome = GenomeAxis.of(outline)
        for copies, (p, colour) in enumerate([(p0, GREY), (p1, BLUE), (p2, RED)]):
            genome.trace(axes, places, p.mean(axis=0), color=colour, label=f"IBD = {copies}")
        axes.set(ylabel="Mean probability", ylim=(0, None))
        genome.mark(axes, room=100)
        legend_above(axes)

    def by_pair(figure: Figure) -> None:
        axes = figure.subplots()
        axes.scatter(p0.mean(axis=1), p1.mean(axis=1), 12, BLUE, alpha=0.4, lw=0, rasterized=True)
        for name, (none, one, _) in LANDMARKS.items():
            axes.plot(none, one, "+", color=RED, markersize=10, markeredgewidth=2)
            box = {"fc": "white", "ec": "none", "alpha": 0.8, "pad": 1}
            axes.annotate(name, (none, one), (7, 5), textcoords="offset points", bbox=box)
        axes.set(xlabel="Mean P(IBD = 0)", ylabel="Mean P(IBD = 1)", xlim=(-0.03, 1.12))

    pairs = (
        "Each pair's mean over the positions, with what each relationship expects. The estimates"
        " take the pedigree as true, and pairs scatter widely when the map is short."
    )
    return [
        Plot("sharing", "The pairs' mean sharing along the genome.", 3.2, along_genome),
        Plot("pairs", pairs, 4.2, by_pair),
    ]


def _by_pair(result: Result, column: str) -> Floats:
    """Pairs × positions. `head` may have cut the last pair short."""
    positions = min(len(result), result.details["positions"])
    return result[column][: len(result) // positions * positions].reshape(-1, positions)
