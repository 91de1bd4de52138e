"""The options that say how to get IBD sharing from a pedigree's genotypes."""

from argparse import ArgumentParser


def add_family_options(parser: ArgumentParser, grid: str) -> None:
    """All but --map, which serves other inputs too. `grid` describes that option's default."""
    add = parser.add_argument_group("pedigree files").add_argument
    add("--dat", metavar="FILE", help="what the columns are (default: NAME.dat, if it exists)")
    add("--freq", metavar="FILE", help="allele frequencies (default: NAME.freq, or else counted)")
    add("--trait", metavar="NAME", help="which affection status of the .dat (default: the first)")
    add("--grid", type=float, metavar="CM", help=f"the step between positions (default: {grid})")
    add(
        "--no-thin",
        dest="thin",
        action="store_const",
        const=False,
        help="keep markers that are in LD, which inflate sharing where parents are untyped",
    )
