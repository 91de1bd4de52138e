"""What a column of words such as AG, A/G or 0/1 says about alleles."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from epicore.data.words import MISSING


class Kind(IntEnum):
    COUNTS = 0  # 0, 1 and 2
    PAIRS = 1  # two alleles in each cell
    LETTERS = 2  # one letter in each cell: a homozygote's base, or A, H and B
    NUMBERS = 3
    TEXT = 4
    MULTIALLELIC = 5


class Spelling(NamedTuple):
    kind: Kind
    copies: tuple[int, ...] = ()  # of the first allele in each word, -1 for no call
    alleles: tuple[str, str] = ("", "")


NO_CALL = {*MISSING, "-9", "-1", "0", "00", "n", "nn", "nc", "nocall", "no call", "??"}
NO_ALLELE = {".", "-", "?", "N"}
PAIR = re.compile(
    r"([ACGTBDIN0?-])([ACGTBDIN0?-])|([ACGT]+|[BDIN0-4.?-])[/|:_ ]([ACGT]+|[BDIN0-4.?-])"
)
ALPHABETS = (set("AB"), set("DI"))
# IUPAC's codes for heterozygotes, as HapMap-style files of inbred lines have them.
BASES = {"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}
BASES |= {base: base * 2 for base in "ACGT"}
CROSS = {"A": "AA", "H": "AB", "B": "BB"}


def alleles_of(word: str) -> tuple[str, ...] | None:
    """The two alleles of a pair, none if either is unknown, and None for any other word."""
    if word.lower() in NO_CALL:
        return ()
    if not (match := PAIR.fullmatch(word.upper())):
        return None
    pair = tuple(allele for allele in match.groups() if allele)
    half_called = "0" in pair and not "".join(pair).isdigit()
    return () if half_called or NO_ALLELE.intersection(pair) else pair


@lru_cache(maxsize=10_000)
def spelling_of(words: tuple[str, ...]) -> Spelling:
    """How to read a column that has these distinct words."""
    kind, pairs = Kind.PAIRS, _pairs(words)
    if pairs is None:
        kind, pairs = Kind.LETTERS, _letters(words)
    if pairs is None:
        return Spelling(Kind.TEXT)
    alleles = sorted({allele for pair in pairs for allele in pair})
    if any(set(alleles) & (letters - {"A"}) and set(alleles) - letters for letters in ALPHABETS):
        return Spelling(Kind.TEXT)
    if len(alleles) > 2:
        return Spelling(Kind.MULTIALLELIC)
    if alleles and set(alleles) <= {"0", "1"}:
        alleles = ["1", "0"]  # as in a VCF
    first, second = ["", "", *alleles][-2:]
    return Spelling(
        kind, tuple(pair.count(first) if pair else -1 for pair in pairs), (first, second)
    )


def _pairs(words: Sequence[str]) -> list[tuple[str, ...]] | None:
    pairs = [pair for word in words if (pair := alleles_of(word)) is not None]
    if len(pairs) < len(words):
        return None
    if not any("0" in pair for pair in pairs if pair != ("0", "0")) and any(
        set(pair) - {"0", "1"} for pair in pairs
    ):
        return [() if pair == ("0", "0") else pair for pair in pairs]  # PLINK's way to say no call
    return pairs


def _letters(words: Sequence[str]) -> list[tuple[str, ...]] | None:
    for code in (BASES, CROSS):
        if all(word.upper() in code or word.lower() in NO_CALL for word in words):
            return [tuple(code.get(word.upper(), "")) for word in words]
    return None
