"""What the text files of a family study have in common: fields, numbers and companions."""

import math
from collections.abc import Iterator
from pathlib import Path

from epicore.errors import InputError
from epicore.io.text import open_text, read_lines

Row = tuple[int, list[str]]  # a line's number and its fields

LETTERS_AT_A_TIME = 1 << 16
NO_ALLELE = {"0", "-9", "-", ".", "?", "X", "N", "NA"}


def lines_of(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines that hold anything, with only white space between their fields."""
    number = 0
    with open_text(path) as stream:
        while text := read_lines(stream, path, LETTERS_AT_A_TIME):
            for line in text.replace('"', "").replace("\xa0", " ").split("\n")[:-1]:
                number += 1
                if ";" in line:
                    line = line.replace(";", " ")
                elif "," in line and line.count(",") >= len(line.replace(", ", ",").split()):
                    line = line.replace(",", " ")  # fewer commas would be decimal points
                if line := line.strip():
                    yield number, line


def rows_of(path: Path) -> list[Row]:
    return [(number, line.split()) for number, line in lines_of(path)]


def as_number(field: str) -> float:
    """NaN for anything but a finite number."""
    try:
        value = float(field.replace(",", "."))
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan


def parse_number(field: str, what: str, path: Path, line: int) -> float:
    if math.isnan(value := as_number(field)):
        raise InputError(f"{path}, line {line}: {what} is {field!r}; give a number")
    return value


def plain_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def beside(path: Path, *suffixes: str) -> Path | None:
    """The file with the name of `path` and one of `suffixes`, gzipped or not."""
    stem = str(plain_name(path)).removesuffix(plain_name(path).suffix)
    for suffix in suffixes:
        for ending in (suffix, f"{suffix}.gz", suffix.upper()):
            if (found := Path(f"{stem}{ending}")).is_file() and found != path:
                return found
    return None


def allele_name(word: str) -> str:
    """One spelling for "a" and "A", or for "07" and "7". Empty for no call."""
    name = (word.lstrip("0") if word.isdecimal() else word.upper()).removesuffix(".0")
    return "" if name in NO_ALLELE else name
