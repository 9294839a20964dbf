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
_QUOTED_CELL = re.compile(r'(^|[,;\t|\n])"')
_QUOTED_NAME = re.compile(r"(.*[,;\t|])?'[^']+'[,;\t|\n]")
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
    marks, prefix = _marks(head[above:], sep), ""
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


def _marks(head: list[str], sep: str | None) -> dict[str, Any]:
    """The options of `csv.reader`. A file of one column gets a separator that it lacks."""
    # The spaces and commas of one embedding would outnumber all the real separators.
    lines = _VECTOR.sub("vector", "".join(head).replace("\0", "")).splitlines()
    sample = "".join(f"{line[: _SAMPLE_CHARACTERS // 4]}\n" for line in lines)[:_SAMPLE_CHARACTERS]
    found = clevercsv.Detector().detect(sample, list(sep or ",;\t| "))
    escape = "\\" if found and found.escapechar == "\\" and found.quotechar else None
    likely = sep or (found and found.delimiter) or ","
    # Apostrophes go first where nothing else is a quote, if they were detected or enclose a name.
    named, double = _QUOTED_NAME.match(sample), _QUOTED_CELL.search(sample)
    single = named or (found and found.quotechar == "'")
    quotes = '"' if double and not named else "'\"" if single and not double else "\"'"
    # Titles and line breaks in cells mislead the detector, so its answer has to give even rows.
    for separator in sep or f"{likely}\t;|,":
        splits = {quote: _split(lines, separator, quote) for quote in quotes}
        quote, rows = max(splits.items(), key=lambda split: _evenness(split[1]))
        if _evenness(rows) > 0.5 and not _is_one_column(rows, separator):
            return {"delimiter": separator, "quotechar": quote, "escapechar": escape}
    alone = not sep and _is_one_column([line.strip().split(likely) for line in lines], likely)
    return {"delimiter": "\x1f" if alone else likely, "escapechar": escape}


def _split(lines: list[str], separator: str, quote: str) -> list[list[str]]:
    tidy = (line.strip(" ") + "\n" for line in lines)
    rows = csv.reader(
        tidy, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True
    )
    try:
        return list(islice(filter(None, rows), 60))
    except csv.Error:
        return []


def _evenness(rows: list[list[str]]) -> float:
    """The share of the rows that have the commonest number of cells, if that is above one."""
    widths = list(map(len, rows))
    return max((widths.count(x) / len(widths) for x in set(widths) if x > 1), default=0)


def _is_one_column(rows: list[list[str]], separator: str) -> bool:
    """Whether a lone word on top names one column of cells such as 1,5, and is no title."""
    if not rows or len(rows[0]) > 1 or separator == "\t":
        return False
    if any(len(x) > 1 and headers.names_values(x, rows[i + 1 :]) for i, x in enumerate(rows[:21])):
        return False
    return separator in " |" or max(map(len, rows[:60])) <= 2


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
    line, width, doubtful = above, 0, 0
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


def _is_comment(cells: list[str], width: int) -> bool:
    """Whether a row that starts with # is a comment, and not a colour, a rank or an error."""
    return len(cells) != width or bool(re.match(r"#+( \D|$)", cells[0]))
