"""`epicore rank`"""

from argparse import ArgumentParser, Namespace

from epicore.association.rank.analysis import rank
from epicore.association.rank.relief import METHODS, WEIGHTINGS, method_named
from epicore.cli.analysis import add_permutation_options, add_run_options, run_analysis
from epicore.cli.study_options import add_study_options
from epicore.io.atomic import require_apart
from epicore.io.study.formats import files_to_write


def share_or_count(text: str) -> float:
    return int(text) if text.isdecimal() else float(text)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--method",
        type=method_named,
        choices=METHODS,
        help="how to choose neighbours (default surf)",
    )
    add("--turf", action="store_true", help="score again and again, dropping the worst features")
    add(
        "--turf-drop",
        type=share_or_count,
        metavar="X",
        help="share or number to drop a round (default 0.025)",
    )
    add(
        "--turf-keep",
        type=int,
        metavar="N",
        help="features in the last round (default: as many as a round drops)",
    )
    add("--weighting", choices=WEIGHTINGS, help="counts gives the SURF paper's sum (default means)")
    add("--neighbors", type=int, metavar="K", help="of each class, for relieff (default 10)")
    add("--top", type=int, metavar="N", help="rows to list (default all)")
    add(
        "--write",
        metavar="FILE",
        help="save the study with only the top features, as a .bed or a table",
    )
    add = parser.add_argument_group("features that are not genotypes").add_argument
    add("--continuous", metavar="NAMES", help="compare these by how far apart their values are")
    add("--discrete", metavar="NAMES", help="compare these only as the same or different")
    add(
        "--discrete-limit",
        type=int,
        metavar="N",
        help="others are continuous if they have more values (default 10)",
    )
    add_study_options(parser)
    add_permutation_options(parser, default=0)
    add_run_options(parser)


def run(args: Namespace) -> None:
    if args.write and args.output:
        require_apart(args.output, files_to_write(args.write))
    run_analysis(rank, args)
