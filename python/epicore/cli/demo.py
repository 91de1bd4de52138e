"""`epicore demo`"""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any

import epicore
from epicore.result import Result

SAMPLES, SNPS, HERITABILITY = 2000, 5000, 0.2
ROWS_SHOWN, COLUMNS_SHOWN = 3, 7


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for another study")
    parser.set_defaults(quiet=True)


def run(args: Namespace) -> None:
    if not args.leads:
        return
    simulation = epicore.simulate.snps(SAMPLES, SNPS, heritability=HERITABILITY, seed=args.seed)
    planted = simulation.planted_names
    print(f"A simulated study of {SAMPLES:,} cases and controls at {SNPS:,} SNPs.")
    print(f"{planted[0]} and {planted[1]} act together, though neither has any effect alone.")

    pairs = _show(f"scan: all {SNPS * (SNPS - 1) // 2:,} pairs", epicore.scan, simulation.study)
    found = [pairs["snp1"][0], pairs["snp2"][0]] == planted
    print("The planted pair is first." if found else "The planted pair is not first.")


def _show(title: str, analysis: Callable[..., Result], data: Any, **options: Any) -> Result:
    started = time.perf_counter()
    result = analysis(data, **options)
    print(f"\n{title}, in {time.perf_counter() - started:.2f} s\n")
    shown = list(result.head(ROWS_SHOWN).columns.items())[:COLUMNS_SHOWN]
    print(Result(dict(shown), {}), end="\n\n")
    return result
