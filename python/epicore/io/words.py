"""The words that cells hold: missing values, numbers and the usual spellings of genotypes."""

import re
from itertools import product

import numpy as np

from epicore.arrays import Bools, Texts

MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", ".", "?", "-", "--")
NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)


def _pairs(alleles: str, *joints: str) -> list[str]:
    return [a + joint + b for joint, a, b in product(joints, alleles, alleles)]


# The tokeniser keeps each of these in one byte. Any other word reads the same, only more slowly.
COMMON = tuple(
    dict.fromkeys(
        [
            *MISSING,
            *[
                "NA",
                "N/A",
                "#N/A",
                "<NA>",
                "NaN",
                "NULL",
                "NN",
                "N/N",
                "NC",
                "00",
                "./.",
                ".|.",
                "-/-",
                "-1",
                "-9",
                "-1.0",
                "-9.0",
            ],
            *"0123456789ACGTBHDINacgt",
            *(digit + end for digit in "012" for end in (".0", ",0", ".00", ".000")),
            *_pairs("ACGT", "", "/", "|", " ", ":"),
            *_pairs("acgt", "", "/"),
            *_pairs("AB", "", "/"),
            *_pairs("DI", "", "/"),
            *_pairs("01", "/", "|"),
            *_pairs("12", "", "/", " "),
        ]
    )
)
UNCOMMON = 255


def is_missing(texts: Texts) -> Bools:
    words, places = np.unique(texts, return_inverse=True)
    return np.array([word.lower() in MISSING for word in words.tolist()], bool)[places]


def is_number(word: str) -> bool:
    return NUMBER.fullmatch(word) is not None


def shown(word: object) -> str:
    """A cell as a message quotes it: short, and on one line."""
    text = str(word)
    return repr(text if len(text) <= 40 else text[:40] + "…")
