"""The options that say how to read a study, shared by `read` and the association analyses."""

from typing import Any, TypedDict

from epicore.data.trait import TraitType, Transform
from epicore.io.name_lists import Names
from epicore.io.paths import PathLike


class StudyOptions(TypedDict, total=False):
    """See docs/formats.md. Each is the command's option of the same name."""

    format: str | None
    trait: str | None
    trait_type: TraitType | None
    transform: Transform | None
    pheno: PathLike | None
    covar: Any  # a file, `Names` of columns, or an array or DataFrame with a row for each sample
    covar_name: Names | None
    features: Names | None
    ignore: Names | None
    keep: Names | None
    remove: Names | None
    extract: Names | None
    exclude: Names | None
    chr: Names | int | None
    maf: float | None
    geno: float | None
