"""Writes simulated family studies in the formats that `ibd` and `linkage` read."""

from pathlib import Path
from typing import TextIO

import numpy as np

from epicore.data.families import Families
from epicore.data.kinship import FOUNDER
from epicore.data.sharing import Sharing
from epicore.io.atomic import replacing
from epicore.io.paths import PathLike, plain_name
from epicore.io.text import create_text


def write_sharing(sharing: Sharing, path: PathLike) -> list[Path]:
    """A pair on each row, under cM positions that fall where a chromosome starts."""
    pairs = sharing.pairs
    levels = np.unique(sharing.values)
    words = np.array([f"{level:.6g}" for level in levels], object)
    places = [f"{position:.10g}" for position in sharing.loci.positions]
    rows = zip(pairs.families, pairs.first, pairs.second, pairs.relationships, strict=True)
    with replacing(Path(path)) as (draft,), create_text(draft) as stream:
        print("Ped", "Pair", "Relationship", *places, sep="\t", file=stream)
        for (family, first, second, relationship), values in zip(rows, sharing.values, strict=True):
            cells = "\t".join(words[np.searchsorted(levels, values)])
            stream.write(f"{family}\t{first},{second}\t{relationship}\t{cells}\n")
    return [Path(path)]


def write_families(families: Families, path: PathLike) -> list[Path]:
    """MERLIN's .ped at `path`, with its .dat and .map beside it."""
    paths = [Path(path), *(plain_name(Path(path)).with_suffix(end) for end in (".dat", ".map"))]
    markers = families.markers
    places = zip(markers.chromosomes, markers.names, markers.positions, strict=True)
    with replacing(*paths) as (ped, dat, genetic_map):
        with create_text(ped) as stream:
            _write_people(families, stream)
        with create_text(dat) as stream:
            stream.writelines(["A disease\n", *(f"M {name}\n" for name in markers.names)])
        with create_text(genetic_map) as stream:
            stream.writelines(f"{chromosome} {name} {cm:.10g}\n" for chromosome, name, cm in places)
    return paths


def _write_people(families: Families, stream: TextIO) -> None:
    pedigree = families.pedigree
    calls = families.calls_of(np.arange(len(families.markers)))
    alleles = range(int(calls.max()) + 1)
    words = np.array([[f"{a}/{b}" for b in alleles] for a in alleles], object)
    fathers, mothers = (
        np.where(parents == FOUNDER, "0", pedigree.names[parents])
        for parents in (pedigree.fathers, pedigree.mothers)
    )
    sexes = np.where(np.isin(np.arange(len(pedigree)), pedigree.mothers), 2, 1)
    columns = pedigree.families, pedigree.names, fathers, mothers, sexes, 2 * pedigree.affected
    for person, fields in enumerate(zip(*columns, strict=True)):
        print(*fields, " ".join(words[tuple(calls[:, person].T)]), file=stream)
