"""The options that say how to read a study of unrelated samples."""

from argparse import ArgumentParser


def add_study_options(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a PLINK .bed or its prefix, or a table")
    group = parser.add_argument_group("reading")
    group.add_argument("--trait", metavar="NAME", help="the outcome's column")
