"""`epicore simulate sibpairs`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from epicore.cli.analysis import keywords, numbers
from epicore.data.sharing import MEASURES, Sharing
from epicore.io.atomic import require_writable
from epicore.io.family.writers import write_families, write_sharing
from epicore.io.paths import suffix_of
from epicore.provenance import log
from epicore.simulate.disease import LINKS
from epicore.simulate.relative_pairs import sibpairs


def places(text: str) -> list[str]:
    return [] if text.lower() == "none" else text.split(",")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FILE",
        help="NAME.ped gets marker genotypes, a .dat and a .map; any other name, the true sharing",
    )
    parser.add_argument("--seed", type=int, metavar="N", help="default 0")

    add = parser.add_argument_group("the study").add_argument
    add("--families", type=int, metavar="N", help="each with one affected pair (default 800)")
    add("--half-sibs", type=float, metavar="SHARE", help="of the pairs (default 0)")
    add("--cousins", type=float, metavar="SHARE", help="of the pairs (default 0)")
    add("--lengths", type=numbers, metavar="CM,…", help="one for each chromosome (default 500)")
    add("--spacing", type=float, metavar="CM", help="default 1 for sharing, 2 for markers")
    add("--sharing", choices=MEASURES, help="alleles IBD that a matrix shows (default any)")
    add("--alleles", type=int, metavar="N", help="of each marker (default 7)")
    add("--untyped-parents", action="store_true", help="only the pair has genotypes")

    add = parser.add_argument_group(
        "the disease; P, W and RR take one value, or one for each locus"
    ).add_argument
    add("--loci", type=places, metavar="[CHR:]CM,…", help="or none (default 166,333)")
    add("--frequency", type=numbers, metavar="P", help="of the disease allele (default 0.2)")
    add("--weight", type=numbers, metavar="W", help="of one copy beside two (default 0.77)")
    add("--risk", type=numbers, metavar="RR", help="of two copies (default 1.87)")
    add("--interaction", type=float, metavar="X", help="further risk of all loci (default 2.58)")
    add("--prevalence", type=float, metavar="K", help="default 0.05")
    add("--link", choices=LINKS, help="risks multiply odds (logit, the default) or chances (log)")


def run(args: Namespace) -> None:
    require_writable(args.output)
    study = sibpairs(genotypes=suffix_of(args.output) == ".ped", **keywords(args))
    if isinstance(study, Sharing):
        written = write_sharing(study, args.output)
    else:
        written = write_families(study, args.output)
    log.info("wrote %s", ", ".join(map(str, written)))
