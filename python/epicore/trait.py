"""The outcome of a study."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from epicore.arrays import Bools, Floats
from epicore.errors import InputError

TraitType = Literal["binary", "classes", "quantitative"]


@dataclass(frozen=True)
class Trait:
    """One value a sample, NaN where unknown.

    A binary trait is 1 for a case and 0 for a control. Classes are numbered from 0.
    """

    name: str
    type: TraitType
    values: Floats

    @classmethod
    def from_values(cls, name: str, y: ArrayLike, trait_type: TraitType | None = None) -> Trait:
        values = np.asarray(y, float)
        levels = np.unique(values[~np.isnan(values)])
        if len(levels) < 2:
            raise InputError(f"{name} has one class only; a study needs cases and controls")
        if len(levels) > 2:
            return cls(name, trait_type or "quantitative", values)
        return cls(name, "binary", np.where(np.isnan(values), np.nan, values == levels[1]))

    @property
    def known(self) -> Bools:
        return ~np.isnan(self.values)

    def keep_samples(self, keep: Bools) -> Trait:
        return replace(self, values=self.values[keep])
