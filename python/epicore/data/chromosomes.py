"""The names of chromosomes: their spellings, kinds and order."""

import re
from functools import cache

import numpy as np

from epicore.arrays import Bools, Texts

NOT_AUTOSOMES = {"X", "Y", "XY", "M", "MT", "Z", "W", "PAR1", "PAR2"}
HUMAN_CODES = {"X": "23", "Y": "24", "XY": "25", "MT": "26", "M": "26"}  # PLINK's


@cache
def chromosome_name(text: str) -> str:
    """One spelling for "1", "01", "1.0" and "chr1"."""
    name = re.sub(r"(?i)^chr(om(osome)?)?_?(?=.)", "", text).upper()
    number = re.fullmatch(r"(\d{1,100})(\.0)?", name)
    return str(int(number[1])) if number else name


def is_autosome(chromosomes: Texts) -> Bools:
    """23 to 26 are PLINK's codes for the others, unless a higher number shows another species."""
    names = chromosomes.tolist()
    human = not any(name.isdecimal() and float(name) > 26 for name in set(names))
    others = NOT_AUTOSOMES.union(HUMAN_CODES.values()) if human else NOT_AUTOSOMES
    return np.array([name not in others for name in names], bool)


def chromosome_order(chromosomes: Texts) -> list[str]:
    """The distinct names, with numbers in the order of their values."""
    names = sorted(set(chromosomes.tolist()))
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(12), name))
