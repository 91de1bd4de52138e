"""The words that most cells of a table of genotypes hold."""

from itertools import product

from epicore.data.words import MISSING


def _pairs(alleles: str, *joints: str) -> list[str]:
    return [a + joint + b for joint, a, b in product(joints, alleles, alleles)]


# The tokeniser keeps each of these in one byte. Any other word reads the same, only more slowly.
COMMON = tuple(
    dict.fromkeys(
        [
            *MISSING,
            *("NA", "N/A", "#N/A", "<NA>", "NaN", "NULL", "NN", "N/N", "NC", "00"),
            *("./.", ".|.", "-/-", "-1", "-9", "-1.0", "-9.0"),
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
