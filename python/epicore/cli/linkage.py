"""`epicore linkage`"""

from argparse import ArgumentParser, Namespace

from epicore.cli.analysis import add_permutation_options, add_run_options, run_analysis
from epicore.cli.family_options import add_family_options
from epicore.data.sharing import MEASURES
from epicore.family.linkage.analysis import SEARCHES, linkage
from epicore.family.linkage.files import FORMATS
from epicore.family.linkage.filters import DEFAULT_FILTERS
from epicore.run.permutations import DEFAULT_PERMUTATIONS


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "data",
        metavar="DATA",
        help="a .ped or .bed, a sharing matrix, IBD probabilities or segments",
    )
    add("--order", metavar="K", help="loci in a set, or a range such as 2-3 (default 2)")
    add("--search", type=str.lower, choices=SEARCHES, help="(default: exact where that is quick)")
    add("--top", type=int, metavar="N", help="regions to list (default 20)")
    _add_reading_options(parser)
    _add_score_options(parser)
    _add_ga_options(parser)
    add_permutation_options(parser, default=DEFAULT_PERMUTATIONS)
    add_run_options(parser)


def _add_reading_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading").add_argument
    add("--format", type=str.lower, choices=FORMATS, help="(default: told from the file)")
    add(
        "--sharing",
        type=str.lower,
        choices=MEASURES,
        help="1 − P(IBD=0), P(IBD=2), or the mean share of the two alleles (default any)",
    )
    add("--map", metavar="FILE", help="the markers' chromosomes and cM")
    add("--environment", metavar="NAMES", help="a matrix's columns that are factors, not markers")
    add("--ped", metavar="FILE", help="the pedigree that says who in an IBD file is affected")
    add("--pairs", metavar="FILE", help="the affected pairs, for a file of segments")
    add_family_options(parser, grid="1; 0 for the markers")


def _add_score_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("scores and regions").add_argument
    add(
        "--filters",
        metavar="QUEUE",
        help=f"mean, median and gaussian with odd sizes, or none (default {DEFAULT_FILTERS})",
    )
    add("--max-distance", type=float, metavar="CM", help="correct nearer loci (default 75)")
    add("--top-share", type=float, metavar="P", help="of all sets, to form regions (default 0.01)")
    add(
        "--separation",
        type=float,
        metavar="CM",
        help="between distinct peaks, except in the exact scan of pairs (default 20)",
    )


def _add_ga_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("genetic algorithm").add_argument
    add("--population", type=int, metavar="N", help="individuals (default 140)")
    add("--generations", type=int, metavar="N", help="of each run (default 1000)")
    add("--crossover", type=float, metavar="P", help="chance for each couple (default 0.7)")
    add("--mutation", type=float, metavar="P", help="chance for each child (default 0.4)")
    add(
        "--patience",
        type=int,
        metavar="N",
        help="generations without gain before immigrants come; 0 for never (default 50)",
    )
    add("--runs", type=int, metavar="N", help="independent runs (default 4)")
    add("--no-climb", dest="climb", action="store_false", default=None, help="skip the final climb")


def run(args: Namespace) -> None:
    run_analysis(linkage, args)
