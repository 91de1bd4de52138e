"""VCF and BCF, through cyvcf2. Alleles other than REF are counted."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from epicore.errors import InputError
from epicore.genotypes import CALLS_AT_A_TIME, Genotypes
from epicore.io import variants
from epicore.provenance import Origin, log
from epicore.study import SampleIds, Study, require_size

NO_ALLELE, PAST_PLOIDY = -1, -2  # in cyvcf2's array of alleles


def read(path: Path, threads: int) -> Study:
    cyvcf2 = variants.extra("cyvcf2", path)
    path.stat()
    cyvcf2.cyvcf2.set_htslib_log_level(0)
    try:
        reader = cyvcf2.VCF(str(path.absolute()))  # htslib would fetch a name that is like a URL
        samples = reader.samples
    except Exception as error:  # cyvcf2 raises nothing narrower
        raise InputError(
            f"{path} has no valid VCF header; check that it is whole, that tabs separate its"
            " columns, and that no sample ID is repeated"
        ) from error
    if not samples:
        raise InputError(f"{path} has no samples; give a VCF with genotypes")
    if path.suffix.lower() == ".bcf" and "##contig=" not in reader.raw_header:
        raise InputError(f"{path} names no contigs in its header; add them, or give the VCF")
    require_size(len(samples), path)

    sites, unusable, bed = [], [], bytearray()
    alleles = np.empty((max(1, CALLS_AT_A_TIME // 16 // len(samples)), 2, len(samples)), np.int16)
    filled = haploid = half = 0

    def flush() -> None:
        nonlocal filled, haploid, half
        calls, haploids, halves = _calls(alleles[:filled, 0], alleles[:filled, 1])
        bed.extend(Genotypes.pack(calls.T, threads)[0].bed.data)
        filled, haploid, half = 0, haploid + haploids, half + halves

    for site, found in _records(reader, path):
        sites.append(site)
        unusable.append(found is None or bool((found[:, 2:-1] != PAST_PLOIDY).any()))
        alleles[filled] = NO_ALLELE
        if found is not None:
            alleles[filled] = found[:, :2].T
            if found.shape[1] == 2:  # the last column is the phase
                alleles[filled, 1] = PAST_PLOIDY
        filled += 1
        if filled == len(alleles):
            flush()
    if not sites:
        raise InputError(f"{path} has no variants; check that the file is whole")
    if filled:
        flush()

    variants.note_pooled(sum("," in site[3] for site in sites))
    if haploid:
        log.info("%s haploid calls count as homozygous", f"{haploid:,}")
    if half:
        log.info("%s calls with one allele unknown count as missing", f"{half:,}")
    snps = variants.snps_of(*(list(column) for column in zip(*sites, strict=True)))
    genotypes = Genotypes.from_bed(
        np.frombuffer(bed, np.uint8).reshape(len(sites), -1), len(samples)
    )
    study = Study(genotypes, snps, None, {}, Origin((path,)), SampleIds(np.array(samples, str)))
    return study.without_features(np.array(unusable), "sites with no GT or with polyploid calls")


def _records(reader: Any, path: Path) -> Iterator[tuple[tuple[Any, ...], NDArray[np.int16] | None]]:
    """Each site as `snps_of` takes it, and its samples × (alleles, phase)."""
    place = "the header"
    try:
        for record in reader:
            site = (
                record.ID or ".",
                record.CHROM,
                record.POS,
                ",".join(record.ALT) or ".",
                record.REF,
            )
            yield site, record.genotype.array() if "GT" in record.FORMAT else None
            place = f"{site[1]}:{site[2]}"
    except Exception as error:
        raise InputError(
            f"{path}: the record after {place} is cut off or malformed; mend it, or copy the file"
            " again"
        ) from error
    finally:
        reader.close()


def _calls(
    first: NDArray[np.int16], second: NDArray[np.int16]
) -> tuple[NDArray[np.int8], int, int]:
    """Allele counts, and how many calls are haploid and half missing."""
    single = second == PAST_PLOIDY
    second = np.where(single, first, second)
    calls = (first > 0).view(np.int8) + (second > 0).view(np.int8)
    calls[(first < 0) | (second < 0)] = -1
    haploid, half = single & (first >= 0), (first < 0) != (second < 0)
    return calls, int(np.count_nonzero(haploid)), int(np.count_nonzero(half))
