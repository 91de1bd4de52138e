"""Finds the separator and the header of a delimited table from its first lines."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from epicore.data.words import MISSING, is_number

BLANKS = " "  # as a separator: any run of spaces and tabs
SEPARATORS = ("\t", ";", ",", "|", BLANKS)
COLUMNS_COMPARED = 100  # at each end of a row
QUOTED = r'"(?:[^"]|"")*+"'


class Line(NamedTuple):
    number: int
    text: str


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    names: list[str] | None  # None if the table has no header
    first_line: int  # the number of the line where the rows start


def split(text: str, separator: str) -> list[str]:
    if '"' not in text:
        return text.split() if separator == BLANKS else [c.strip() for c in text.split(separator)]
    if separator == BLANKS:
        cells = re.findall(rf"{QUOTED}\S*|\S+", text)
    else:
        cells = re.findall(
            rf"( *{QUOTED}[^{separator}]*|[^{separator}]*)[{separator}]", text + separator
        )
    return [_unquoted(cell.strip()) for cell in cells]


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"').strip() if cell[:1] == cell[-1:] == '"' else cell


def has_content(text: str) -> bool:
    return re.search(r'[^\s,;|"]', text) is not None


def find_layout(lines: list[Line], separator: str | None, header: bool | None) -> Layout:
    """`lines` have content. With `header` None, the table may or may not have one."""
    body = [line for line in lines if not line.text.startswith("#")] or lines
    separator = separator or _find_separator(body)
    width = _usual_width(body, separator)
    if header is False:
        return Layout(separator, width, None, body[0].number)

    rows = [_Row(line, separator) for line in lines]
    used = max((row.used for row in rows if row.width == width), default=width)
    fitting = (i for i, row in enumerate(rows) if row.width == width and not row.is_title(used))
    start = next(fitting, lines.index(body[0]))
    below = [row for row in rows[start + 1 :] if row.width == width]
    if below and separator == BLANKS and _only_names_above_numbers(below[0], below[1:]):
        start = rows.index(below.pop(0))  # the title happens to have a word for each column
    if not _is_header(rows[start], below):
        if start and rows[start - 1].could_name(used):
            start -= 1
        elif not header:
            return Layout(separator, used, None, rows[start].line.number)

    names = rows[start].cells()
    if len(names) == width - 1 == used - 1:
        names.insert(0, "")  # R leaves out the heading of its row names
    while len(names) > used and not names[-1]:
        names.pop()
    return Layout(separator, len(names), names, rows[start].line.number + 1)


def _width(text: str, separator: str) -> int:
    text = re.sub(QUOTED, "_", text) if '"' in text else text
    return len(text.split()) if separator == BLANKS else text.count(separator) + 1


def _usual_width(lines: list[Line], separator: str) -> int:
    """Of equally common widths the greatest, since a title is short."""
    counts = Counter(_width(line.text, separator) for line in lines)
    return max(counts, key=lambda width: (counts[width], width))


def _find_separator(lines: list[Line]) -> str:
    for separator in SEPARATORS[:-1]:
        having = [_width(line.text, separator) > 1 for line in lines]
        if 2 * sum(having) < len(lines):
            continue
        uneven = len({_width(line.text, separator) for line in lines}) > 1
        if (uneven if separator == "\t" else not having[0]) and _blanks_fit_better(lines):
            break  # tabs mixed with spaces, or the comma of "3,4", which the header lacks
        return separator
    return BLANKS


def _blanks_fit_better(lines: list[Line]) -> bool:
    width = _width(lines[-1].text, BLANKS)
    loose = re.search(r"[,;|] ", lines[-1].text)
    return width > 1 and not loose and all(_width(text, BLANKS) == width for _, text in lines)


class _Row:
    def __init__(self, line: Line, separator: str) -> None:
        self.line, self.separator = line, separator
        self.comment = line.text.startswith("#") and line.text[:4].upper() != "#N/A"
        self.text = line.text.lstrip("# ") if self.comment else line.text
        self.width = _width(self.text, separator)
        self.used = _width(self.text.rstrip(f" {separator}"), separator)

    def cells(self) -> list[str]:
        return split(self.text, self.separator)

    def ends(self) -> list[str]:
        """Enough cells to tell a header from data, however wide the table is."""
        if self.width <= 2 * COLUMNS_COMPARED:
            return self.cells()
        reach = 200 * COLUMNS_COMPARED
        left, right = (
            split(part, self.separator) for part in (self.text[:reach], self.text[-reach:])
        )
        return left[:COLUMNS_COMPARED] + right[-COLUMNS_COMPARED:]

    def is_title(self, used: int) -> bool:
        """A spreadsheet pads a title with separators to the table's width."""
        return self.line.text.startswith("##") or (2 * self.used <= used and self.used <= 3)

    def could_name(self, used: int) -> bool:
        """Whether this line above the data is a header of the wrong width, and no title."""
        if self.separator == BLANKS and self.used != used - 1:
            return used > 12 and 2 * self.used > used
        return not self.comment and not self.is_title(used) and self.used > 1


def _columns(row: _Row, below: list[_Row]) -> list[tuple[str, list[str]]]:
    """Each cell of a row, with the cells below it that are not missing."""
    columns = zip(row.ends(), *(other.ends() for other in below), strict=False)
    return [(top, [cell for cell in rest if cell.lower() not in MISSING]) for top, *rest in columns]


def _above_numbers(columns: list[tuple[str, list[str]]]) -> list[bool]:
    """For each column of numbers, whether its top cell is a name."""
    numeric = (top for top, rest in columns if 2 * sum(map(is_number, rest)) > len(rest))
    return [not is_number(top) and top.lower() not in MISSING for top in numeric]


def _only_names_above_numbers(row: _Row, below: list[_Row]) -> bool:
    named = _above_numbers(_columns(row, below))
    return len(named) > 1 and all(named)


def _is_header(row: _Row, below: list[_Row]) -> bool:
    columns = _columns(row, below)
    if any(_above_numbers(columns)):
        return True
    return not any(is_number(top) or top in rest for top, rest in columns)
