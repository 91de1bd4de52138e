"""What the readers of genotype files share: the list of SNPs, and extras that may be absent."""

from collections import Counter
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from epicore.data.study import Snps, Study
from epicore.errors import InputError
from epicore.provenance import log

UNNAMED = ("", ".")
LONGEST_ALLELE = 24


def extra(module: str, path: Path) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(f"{path} needs {module}; pip install 'epicore[formats]'") from error


def snps_of(
    names: list[str], chromosomes: list[str], positions: Any, counted: list[str], other: list[str]
) -> Snps:
    """A SNP with no ID is named chromosome:position:other:counted."""
    counted, other = _short(counted), _short(other)
    names = [
        f"{chromosomes[i]}:{positions[i]}:{other[i]}:{counted[i].replace(',', '/')}"
        if name in UNNAMED
        else name
        for i, name in enumerate(names)
    ]
    return Snps(
        np.array(_short(names, 200), str),
        np.array(_short(chromosomes, 200), str),
        np.asarray(positions, np.int64),
        np.array([counted, other], str).T,
    )


def _short(texts: list[str], most: int = LONGEST_ALLELE) -> list[str]:
    """One long insertion would otherwise set the width of a whole array."""
    if max(map(len, texts), default=0) <= most:
        return texts
    return [text if len(text) <= most else text[: most - 1] + "…" for text in texts]


def with_distinct_names(study: Study) -> Study:
    """The second feature named rs1 becomes rs1#2."""
    names = study.feature_names.tolist()
    taken = set(names)
    if len(taken) == len(names):
        return study
    seen: Counter[str] = Counter()
    renamed = []
    for i, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name}#{seen[name]}" in taken:
                seen[name] += 1
            names[i] = f"{name}#{seen[name]}"
            renamed.append(names[i])
    log.info("numbered %s repeated SNP names, such as %r", f"{len(renamed):,}", renamed[0])
    distinct, is_snp, others = np.array(names), study.is_snp, study.measurements
    return replace(
        study,
        snps=replace(study.snps, names=distinct[is_snp]),
        measurements=others and replace(others, names=distinct[~is_snp]),
    )


def note_pooled(sites: int) -> None:
    if sites:
        log.info("%s sites have several ALT alleles, which are counted together", f"{sites:,}")
