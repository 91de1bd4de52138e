"""Chooses the reader for a file of IBD sharing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TypedDict, Unpack

from epicore.errors import require_choice
from epicore.family.derived_sharing import derive_sharing, derived_format, options_for
from epicore.family.sharing import DEFAULT_MEASURE, MEASURES, Measure, Sharing
from epicore.io.family_text import lines_of
from epicore.io.genehunter import read_genehunter
from epicore.io.ibd_rows import Companions
from epicore.io.merlin_ibd import read_merlin_ibd
from epicore.io.sharing_matrix import read_sharing_matrix
from epicore.io.text import PathLike

FORMATS = ("matrix", "merlin", "genehunter", "ped", "segments")
LINES_INSPECTED = 20
GENEHUNTER_ROW = re.compile(r"-?[\d.]+\s+\S+\s+[^\s,]+,[^\s,]+(\s+[-+\d.eE]+){6}")


class SharingOptions(TypedDict, total=False):
    """How to read a file for `linkage`."""

    sharing: Measure
    format: str | None
    map: PathLike | None
    environment: str | Sequence[str]
    ped: PathLike | None
    dat: PathLike | None
    trait: str | None
    freq: PathLike | None
    grid: float
    thin: bool
    pairs: PathLike | None


def read_sharing(path: PathLike, threads: int = 1, **options: Unpack[SharingOptions]) -> Sharing:
    path, measure = Path(path), options.get("sharing") or DEFAULT_MEASURE
    require_choice("sharing", measure, MEASURES)
    format = options.get("format") or derived_format(path) or format_of(path)
    require_choice("format", format, FORMATS)
    own = options_for(format, options)
    if format in ("ped", "segments"):
        found = derive_sharing(path, format, measure, threads, own)
    elif format == "matrix":
        found = read_sharing_matrix(
            path, measure, options.get("map"), options.get("environment", ())
        )
    else:
        read = read_merlin_ibd if format == "merlin" else read_genehunter
        named = options.get("map"), options.get("ped"), options.get("dat"), options.get("trait")
        found = read(path, measure, Companions(*named))
    recorded = {**options, **found.origin.options, "format": format, "sharing": measure}
    return replace(found, origin=replace(found.origin, options=recorded))


def format_of(path: Path) -> str:
    for _, line in islice(lines_of(path), LINES_INSPECTED):
        words = line[:200].lower().replace("|", " ").split()
        if {"id1", "id2", "p0"} <= set(words):
            return "merlin"
        if GENEHUNTER_ROW.fullmatch(line[:200]):
            return "genehunter"
    return "matrix"
