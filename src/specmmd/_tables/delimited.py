"""Delimited text as rows of cells. CleverCSV finds the dialect."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import clevercsv
import pandas as pd

from specmmd._core.messages import InputError, Option, Phrase
from specmmd._tables import headers
from specmmd._tables.grid import Dialect, Row, as_table, remark

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 4000
_COMMENT_SIGN = re.compile(r"^# *(?=\w)")
_VECTOR = re.compile(r"\[[-+.,eE\d\s]{7,}(?:\]|\Z)")
_QUOTED = re.compile(r"""(?<![^,;\t|\n])(["'])(?:(?!\1).|\1\1)*+\1(?![^,;\t|\n])""", re.DOTALL)
_LONGEST_CELL = 2**27
_UNEXPECTED = {".tsv": ",;| ", ".tab": ",;| ", ".csv": " "}


def read_delimited(
    source: str, file: Iterator[str], dialect: Dialect, suffix: str, lines: int
) -> pd.DataFrame:
    head, sep = list(islice(file, _SAMPLE_LINES)) or [""], dialect.sep
    head[0] = head[0].removeprefix("\ufeff")
    if "\0" in head[0]:
        raise UnicodeError("it has zero bytes")
    if re.match(r'\[?\{"[^"]*": ?', head[0]):
        raise InputError(f"{source} holds JSON", "pass it as a file whose name ends in .json")
    # Excel's line that names the separator, the fence of a code block, and comments.
    above = 0
    while above < len(head) and re.match(r'#|"?sep=.|```|\s*$', head[above]):
        if told := re.match('"?sep=(.)', head[above]):
            sep = sep or told[1]
        above += 1
        head += islice(file, 1)
    if suffix in (".tsv", ".tab") and "\t" in "".join(head[above : above + 1]).strip():
        sep = sep or "\t"
    marks, prefix = _marks("".join(head[above:]), sep), ""
    separator = marks["delimiter"]
    if above and _is_commented_header(head[above - 1 : above + 60], separator):
        above -= 1
        header = _COMMENT_SIGN.sub("", head[above])
        prefix, head[above] = head[above].removesuffix(header), header
    rows = _rows(source, chain(head[above:], file), marks, dialect.skip_rows + above)
    table = as_table(source, rows, dialect, lines - dialect.skip_rows - above)
    if not sep and table.shape[1] > 1 and separator in _UNEXPECTED.get(suffix, ""):
        remedy = Phrase("pass {} if it is one column", Option("sep", "tab"))
        remark(source, f"split at {separator!r}, which is unusual in a {suffix} file", remedy)
    table.attrs |= {"separator": separator, "header_prefix": prefix}
    return table


def _marks(head: str, sep: str | None) -> dict[str, Any]:
    """The options of `csv.reader`. A file of one column gets a separator that it lacks."""
    # The spaces and commas of one embedding or paragraph would outnumber the real separators.
    head = _VECTOR.sub("vector", head)
    lines = _QUOTED.sub(lambda cell: re.sub(r"[\s,;|]", "_", cell[0]), head).splitlines()
    sample = "".join(line[: _SAMPLE_CHARACTERS // 4].replace("\0", "") + "\n" for line in lines)
    found = clevercsv.Detector().detect(sample[:_SAMPLE_CHARACTERS], list(sep or ",;\t| "))
    separator = sep or (found and found.delimiter) or ","
    if not sep and lines and separator not in lines[0] and _is_one_column(lines, separator):
        separator = "\x1f"
    # An apostrophe is a quote only if it encloses whole cells.
    quote = "'" if found and found.quotechar == "'" and "'" in _QUOTED.findall(head) else '"'
    escape = "\\" if found and found.escapechar == "\\" and found.quotechar else None
    return {"delimiter": separator, "quotechar": quote, "escapechar": escape}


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


def _rows(source: str, lines: Iterator[str], marks: dict[str, Any], above: int) -> Iterator[Row]:
    if (separator := marks["delimiter"]) == " ":
        lines = (line.strip(" \n") + "\n" for line in lines)
    reader = csv.reader(lines, skipinitialspace=True, strict=True, **marks)
    line, width, limit = above, 0, csv.field_size_limit(_LONGEST_CELL)
    doubtful = 0
    try:
        for cells in reader:
            line, before = above + reader.line_num, line
            if line > before + 1 and "".join(cells).count(separator) >= max(len(cells) - 1, 1):
                remark(source, f"lines {before + 1} to {line} are one row", "is a quote astray?")
            if width and cells and cells[0][:1] == "#" and _is_comment(cells, width):
                doubtful += len(cells) == width
                continue
            width = len(cells) or width
            yield line, cells
        if doubtful:
            remark(source, f"passed over rows that start with #, as comments: {doubtful:,}")
    except csv.Error as error:
        raise InputError(f"{source}, line {line + 1}: {error}", "check its quotes") from None
    finally:
        csv.field_size_limit(limit)


def _is_comment(cells: list[str], width: int) -> bool:
    """Whether a row that starts with # is a comment, and not a colour, a rank or an error."""
    return len(cells) != width or bool(re.match(r"#+( \D|$)", cells[0]))
