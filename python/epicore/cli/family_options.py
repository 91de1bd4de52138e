"""The options that say how to get IBD sharing from a pedigree's genotypes."""

from argparse import ArgumentParser


def add_family_options(parser: ArgumentParser, grid: str) -> None:
    """Those that `ibd` and `linkage` share. `grid` describes that option's default."""
    add = parser.add_argument_group("pedigrees").add_argument
    add("--dat", metavar="FILE", help="the pedigree's columns (default: the .dat beside it)")
    add("--trait", metavar="NAME", help="the affection status, if the pedigree has several")
    add("--freq", metavar="FILE", help="allele frequencies (default: NAME.freq, or else counted)")
    add("--grid", type=float, metavar="CM", help=f"between positions (default: {grid})")
    add(
        "--no-thin",
        dest="thin",
        action="store_const",
        const=False,
        help="keep markers that are in LD, which inflate sharing where parents are untyped",
    )
