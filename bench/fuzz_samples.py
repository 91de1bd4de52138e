"""For each reader, a set of small valid files and the call that uses them end to end."""

import gzip
from functools import partial
from pathlib import Path
from unittest.mock import patch

import cyvcf2
import numpy as np
import pgenlib

import epicore
from epicore.io.family.writers import write_families
from epicore.run import checkpoint

SAMPLES, SNPS = 24, 6
PEOPLE = [f"s{n}" for n in range(SAMPLES)]
NAMES = [f"rs{n}" for n in range(SNPS)]
STATUS = np.arange(SAMPLES) % 2 + 1
X = np.random.default_rng(0).choice([0, 1, 2, -1], (SAMPLES, SNPS), p=[0.4, 0.35, 0.22, 0.03])
AGES = np.random.default_rng(0).normal(50, 9, SAMPLES).round(1)
VCF_HEADER = """##fileformat=VCFv4.2
##contig=<ID=1>
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t"""


def text(rows, header="", separator=" "):
    lines = [header] * bool(header) + [separator.join(map(str, row)) for row in rows]
    return "".join(f"{line}\n" for line in lines).encode()


def on_disk(*names):
    return {name: Path(name).read_bytes() for name in names}


def scan(path, **options):
    return partial(epicore.scan, path, top=3, threads=1, **options)


def rank(path, **options):
    return partial(epicore.rank, path, threads=1, **options)


def ibd(path, **options):
    return partial(epicore.ibd, path, threads=1, **options)


def linkage(path, **options):
    return partial(epicore.linkage, path, permutations=0, top=3, threads=1, **options)


def study_readers():
    def spelled(*words):
        return np.array(words)[X]

    fam = [[f"f{n // 2}", name, 0, 0, n % 3, STATUS[n]] for n, name in enumerate(PEOPLE)]
    bim = np.array([[1, name, 0, 1000 * n + 5, "A", "G"] for n, name in enumerate(NAMES)])
    sites, digits, columns = bim[:, [0, 3, 1, 5, 4]], spelled("0", "1", "2", "NA"), " ".join(NAMES)
    table = text(np.c_[PEOPLE, digits, AGES, STATUS], f"ID {columns} age class")
    table = table.replace(b" ", b"\t")
    letters = np.c_[PEOPLE, spelled("GG", "AG", "AA", "00"), np.array(["no", "yes"])[STATUS - 1]]
    csv = text(letters, f"ID {columns} status".replace(" ", ","), ",")
    raw = text(np.c_[fam, digits], "FID IID PAT MAT SEX PHENOTYPE " + "_A ".join([*NAMES, ""]))
    ped = {
        "s.ped": text(np.c_[fam, spelled("G G", "G A", "A A", "0 0")]),
        "s.map": text(bim[:, :4]),
    }
    epicore.write_study(epicore.read(X), "s.bed")
    bed = on_disk("s.bed") | {"s.bim": text(bim), "s.fam": text(fam)}
    with pgenlib.PgenWriter(b"s.pgen", SAMPLES, SNPS) as writer:
        writer.append_biallelic_batch(np.where(X < 0, -9, X).T.astype(np.int8, order="C"))
    pgen = on_disk("s.pgen") | {
        "s.pvar": text(sites, "#CHROM\tPOS\tID\tREF\tALT", "\t"),
        "s.psam": text(np.array(fam)[:, [0, 1, 4, 5]], "#FID\tIID\tSEX\tPHENO1", "\t"),
    }
    records = np.c_[sites, [[".", ".", ".", "GT"]] * SNPS, spelled("0/0", "0|1", "1/1", "./.").T]
    vcf = text(records, VCF_HEADER + "\t".join(PEOPLE), "\t")
    Path("s.vcf").write_bytes(vcf)
    writer = cyvcf2.Writer("s.bcf", source := cyvcf2.VCF("s.vcf"), "wb")
    for record in source:
        writer.write_record(record)
    writer.close()
    # No checksum shields this one. htslib ends the process where a GT's type or length is 0.
    plain = {"s.bcf": gzip.decompress(Path("s.bcf").read_bytes())}

    whole, status = Path("whole.tsv").absolute(), Path("status").absolute()
    whole.write_bytes(table)
    status.write_bytes(text(np.c_[PEOPLE, STATUS]))
    pheno = text(np.c_[PEOPLE, AGES, STATUS], "IID PHENO1 site")
    covar = text([[*row[:2], AGES[n], "abc"[n % 3]] for n, row in enumerate(fam)])
    lists = {"keep": text(row[:2] for row in fam[2:]), "extract": text(zip(NAMES[1:]))}
    genotypes = [
        [name, pair, 10 + n, 30 - n]
        for name in NAMES[:2]
        for n, pair in enumerate(["AA", "AG", "GG"])
    ]
    counts = text(
        [*genotypes, *(["rs9", n, 5.5, 7] for n in range(3))], "snp genotype cases controls"
    )
    scores = text(zip(NAMES[1:], AGES, strict=False), "snp score")
    gp = partial(epicore.gp, whole, population=10, generations=2, permutations=0, threads=1)
    return {
        "table": ({"s.tsv": table}, rank("s.tsv")),
        "quantity": ({"s.tsv": table}, scan("s.tsv", trait="age", covar="class")),
        "csv": ({"s.csv.gz": gzip.compress(csv)}, scan("s.csv.gz")),
        "raw": ({"s.raw": raw}, scan("s.raw")),
        "ped": (ped, scan("s.ped")),
        "bed": (bed, scan("s.bed", chr="1-22", maf=0.01)),
        "pgen": (pgen, scan("s.pgen")),
        "vcf": ({"s.vcf": vcf}, scan("s.vcf", pheno=status)),
        "bcf": (on_disk("s.bcf"), scan("s.bcf", pheno=status)),
        "plain-bcf": (plain, scan("s.bcf", pheno=status)),
        "pheno": ({"pheno": pheno}, rank(whole, pheno="pheno", within="site", permutations=2)),
        "covar": ({"covar": covar}, scan(whole, covar="covar")),
        "lists": (lists, scan(whole, keep="keep", extract="extract")),
        "counts": ({"counts": counts}, partial(epicore.simulate.frequencies, "counts", size=20)),
        "scores": ({"scores": scores}, partial(gp, scores="scores")),
    }


def family_readers():
    rng = np.random.default_rng(0)
    options = {"loci": (5, 25), "lengths": 40, "spacing": 8, "half_sibs": 0.2, "cousins": 0.2}
    write_families(epicore.simulate.sibpairs(6, genotypes=True, alleles=2, **options), "f.ped")
    merlin = on_disk("f.ped", "f.dat", "f.map")
    people = [line.split() for line in Path("f.ped").read_text().splitlines()]
    markers = [f"m{n + 1}" for n in range(5)]
    freq = text(
        [f"M {name}\n" + ("F 0.4 0.6", "A 1 0.3\nA 2 0.7")[n % 2]] for n, name in enumerate(markers)
    )
    twins = merlin | {
        "f.ped": text([*row[:6], "0", "1.5", "x", *row[6:]] for row in people),
        "f.dat": merlin["f.dat"].replace(b"disease\n", b"disease\nZ twin\nT height\nS1 note\n"),
        "f.freq": freq,
    }
    locus = "6 0 0 5\n0 0.0 0.0 0\n1 2 3 4 5 6\n1 2 # disease\n0.99 0.01\n1\n0.01 0.01 0.9\n"
    locus += "".join(f"3 2 # {name}\n0.4 0.6\n" for name in markers) + "0 0\n0.5 0.1 0.1 0.1 0.1"
    pre = {"f.pre": merlin["f.ped"].replace(b"/", b" "), "f.par": text([[locus]])}
    bim = text([1, name, 8 * n, 8_000_000 * n + 1, "A", "G"] for n, name in enumerate(markers))
    counts = [[call.count("1") for call in row[6:]] for row in people]
    epicore.write_study(epicore.read(counts), "f.bed")
    fam = text(row[:6] for row in people)
    bed = on_disk("f.bed") | {"f.bim": bim, "f.fam": fam}

    (found := epicore.ibd("f.ped", threads=1)).save("f.tsv")
    rows = list(zip(*(found[name].tolist() for name in found), strict=True))
    dot_ibd = text([[*r[:3], *r[5:]] for r in rows], "FAMILY ID1 ID2 MARKER P0 P1 P2")
    dump = [[r[4], r[0], f"{r[1]},{r[2]}", 0.25, 0.5, 0.25, *r[6:]] for r in rows]
    dump = text(dump, "pos pedigree pair prior z0 z1 z2")
    who = [[f"F{n}", "3,4", ("sib", "cousin")[n % 4 == 0]] for n in range(8)]
    cells = np.c_[who, rng.random((8, 6)).round(2)]
    matrix = text(cells, "Ped\tPair\tRelationship\t0\t10\t20\t2:0\t2:9\tsmokes", "\t")
    named = text(cells[:, :-1], "\t".join(["Ped", "Pair", "Relationship", *markers]), "\t")
    headed_map = b"chr marker cM bp\n" + bim.replace(b" A G", b"")

    pairs = list(dict.fromkeys(row[:3] for row in rows))
    spans = [(*pair, n % 2 + 1, 3 * n + 1, 3 * n + 12) for n, pair in enumerate(pairs)]
    king = [[f, a, f, b, f"IBD{n}", 1, start, end] for f, a, b, n, start, end in spans]
    king = text(king, "FID1 ID1 FID2 ID2 IBDType Chr StartMB StopMB")
    ibis = text(
        [f"{f}:{a} {f}:{b} 1 {s}000000 {e}000000 IBD{n} {s} {e} 9"] for f, a, b, n, s, e in spans
    )
    hap = text([f"{f}_{a} 1 {f}_{b} {n} 1 {s}000000 {e}000000 9"] for f, a, b, n, s, e in spans)
    listed = {"pairs": text([*pair, "sib"] for pair in pairs)}
    headed = {"pairs": text(pairs, "family id1 id2")}
    return {
        "merlin": (twins, ibd("f.ped", pairs="all")),
        "merlin-grid": (merlin, linkage("f.ped", grid=5)),
        "linkage": (pre, ibd("f.pre", grid=5)),
        "family-bed": (bed, ibd("f.bed")),
        "ibd": (merlin | {"f.ibd": dot_ibd}, linkage("f.ibd")),
        "ibd-table": (on_disk("f.tsv") | {"f.fam": fam}, linkage("f.tsv")),
        "genehunter": ({"dump": dump}, linkage("dump")),
        "matrix": ({"z.tsv": matrix}, linkage("z.tsv")),
        "matrix-map": ({"z.tsv": named, "z.map": headed_map}, linkage("z.tsv")),
        "king": (headed | {"seg": king}, linkage("seg", pairs="pairs", grid=4)),
        "ibis": ({"seg": ibis, "f.fam": fam}, linkage("seg", ped="f.fam", grid=4)),
        "hap-ibd": (
            listed | {"seg": hap, "m": bim},
            linkage("seg", pairs="pairs", map="m", grid=4),
        ),
    }


def saved_readers():
    def load(path):
        result = epicore.Result.load(path)
        result.save(f"again.{path}")
        return repr(result)

    for name in ("r.tsv", "r.csv.gz"):
        epicore.scan(X, STATUS, top=8, threads=1).save(name)
    # Arrays of several kilobytes, whose start is read before their checksum is known.
    wide = np.random.default_rng(0).integers(0, 3, (SAMPLES, 40))
    resume = partial(
        epicore.scan, wide, STATUS, top=600, clump=False, checkpoint="saved", threads=1
    )
    with patch.multiple(checkpoint, SECONDS_BETWEEN_SAVES=0, WORK_PER_SAVE=0):
        resume()
    return {
        "result": (on_disk("r.tsv", "r.tsv.json"), partial(load, "r.tsv")),
        "result-gz": (on_disk("r.csv.gz", "r.csv.gz.json"), partial(load, "r.csv.gz")),
        "checkpoint": (on_disk("saved"), resume),
    }


def readers():
    """Makes its files in the current folder, which must outlive the calls."""
    return study_readers() | family_readers() | saved_readers()
