"""The inputs of `linkage` whose sharing has to be worked out: genotypes, and IBD segments."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from epicore.errors import InputError
from epicore.family.sharing import Sharing
from epicore.io.family_text import plain_name
from epicore.io.pedigree import PEDIGREE_SUFFIXES
from epicore.io.segments import segment_program
from epicore.run.loop import Run

OPTIONS = {
    "ped": ("map", "dat", "trait", "freq", "grid", "thin"),
    "segments": ("map", "ped", "dat", "trait", "pairs", "grid"),
    "matrix": ("map", "environment"),
    **dict.fromkeys(("merlin", "genehunter"), ("map", "ped", "dat", "trait")),
}


def derived_format(path: Path) -> str | None:
    if plain_name(path).suffix.lower() in (*PEDIGREE_SUFFIXES, ".bed", ".bim"):
        return "ped"
    if not path.exists() and any(path.parent.glob(f"{path.name}.[pb]ed*")):
        return "ped"
    return "segments" if segment_program(path) else None


def options_for(format: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options of `format`'s own. One that would have no effect is refused."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if name not in ("format", "sharing", *OPTIONS[format]):
            flag = "no-thin" if name == "thin" else name
            raise InputError(f"--{flag} has no use with the format {format}; leave it out")
    return {name: given[name] for name in OPTIONS[format] if name in given}


def derive_sharing(
    path: Path, format: str, measure: str, threads: int, options: Mapping[str, Any]
) -> Sharing:
    # Imported here, so that a matrix pays for neither.
    if format == "ped":
        from epicore.family.ibd import estimate_sharing

        return estimate_sharing(path, Run(threads), sharing=measure, **options)
    from epicore.family.segments import sharing_from_segments

    return sharing_from_segments(path, sharing=measure, **options)
