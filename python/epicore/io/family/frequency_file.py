"""Reads MERLIN's .freq: under each `M marker`, either `F` lines or an `A` line an allele."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from epicore.arrays import Floats
from epicore.errors import InputError
from epicore.io.family.fields import allele_name, parse_number, rows_of
from epicore.io.family.locus_file import Frequencies
from epicore.provenance import log

SUM_TOLERANCE = 0.05  # for rounding; the shares are then scaled to sum to 1


def read_frequencies(path: Path) -> Frequencies:
    frequencies: Frequencies = {}
    shares: dict[str, float] | None = None
    for line, (code, *fields) in rows_of(path):
        code = code.upper()
        if code == "M" and fields:
            shares = frequencies[fields[0].casefold()] = {}
        elif code == "F" and shares is not None:
            for field in fields:
                shares[str(len(shares) + 1)] = parse_number(field, "a frequency", path, line)
        elif code == "A" and shares is not None and len(fields) == 2:
            shares[allele_name(fields[0])] = parse_number(fields[1], "a frequency", path, line)
        elif code in ("E", "END"):
            break
        elif not code.startswith("#"):
            raise InputError(
                f"{path}, line {line}: give 'M marker', and under it 'F 0.3 0.7' for alleles 1 and"
                " 2, or a line such as 'A 143 0.3' for each allele"
            )
    if not frequencies:
        raise InputError(f"{path} has no markers; fill it in, or remove it to have alleles counted")
    return frequencies


def frequency_table(
    given: Frequencies, markers: Sequence[str], alleles: Sequence[Sequence[str]], path: Path
) -> Floats:
    """Markers × allele numbers, for markers with these `alleles`. NaN where none are given."""
    table = np.zeros((len(markers), 1 + max(map(len, alleles))))
    for row, marker, names in zip(table, markers, alleles, strict=True):
        if not (shares := given.get(marker.casefold())):
            row[:] = np.nan
            continue
        total = sum(shares.values())
        if abs(total - 1) > SUM_TOLERANCE or min(shares.values()) < 0:
            raise InputError(
                f"{path}: the frequencies of {marker} sum to {total:g};"
                " give shares from 0 to 1 that sum to 1"
            )
        for number, name in enumerate(names, 1):
            if name and not shares.get(name):
                raise InputError(
                    f"{path}: allele {name} of {marker} is in the genotypes but has no frequency;"
                    " give it one above 0, or correct the genotype"
                )
            row[number] = shares.get(name, 0) / total
    if counted := np.count_nonzero(np.isnan(table[:, 0])):
        log.info("%s lacks %s markers, whose allele frequencies are counted", path, f"{counted:,}")
    return table
