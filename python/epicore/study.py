"""Unrelated samples with their genotypes and outcome: what the association analyses take."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from epicore.arrays import Bools, Floats, Ints, Texts
from epicore.errors import InputError
from epicore.genotypes import Genotypes
from epicore.provenance import Origin
from epicore.trait import Trait


@dataclass(frozen=True)
class Snps:
    """What is known about each SNP. An array's SNPs have their column numbers as names."""

    names: Texts | Ints
    chromosomes: Texts | None = None
    positions: Ints | None = None
    alleles: Texts | None = None  # SNPs × 2: the counted allele, then the other

    def __len__(self) -> int:
        return len(self.names)

    def take(self, snps: Ints | Bools) -> Snps:
        return Snps(**{key: held[snps] for key, held in vars(self).items() if held is not None})


@dataclass(frozen=True)
class Study:
    genotypes: Genotypes
    snps: Snps
    trait: Trait | None
    columns: dict[str, Texts] = field(default_factory=dict)  # other facts about the samples
    origin: Origin = field(default_factory=Origin)

    @property
    def X(self) -> NDArray[np.int8]:
        """Samples × SNPs copies of the counted allele, with -1 for no call."""
        return self.genotypes.to_array()

    @property
    def y(self) -> Floats:
        return self.require_trait().values

    def require_trait(self) -> Trait:
        if self.trait is None:
            raise InputError(f"{self.origin.name}: no outcome; name its column with --trait")
        return self.trait

    def cases(self, analysis: str) -> Bools:
        """Who is a case, for an analysis that needs cases and controls."""
        trait = self.require_trait()
        if trait.type != "binary":
            raise InputError(
                f"{self.origin.name}: {analysis} needs cases and controls, but {trait.name} is"
                f" {trait.type}; choose another outcome with --trait"
            )
        return np.equal(trait.values, 1)

    def strata(self, within: str | None) -> Ints | None:
        """The stratum of each sample, from the column that `--within` names."""
        if within is None:
            return None
        if within not in self.columns:
            raise InputError(f"{self.origin.name}: no column {within!r} for --within")
        return np.unique(self.columns[within], return_inverse=True)[1]

    def take_snps(self, snps: Ints | Bools) -> Study:
        return replace(self, genotypes=self.genotypes.take_snps(snps), snps=self.snps.take(snps))

    def keep_samples(self, keep: Bools) -> Study:
        return replace(
            self,
            genotypes=self.genotypes.keep_samples(keep),
            trait=self.trait and self.trait.keep_samples(keep),
            columns={name: values[keep] for name, values in self.columns.items()},
        )
