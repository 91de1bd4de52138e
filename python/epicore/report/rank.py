"""What `rank` found."""

import numpy as np
from matplotlib.figure import Figure

from epicore.report.chance import permutations
from epicore.report.drawing import BLUE, FAINT, LIGHT_BLUE, RED, GenomeAxis, Plot, floats, label
from epicore.report.words import counted, listed, named, verdict
from epicore.result import Result

TITLE = "Relief ranking"
NAMED_IN_FINDING, NAMED_IN_PLOT = 2, 15


def finding(result: Result) -> str:
    first, *others = map(named, result["snp"][:NAMED_IN_FINDING])
    then = f", ahead of {listed(others)}" if others else ""
    features = counted(result.details["features"], "feature")
    return f"Of {features}, {first} ranks first{then}. {verdict(result, 0)}"


def plots(result: Result) -> list[Plot]:
    details, turf = result.details, "last_score" in result.columns
    places, scores = floats(details["places"]), floats(details["scores"])
    names = result["snp"][:NAMED_IN_PLOT]
    best, measure = slice(len(names)), "Score in its last round" if turf else "Score"

    def draw(figure: Figure) -> None:
        along, leaders = figure.subplots(1, 2, width_ratios=[4, 1])
        genome = GenomeAxis.of(details["genome"])
        shades = np.where(genome.numbers(places) % 2, LIGHT_BLUE, BLUE)
        along.scatter(places, scores, 12, shades, linewidths=0, rasterized=True)
        along.scatter(places[best], scores[best], 22, RED, linewidths=0, clip_on=False)
        along.set_ylabel(measure)
        genome.mark(along, room=75)
        leaders.scatter(scores[best], range(len(names)), 22, RED, linewidths=0, zorder=2)
        leaders.set_yticks(range(len(names)), map(label, names))
        leaders.set(ylim=(len(names) - 0.5, -0.5), xlabel="Score", xmargin=0.15)
        leaders.grid(axis="y", color=FAINT)
        leaders.locator_params("x", nbins=3)

    caption = "Each feature's score, with the first rows of the table in red and named beside it."
    if turf:
        caption += " TuRF ranks by the rounds survived; this is the score in the last of them."
    if len(places) < details["features"]:
        caption += " Where points would cover each other, only some are drawn."
    return [Plot("scores", caption, 3.8, draw), *permutations(result, "Highest score")]
