"""Reads MERLIN's .ibd, and the table of `epicore ibd`, which adds chromosomes and positions."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from epicore.errors import InputError
from epicore.family.sharing import Sharing
from epicore.io import ibd_rows
from epicore.io.delimited import Table, read_table
from epicore.io.family_text import beside, plain_name
from epicore.io.text import PathLike
from epicore.provenance import Origin, log

HEADINGS = ("FAMILY", "ID1", "ID2", "MARKER", "P0", "P1", "P2")


def read_merlin_ibd(
    path: Path,
    measure: str,
    map: PathLike | None,
    ped: PathLike | None,
    dat: PathLike | None,
    trait: str | None,
) -> Sharing:
    ped = Path(ped) if ped else _find_pedigree(path)
    rows = _rows(read_table(path))
    pairs, chosen, origin = ibd_rows.affected_pairs(rows, Origin((path,)), measure, ped, dat, trait)
    return ibd_rows.assemble(rows, pairs, chosen, origin, measure, map or beside(ped, ".map"))


def _find_pedigree(path: Path) -> Path:
    """MERLIN calls its output merlin.ibd, whatever the pedigree's name."""
    nearby = [one for one in path.parent.iterdir() if plain_name(one).suffix.lower() == ".ped"]
    found = beside(path, ".ped", ".fam") or (nearby[0] if len(nearby) == 1 else None)
    if found is None:
        raise InputError(f"{path} does not say who is affected; give its pedigree with --ped")
    log.info("reading who is affected from %s", found)
    return found


def _rows(table: Table) -> ibd_rows.IbdRows:
    found = [table.find(name) for name in HEADINGS]
    if None in found:
        raise InputError(
            f"{table.path} has no column {HEADINGS[found.index(None)]};"
            f" a .ibd file starts with {' '.join(HEADINGS)}"
        )
    family, first, second, marker, *shares = (column for column in found if column is not None)
    texts = table.cells.texts
    pairs, pair = ibd_rows.number(zip(texts(family), texts(first), texts(second), strict=True))
    chromosome, position = table.find("chr"), table.find("pos")
    if chromosome is None or position is None:
        labels, label = ibd_rows.number(texts(marker))
    else:
        places = zip(texts(chromosome), texts(position), strict=True)
        labels, label = ibd_rows.number(f"{name}:{cM}" for name, cM in places)
    probabilities = table.numbers(shares, strict=False)

    # Files that were joined, one for each chromosome, repeat the header.
    header = table.names[family], table.names[first], table.names[second]
    kept = np.arange(len(table))
    if header in pairs:
        kept = np.flatnonzero(pair != pairs.index(header))
        pair = pair[kept] - (pair[kept] > pairs.index(header))
        pairs.remove(header)
        label, probabilities = label[kept], probabilities[kept]
    if (unread := np.isinf(probabilities)).any():
        row, column = divmod(int(unread.argmax()), 3)
        raise table.not_a_number(kept[row], shares[column])
    ibd_rows.require_distributions(probabilities, lambda row, n: table.place(kept[row], shares[n]))
    return ibd_rows.IbdRows(pairs, labels, pair, label, probabilities)
