"""Opens text files, gzipped or not."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from epicore.errors import InputError

PathLike = str | os.PathLike[str]

GZIP_MAGIC = b"\x1f\x8b"
# 50 million genotypes on a line. Without a limit, a file with no line ends is read whole.
LONGEST_LINE = 200_000_000


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """UTF-8 text without its byte-order mark, in which every line ends in "\\n" alone."""
    with Path(path).open("rb") as raw:
        stream = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP_MAGIC) else raw
        try:
            with io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
                yield text
        except UnicodeDecodeError as error:
            raise not_text(path) from error
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(
                f"{path}: the gzip data is cut off or damaged; copy or download the file again"
            ) from error


def not_text(path: PathLike) -> InputError:
    return InputError(f"{path} is not UTF-8 text; save it as UTF-8 (in Excel, as 'CSV UTF-8')")


def read_lines(stream: TextIO, path: PathLike, at_least: int = 0) -> str:
    """The next `at_least` characters and the rest of their line, with its end. Empty at the end."""
    text = stream.read(at_least)
    rest = stream.readline(LONGEST_LINE)
    if len(rest) == LONGEST_LINE:
        raise InputError(f"{path} has a line of over {LONGEST_LINE:,} characters; use PLINK files")
    text += rest
    if "\0" in text:
        raise not_text(path)
    return text if text.endswith("\n") or not text else text + "\n"
