"""`epicore simulate KIND`"""

from argparse import ArgumentParser, Namespace
from importlib import import_module

# Each is a module `simulate_<kind>` of this package, with `add_arguments(parser)` and `run(args)`.
KINDS: dict[str, str] = {
    "snps": "unrelated samples with a planted interaction",
    "frequencies": "cases and controls from published genotype counts",
    "sibpairs": "affected relative pairs, as IBD sharing or as pedigree files",
}


def add_arguments(parser: ArgumentParser) -> None:
    kinds = parser.add_subparsers(metavar="KIND", required=True)
    for name, summary in KINDS.items():
        kind = kinds.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        module = import_module(f"epicore.cli.simulate_{name}")
        module.add_arguments(kind)
        kind.add_argument("-q", "--quiet", action="store_true", help="print no notes")
        kind.set_defaults(simulate=module.run)


def run(args: Namespace) -> None:
    simulate = vars(args).pop("simulate")
    del args.comm  # one rank does the work, and `keywords(args)` holds only the kind's options
    if args.leads:
        simulate(args)
