"""Turns whatever an association analysis is given into a study that is ready to analyse."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from epicore.errors import InputError
from epicore.genotypes import Genotypes
from epicore.study import Snps, Study
from epicore.trait import Trait, TraitType


class StudyOptions(TypedDict, total=False):
    """How to read a study: the options that `read` and the association analyses share."""

    trait: str | None
    trait_type: TraitType | None


def prepare(X: Any, y: ArrayLike | None, threads: int, **options: Unpack[StudyOptions]) -> Study:
    """A study with an outcome for every sample, from a path, study, DataFrame or array."""
    if isinstance(X, Study):
        study = X
    else:
        genotypes, foreign = Genotypes.pack(np.asarray(X), threads)
        if foreign.any():
            raise InputError(f"column {foreign.argmax()} of X holds values other than 0, 1 and 2")
        study = Study(genotypes, Snps(np.arange(len(foreign))), None)
    if y is not None:
        study = replace(study, trait=Trait.from_values("y", y, options.get("trait_type")))
    return study.keep_samples(study.require_trait().known)
