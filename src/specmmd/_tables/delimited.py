"""Delimited text as rows of cells. CleverCSV finds the dialect."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

import clevercsv
import pandas as pd

from specmmd._core.messages import InputError
from specmmd._tables import grid, headers

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 4000
_COMMENT_SIGN = re.compile(r"^# *(?=\w)")
_VECTOR = re.compile(r"\[[-+.,eE\d\s]{7,}(?:\]|\Z)")
_LONGEST_CELL = 2**27


def read_delimited(
    source: str, file: TextIO, sep: str | None, skip_rows: int, header_rows: int | None, lines: int
) -> pd.DataFrame:
    head = list(islice(file, skip_rows, skip_rows + _SAMPLE_LINES))
    if head:
        head[0] = head[0].removeprefix("\ufeff")
    if head and "\0" in head[0]:
        raise UnicodeError("it has zero bytes")
    if head and re.match(r'\[?\{"[^"]*": ?', head[0]):
        raise InputError(f"{source} holds JSON", "pass it as a file whose name ends in .json")
    # Excel's line that names the separator, the fence of a code block, and comments.
    above = 0
    while above < len(head) and re.match(r'#|"?sep=.|```|\s*$', head[above]):
        if told := re.match('"?sep=(.)', head[above]):
            sep = sep or told[1]
        above += 1
        head += islice(file, 1)
    (separator, escape), prefix = _dialect(head[above:], sep), ""
    if above and _is_commented_header(head[above - 1 : above + 60], separator):
        above -= 1
        header = _COMMENT_SIGN.sub("", head[above])
        prefix, head[above] = head[above].removesuffix(header), header
    rows = _rows(source, chain(head[above:], file), separator, escape, skip_rows + above)
    table = grid.as_table(source, rows, header_rows, lines - skip_rows - above)
    table.attrs |= {"separator": separator, "header_prefix": prefix}
    return table


def _dialect(lines: list[str], sep: str | None) -> tuple[str, str | None]:
    """The separator and the escape character. A file of one column gets one that it lacks."""
    # The spaces and commas of one embedding would outnumber all the real separators.
    lines = _VECTOR.sub("vector", "".join(lines)).splitlines(keepends=True)
    longest = _SAMPLE_CHARACTERS // 4
    sample = "".join(line[:longest].replace("\0", "").rstrip("\n") + "\n" for line in lines)[
        :_SAMPLE_CHARACTERS
    ]
    found = clevercsv.Detector().detect(sample, [sep] if sep else list(",;\t| ")) if lines else None
    separator = sep or (found and found.delimiter) or ","
    if not sep and lines and separator not in lines[0] and _is_one_column(lines, separator):
        separator = "\x1f"
    return separator, "\\" if found and found.escapechar == "\\" and found.quotechar else None


def _is_one_column(lines: list[str], separator: str) -> bool:
    """Whether a lone word on top names one column of cells such as 1,5, and is no title."""
    rows = [line.strip().split(separator) for line in lines[1:60] if line.strip()]
    if any(
        len(row) > 1 and headers.names_values(row, rows[i + 1 :]) for i, row in enumerate(rows[:20])
    ):
        return False
    return separator in " |" or max(map(len, rows), default=0) <= 2


def _is_commented_header(lines: list[str], separator: str) -> bool:
    """Whether the first line is a header behind a #, as NumPy writes it."""
    if len(lines) < 2 or not lines[0].startswith("#"):
        return False
    tidy = [line.strip() for line in [_COMMENT_SIGN.sub("", lines[0]), *lines[1:]]]
    comment, first, *below = csv.reader(tidy, delimiter=separator, skipinitialspace=True)
    return (
        len(comment) == len(first)
        and (len(first) > 1 or len(comment[0].split()) == 1)
        and (headers.names_values(comment, below) and not headers.names_values(first, below))
    )


def _rows(
    source: str, lines: Iterator[str], separator: str, escape: str | None, above: int
) -> Iterator[grid.Row]:
    if separator == " ":
        lines = (line.strip(" \n") + "\n" for line in lines)
    reader = csv.reader(
        lines, delimiter=separator, escapechar=escape, skipinitialspace=True, strict=True
    )
    line, width, limit = above, 0, csv.field_size_limit(_LONGEST_CELL)
    doubtful = 0
    try:
        for cells in reader:
            line, before = above + reader.line_num, line
            if line > before + 1 and "".join(cells).count(separator) >= max(len(cells) - 1, 1):
                grid.remark(
                    source, f"lines {before + 1} to {line} are one row", "is a quote astray?"
                )
            if width and cells and cells[0][:1] == "#" and _is_comment(cells, width):
                doubtful += len(cells) == width
                continue
            width = len(cells) or width
            yield line, cells
        if doubtful:
            grid.remark(source, f"passed over rows that start with #, as comments: {doubtful:,}")
    except csv.Error as error:
        raise InputError(f"{source}, line {line + 1}: {error}", "check its quotes") from None
    finally:
        csv.field_size_limit(limit)


def _is_comment(cells: list[str], width: int) -> bool:
    """Whether a row that starts with # is a comment, and not a colour, a rank or an error."""
    return len(cells) != width or bool(re.match(r"#+( \D|$)", cells[0]))
