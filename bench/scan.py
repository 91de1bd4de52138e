"""Times `epicore scan` beside PLINK 1.9, as whole commands at equal threads.

    python bench/scan.py FOLDER [PART ...] [--plink PROGRAM]

FOLDER keeps the simulated studies. The parts are boost, regressions, scaling, memory and large.
"""

import argparse
import math
import os
from pathlib import Path

import epicore
from epicore import native
from harness import BIN, EPICORE, command_time, cores, execute, show, time_and_memory


def study(folder, samples, snps, missing=0.0, trait_type="binary"):
    path = folder / f"{trait_type}_{samples}_{snps}_{round(100 * missing)}.bed"
    if not path.exists():
        epicore.simulate.snps(samples, snps, missing=missing, trait_type=trait_type, output=path)
    return path


def plink_time(args, path, *flags):
    files = ["--bfile", path.with_suffix(""), "--out", args.folder / "plink"]
    return command_time(
        args.plink, *files, "--allow-no-sex", "--threads", cores(), *flags, repeats=1
    )


def rate(samples, snps, seconds):
    """10⁹ pairs × samples a second for each core."""
    return math.comb(snps, 2) * samples / seconds / cores() / 1e9


def boost(args):
    size = 4000, 20_000
    path = study(args.folder, *size)
    times = {
        "PLINK `--fast-epistasis boost`": plink_time(args, path, "--fast-epistasis", "boost"),
        "`boost`": command_time(EPICORE, "scan", path),
        "`boost`, 2% missing": command_time(EPICORE, "scan", study(args.folder, *size, 0.02)),
        "`mdr`": command_time(EPICORE, "scan", path, "--stat", "mdr"),
    }
    for name in native.supported[1:]:
        chosen = os.environ | {"EPICORE_SIMD": name}
        times[f"`boost`, {name}"] = command_time(EPICORE, "scan", path, env=chosen, repeats=2)
    plink = next(iter(times.values()))
    rows = [[job, t, f"{rate(*size, t):.0f}", f"{plink / t:.0f}×"] for job, t in times.items()]
    show(["4,000 × 20,000", "Seconds", "G", "Against PLINK"], rows)


def regressions(args):
    """PLINK would take most of an hour, so its time is scaled up from fewer SNPs."""
    samples, snps, rows = 4000, 20_000, []
    for stat, trait_type, few in [("logistic", "binary", 700), ("linear", "quantitative", 2000)]:
        small, large = (study(args.folder, samples, n, 0, trait_type) for n in (few, snps))
        plink = plink_time(args, small, "--epistasis")
        for path, count in [(small, few), (large, snps)]:
            theirs = plink * math.comb(count, 2) / math.comb(few, 2)
            ours = command_time(EPICORE, "scan", path, "--stat", stat, repeats=2)
            rows.append([stat, f"{count:,}", ours, f"{theirs:,.1f}", f"{theirs / ours:,.0f}×"])
    for stat in ("anova", "mdr"):
        ours = command_time(EPICORE, "scan", large, "--stat", stat, repeats=2)
        rows.append([f"{stat} of a quantity", f"{snps:,}", ours, "", ""])
    show(["4,000 samples", "SNPs", "epicore s", "PLINK s", "Speed-up"], rows)


def scaling(args):
    rows = []
    for analysis, size in [("scan", (4000, 60_000)), ("rank", (20_000, 8000))]:
        job = [EPICORE, analysis, study(args.folder, *size), "--top", 10, "--threads"]
        one = command_time(*job, 1, repeats=2)
        threads = command_time(*job, 2, repeats=2)
        ranks = command_time(BIN / "mpiexec", "-n", 2, *job, 1, repeats=2)
        shape = f"{size[0]:,} × {size[1]:,}"
        rows.append([analysis, shape, one, f"{one / threads:.2f}×", f"{one / ranks:.2f}×"])
    show(["Command", "Study", "One thread, s", "Two threads", "Two ranks"], rows)


def sizes(args, jobs):
    rows = []
    for analysis, samples, snps in jobs:
        path = study(args.folder, samples, snps)
        output = ["-o", args.folder / "out.tsv"]
        seconds, megabytes = time_and_memory(EPICORE, *analysis.split(), path, *output)
        packed = f"{samples * snps / 4e6:.0f}"
        rows.append([analysis, f"{samples:,} × {snps:,}", seconds, packed, f"{megabytes:.0f}"])
    show(["Command", "Study", "Seconds", "Packed MB", "Peak MB"], rows)


def memory(args):
    jobs = [("scan", 100_000, 10_000), ("rank", 50_000, 2000), ("rank", 2350, 230_000)]
    jobs += [("rank --method multisurf --turf", 2350, 230_000), ("scan --max-p 0.01", 4000, 20_000)]
    sizes(args, jobs)


def large(args):
    sizes(args, [("scan", 5000, 300_000)])


def main():
    parts = {part.__name__: part for part in (boost, regressions, scaling, memory, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--plink", default="plink1.9")
    args = parser.parse_args()
    args.folder.mkdir(exist_ok=True)
    print(execute(EPICORE, "info"))
    print(f"epicore --help: {command_time(EPICORE, '--help'):.3f} s\n")
    for name in args.parts:
        parts[name](args)


if __name__ == "__main__":
    main()
