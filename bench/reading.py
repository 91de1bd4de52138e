"""Times reading and simulating studies, beside NumPy and PLINK 1.9.

python bench/reading.py FOLDER [--plink plink1.9]

The inputs are made in FOLDER on the first run, and take about 1 GB.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

import epicore
from epicore.association.inputs.prepare import prepare
from epicore.data.genotypes import Genotypes
from harness import EPICORE, best_time, command_time, execute, show, time_and_memory

SAMPLES, SNPS = 1600, 20_000


def make_inputs(folder, plink):
    folder.mkdir(parents=True, exist_ok=True)
    study = epicore.simulate.snps(SAMPLES, SNPS, missing=0.01, output=folder / "wide.bed").study
    epicore.simulate.snps(SAMPLES, SNPS, output=folder / "wide.tsv")
    epicore.simulate.snps(SAMPLES, 20, output=folder / "small.tsv")
    epicore.simulate.snps(500_000, 50, output=folder / "tall.tsv")
    epicore.simulate.snps(5000, 300_000, output=folder / "large.bed")
    header = "\t".join(study.snps.names)
    words = np.array(["GG", "AG", "AA", "NA"])
    rows = ("\t".join(words[calls].tolist()) for calls in study.X)
    (folder / "letters.tsv").write_text("\n".join([header, *rows]))
    values = np.random.default_rng(0).normal(size=(SAMPLES, 2000))
    header = "\t".join(study.snps.names[:2000])
    np.savetxt(folder / "continuous.tsv", values, "%.6f", "\t", header=header, comments="")
    for recode in (["--recode"], ["--recode", "vcf-iid"]) if plink else ():
        execute(plink, "--bfile", folder / "wide", *recode, "--out", folder / "wide")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--plink")
    args = parser.parse_args()
    folder = args.folder
    if not (folder / "continuous.tsv").exists():
        make_inputs(folder, args.plink)

    def loadtxt(path, dtype, first=0):
        with path.open() as stream:
            columns = range(first, len(stream.readline().split()))
        return "np.loadtxt", best_time(
            lambda: np.loadtxt(path, dtype, skiprows=1, usecols=columns), 2
        )

    def plink(*words):
        words = (args.plink, *words, "--threads", 1, "--make-bed", "--out", folder / "again")
        return "PLINK --make-bed", command_time(*words, repeats=2)

    peers = {
        "small.tsv": lambda path: loadtxt(path, np.int8, 1),
        "wide.tsv": lambda path: loadtxt(path, np.int8, 1),
        "tall.tsv": lambda path: loadtxt(path, np.int8, 1),
        "letters.tsv": lambda path: loadtxt(path, "S2"),
        "continuous.tsv": lambda path: loadtxt(path, float),
        "large.bed": lambda path: ("", ""),
    }
    if args.plink:
        peers["wide.ped"] = lambda path: plink("--file", path.with_suffix(""))
        peers["wide.vcf"] = lambda path: plink("--vcf", path)
    rows = []
    for name, peer in peers.items():
        path = folder / name
        study = epicore.read(path)
        seconds = best_time(lambda path=path: epicore.read(path), 3)
        _, megabytes = time_and_memory(
            sys.executable, "-c", f"import epicore; epicore.read({str(path)!r})"
        )
        shape = f"{study.samples:,} × {len(study.is_snp):,}"
        rows.append([name, shape, seconds, round(megabytes), *peer(path)])
    show(["File", "Size", "Seconds", "Peak MB", "Peer", "Seconds"], rows)

    study = epicore.simulate.snps().study
    X, y = np.ascontiguousarray(study.X), study.y
    calls = {"pack": lambda: Genotypes.pack(X), "prepare": lambda: prepare(X, y, 1)}
    show(["1,600 × 1,000 int8", "ms"], [[k, 1e3 * best_time(f, 300)] for k, f in calls.items()])

    sizes = ("--samples", 5000, "--snps", 300_000)
    seconds, megabytes = time_and_memory(
        EPICORE, "simulate", "snps", *sizes, "-o", folder / "again.bed"
    )
    show(["simulate snps", "Seconds", "Peak MB"], [["5,000 × 300,000", seconds, round(megabytes)]])


if __name__ == "__main__":
    main()
