"""`epicore scan`"""

from argparse import ArgumentParser, Namespace

from epicore.association.scan import STATS, scan
from epicore.cli.analysis import add_permutation_options, add_run_options, run_analysis
from epicore.cli.study_options import add_study_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--order", type=int, metavar="K", help="SNPs in a combination (default 2)")
    parser.add_argument("--stat", type=str.lower, choices=STATS, help="the test (default boost)")
    parser.add_argument("--top", type=int, metavar="N", help="rows to list (default 100)")
    add_study_options(parser)
    add_permutation_options(parser, default=0)
    add_run_options(parser)


def run(args: Namespace) -> None:
    run_analysis(scan, args)
