"""`epicore ibd`"""

from argparse import ArgumentParser, Namespace

from epicore.cli.analysis import add_run_options, run_analysis
from epicore.cli.family_options import add_family_options
from epicore.family.ibd.analysis import PAIRS, ibd


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="PED", help="a MERLIN, LINKAGE or PLINK .ped, or a .bed")
    parser.add_argument("--map", metavar="FILE", help="the markers' places (default: NAME.map)")
    parser.add_argument("--pairs", choices=PAIRS, help="of each family (default affected)")
    add_family_options(parser, grid="at the markers")
    add_run_options(parser)


def run(args: Namespace) -> None:
    run_analysis(ibd, args)
