"""`epicore ibd` beside MERLIN, as whole commands that write their tables to a file.

python bench/ibd.py --merlin PATH [peers] [scaling] [dense]
"""

import argparse
import compileall
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import epicore
from epicore.data.pedigree import Pedigree, Person
from epicore.io.family.writers import write_families
from epicore.simulate import sibpairs
from harness import EPICORE, best_time, command_time, execute, show, time_and_memory


def sibships(count, sibs, markers, alleles, parents_typed):
    """Nuclear families whose children are all affected, with markers 2 cM apart."""
    rng = np.random.default_rng(0)
    base = sibpairs(1, loci=[], lengths=2 * markers, genotypes=True)
    parents = rng.integers(1, alleles + 1, (markers, count, 1, 2, 2), np.uint8)
    sides = np.cumsum(rng.random((markers, count, sibs, 2, 1)) < 0.02, axis=0)
    sides += rng.integers(2, size=sides.shape[1:])
    children = np.take_along_axis(parents, sides % 2, axis=4)[..., 0]
    calls = np.concatenate([parents[:, :, 0] * parents_typed, children], axis=2)
    people = [
        Person(str(family), str(n), *(("1", "2", True) if n > 2 else ()))
        for family in range(1, count + 1)
        for n in range(1, sibs + 3)
    ]
    return replace(base, pedigree=Pedigree.from_people(people), calls=calls.reshape(markers, -1, 2))


def pairs(count=800, **options):
    return sibpairs(count, loci=[], genotypes=True, **options)


def peers(folder, merlin):
    studies = {
        "800 sib pairs × 250 markers": (pairs(), []),
        "the same on a 1 cM grid": (pairs(), ["--grid", 1]),
        "800 sib pairs × 3,500 SNPs, no parents": (
            pairs(lengths=[175] * 20, spacing=1, alleles=2, untyped_parents=True),
            ["--grid", 5],
        ),
        "800 half sibs and cousins × 250": (pairs(half_sibs=0.5, cousins=0.5), []),
        "200 sibships of 5 × 250": (sibships(200, 5, 250, 7, True), []),
        "4 sibships of 10 (18 bits) × 100": (sibships(4, 10, 100, 7, True), []),
        "1 of those on a 1 cM grid": (sibships(1, 10, 100, 7, True), ["--grid", 1]),
        "1 of those with SNPs, no parents": (sibships(1, 10, 100, 2, False), []),
        "1 sibship of 12 (22 bits) × 100": (sibships(1, 12, 100, 7, True), []),
    }
    rows = []
    for name, (study, options) in studies.items():
        ped, dat, genetic_map = write_families(study, folder / "s.ped")
        words = EPICORE, "ibd", ped, *options, "-o", folder / "ibd.tsv"
        one, every = (
            command_time(*words, "--threads", 1, repeats=3),
            command_time(*words, repeats=3),
        )
        words = merlin, "-p", ped, "-d", dat, "-m", genetic_map, "--ibd", "--quiet", *options
        theirs = best_time(lambda words=words: execute(*words, cwd=folder), 3, budget=2)
        rows.append([name, theirs, one, every, theirs / one])
    show(["study", "MERLIN s", "1 thread s", "all threads s", "× MERLIN, 1 thread"], rows)


def scaling(folder, _):
    rows = []
    for families, markers in (800, 250), (3200, 250), (12800, 250), (800, 1000), (800, 4000):
        ped = write_families(pairs(families, lengths=2 * markers), folder / "s.ped")[0]
        whole = command_time(EPICORE, "ibd", ped, "-o", folder / "ibd.tsv", repeats=3)
        call = best_time(lambda ped=ped: epicore.ibd(ped), 3)
        rows.append([families, markers, whole, call, call / families / markers * 1e9])
    show(["sib pairs", "markers", "command s", "Python s", "Python ns a pair and marker"], rows)


def dense(folder, _):
    """Random calls without LD, so that no SNP is thinned."""
    families, snps = 800, 100_000
    rng = np.random.default_rng(0)
    codes = rng.choice(np.array([0, 2, 2, 3], np.uint8), (4, snps, families // 2))
    bed = codes[0] | codes[1] << 2 | codes[2] << 4 | codes[3] << 6
    (folder / "s.bed").write_bytes(b"\x6c\x1b\x01" + bed.tobytes())
    people = (f"{family} {sib} 1 2 1 2\n" for family in range(families) for sib in (3, 4))
    (folder / "s.fam").write_text("".join(people))
    places = (divmod(snp, snps // 20) for snp in range(snps))
    variants = (f"{c + 1} rs{c}_{n} {n * 0.035:.3f} {n * 35_000} A C\n" for c, n in places)
    (folder / "s.bim").write_text("".join(variants))
    words = EPICORE, "ibd", folder / "s.bed", "--grid", 1, "-q", "-o", folder / "ibd.tsv"
    name = f"{families} sib pairs × {snps:,} SNPs, .bed to a 1 cM grid"
    show(["study", "s", "MB"], [[name, *time_and_memory(*words)]])


def main():
    parts = {"peers": peers, "scaling": scaling, "dense": dense}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--merlin", type=lambda path: Path(path).resolve(), help="its binary")
    args = parser.parse_args()
    if "peers" in args.parts and not args.merlin:
        parser.error("peers needs --merlin")
    compileall.compile_dir(Path(epicore.__file__).parent, quiet=1)  # as installing does
    for part in args.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](Path(folder), args.merlin)


if __name__ == "__main__":
    main()
