"""`epicore simulate snps`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from epicore.cli.analysis import keywords, numbers
from epicore.provenance import log


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The names of the planted SNPs go to standard output."
    add = parser.add_argument
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FILE",
        help="a .bed, .tsv, .csv or .tsv.gz",
    )
    add("--samples", type=int, metavar="N", help="(default 1600)")
    add("--snps", type=int, metavar="N", help="with the planted ones (default 1000)")
    add("--case-share", type=float, metavar="F", help="of the samples (default 0.5)")
    add("--trait-type", metavar="T", help="binary (default) or quantitative")
    add("--noise-maf", type=numbers, metavar="F,F", help="for the other SNPs (default 0.05,0.5)")
    add("--missing", type=float, metavar="F", help="the share of calls to lose (default 0)")
    add("--seed", type=int, metavar="N", help="for every random choice (default 0)")

    add = parser.add_argument_group("the model").add_argument
    add("--order", type=int, metavar="K", help="how many SNPs interact (default 2)")
    add("--heritability", type=float, metavar="F", help="0 for no association (default 0.1)")
    add("--maf", type=numbers, metavar="F", help="of the planted SNPs, or of each (default 0.4)")
    add("--prevalence", type=float, metavar="F", help="(default: drawn from 0.2 to 0.5)")
    add("--penetrance", type=numbers, metavar="F,F,…", help="3^K risks, in place of a random model")


def run(args: Namespace) -> None:
    from epicore.simulate.unrelated import snps

    made = snps(output=args.output, **keywords(args))
    samples, count = made.study.genotypes.shape
    log.info("wrote %s samples × %s SNPs to %s", f"{samples:,}", f"{count:,}", args.output)
    log.info("the planted SNPs have heritability %.4g", made.heritability)
    print(*made.planted_names)
