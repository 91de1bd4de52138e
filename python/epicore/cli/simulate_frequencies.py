"""`epicore simulate frequencies`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from epicore.cli.analysis import keywords
from epicore.provenance import log


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("counts", metavar="COUNTS", help="a table with the columns snp, genotype, cases, controls")
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="a .bed, .tsv or .csv")
    add("--size", type=int, metavar="N", help="samples in each group (default 5000)")
    add("--seed", type=int, metavar="N", help="for every random choice (default 0)")


def run(args: Namespace) -> None:
    from epicore.simulate.published import frequencies

    samples, snps = frequencies(output=args.output, **keywords(args)).genotypes.shape
    log.info("wrote %s samples × %s SNPs to %s", f"{samples:,}", f"{snps:,}", args.output)
    log.info("each SNP was drawn by itself, so these data hold no interaction")
