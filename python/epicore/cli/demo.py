"""`epicore demo`"""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import epicore
from epicore.reporting import check_report
from epicore.result import Result

SAMPLES, SNPS, HERITABILITY = 2000, 5000, 0.2
ROWS_SHOWN, COLUMNS_SHOWN = 3, 7

SIB_PAIRS, LOCI, NEAR_CM = 3000, (166, 333), 20
LINKAGE_COLUMNS = ("rank", "pos1", "pos2", "score", "interaction", "p_adj", "found_by")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for another study")
    parser.add_argument("--report", type=Path, metavar="FILE.html", help="write a page with plots")
    parser.set_defaults(quiet=True)


def run(args: Namespace) -> None:
    if not args.leads:
        return
    if args.report:
        check_report(args.report)
    simulation = epicore.simulate.snps(SAMPLES, SNPS, heritability=HERITABILITY, seed=args.seed)
    planted = simulation.planted_names
    print(f"A simulated study of {SAMPLES:,} cases and controls at {SNPS:,} SNPs.")
    print(f"{planted[0]} and {planted[1]} act together, though neither has any effect alone.")

    pairs = _show(f"scan: all {SNPS * (SNPS - 1) // 2:,} pairs", epicore.scan, simulation.study)
    found = [pairs["snp1"][0], pairs["snp2"][0]] == planted
    print("The planted pair is first." if found else "The planted pair is not first.")
    regions = _families(args.seed)
    if args.report:
        from epicore.report.page import write_report

        for result in (pairs, regions):
            result.provenance["command"] = args.command
        write_report(args.report, pairs, regions)
        print(f"\nOpen {args.report} in a browser for the plots.")


def _families(seed: int) -> Result:
    study = epicore.simulate.sibpairs(
        SIB_PAIRS,
        loci=LOCI,
        frequency=0.01,
        weight=1,
        risk=1,
        interaction=300,
        prevalence=0.001,
        seed=seed,
    )
    print(f"\nA simulated study of {SIB_PAIRS:,} affected sib pairs on one chromosome.")
    print(f"Rare alleles at {LOCI[0]} and {LOCI[1]} cM cause the disease only together.")

    title = "linkage: all pairs of positions, with permutations"
    found = _show(title, epicore.linkage, study, LINKAGE_COLUMNS, top=ROWS_SHOWN - 1, seed=seed)
    near = (abs(found["pos1"] - LOCI[0]) <= NEAR_CM) & (abs(found["pos2"] - LOCI[1]) <= NEAR_CM)
    verdict = "shows" if (found["p_adj"][near] < 0.05).any() else "does not show"
    print(f"The table {verdict} a significant interaction within {NEAR_CM} cM of the planted loci.")
    return found


def _show(
    title: str,
    analysis: Callable[..., Result],
    data: Any,
    columns: Sequence[str] = (),
    **options: Any,
) -> Result:
    started = time.perf_counter()
    result = analysis(data, **options)
    print(f"\n{title}, in {time.perf_counter() - started:.2f} s\n")
    shown = {name: result[name][:ROWS_SHOWN] for name in columns or list(result)[:COLUMNS_SHOWN]}
    print(Result(shown, {}), end="\n\n")
    return result
