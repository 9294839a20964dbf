"""Rows of cells as a table: where its header is, and which rows are no data."""

import re
import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, takewhile, tee
from typing import Any, Final

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from specmmd._core.messages import InputError, InputWarning, Option, Phrase, Text
from specmmd._core.progress import counted
from specmmd._tables import headers, limits
from specmmd._tables.frames import ROW_NAMES
from specmmd._tables.text import NUMBER, TEXT, TOTAL, listing

# A row's cells, after the number of the line on which it ends.
Row = tuple[int, list[str]]
# The names of the columns, after the number of the line below which the data start.
Header = Row

_HEAD = 200
_ROWS_TO_ADD = 8
_CELLS_AT_A_TIME = 2**16
_LAYOUT: Final = "mend it, or pass {} if the table ends above it, or check {skip_rows} and {sep}"
_WORDS = r"[^\d\s.,+-]"
_RULE = re.compile(r"[-+=:]*(---|===)[-+=:]*")


@dataclass(frozen=True)
class Dialect:
    """How a file is laid out. What is None is found from the file."""

    sep: str | None = None
    encoding: str = "utf-8"
    skip_rows: int = 0
    header_rows: int | None = None
    sheet: str | None = None
    skip_footer: int = 0

    def trimmed(self, lines: Iterable[Any]) -> Iterator[Any]:
        """The lines without those that are to be skipped, at either end."""
        kept, ahead = tee(islice(lines, self.skip_rows, None))
        return (line for line, _ in zip(kept, islice(ahead, self.skip_footer, None), strict=False))


def as_table(source: str, rows: Iterator[Row], dialect: Dialect, lines: int = 0) -> pd.DataFrame:
    """A frame of text. Whatever is passed over or assumed is said in a warning.

    ``lines`` is how many there are, if that is known beforehand.
    """
    head = [(line, [cell.strip() for cell in cells]) for line, cells in islice(rows, _HEAD)]
    filled = [row for row in head if any(row[1])]
    if not filled:
        raise InputError(f"{source} has no header and no rows")
    # Markdown and database shells draw a line under the header.
    may_be_ruled = len(filled) > 2 and len(filled[0][1]) > 1 and dialect.header_rows != 2
    if may_be_ruled and _RULE.fullmatch("".join(filled[1][1])):
        head.remove(filled.pop(1))
    line, names = _header(source, filled, [n for n, x in head if not any(x)], dialect.header_rows)
    limits.require_within(source, max(lines - 1, 1), len(names))
    body = chain((row for row in head if row[0] > line), rows)
    data = _data_rows(source, body, names, dialect.skip_footer)
    blocks = list(counted(source, _blocks(source, data, len(names))))
    if not blocks:
        raise InputError(f"{source} has no rows below its header")
    table = pa.concat_tables(blocks).to_pandas(types_mapper={pa.string(): TEXT}.get)
    table = _without_totals(source, table)
    kept = [j for j, name in enumerate(names) if name or (table.iloc[:, j] != "").any()]
    table = table.iloc[:, kept].set_axis([names[j] or f"Unnamed: {j}" for j in kept], axis=1)
    if table.columns[0] == ROW_NAMES[1] and not table.iloc[:, 0].is_unique:
        raise InputError(f"{source}: the rows have one field more than the header", "add its name")
    if table.columns[0] in ROW_NAMES:
        table.index = pd.Index(table.iloc[:, 0].array)
    table.attrs["named"] = line >= filled[0][0]
    return table


def _header(source: str, rows: list[Row], gaps: list[int], count: int | None) -> Header:
    width = Counter(len(cells) for _, cells in rows[len(rows) // 2 :]).most_common(1)[0][0]
    body = [cells for _, cells in rows if len(cells) == width]
    used = [j for j in range(width) if any(cells[j] for cells in body[len(body) // 2 :])]
    start = _after_titles(rows, width, used) if count is None else 0
    # A number of header rows is counted from the top, so advice on it has to skip the titles.
    skip = Phrase("{} ", Option("skip_rows", rows[start - 1][0])) if start else ""
    if headers.is_table([cells for _, cells in rows[:start]]):
        remedy = Phrase("pass {}for the second, or {skip_footer} for the first", skip)
        raise InputError(f"{source} has two tables, the second from line {rows[start][0]}", remedy)
    if start:
        remark(source, f"passed over the lines above the header: {start}")
    line, first = rows[start]
    # The header of a second table, below an empty row, would make this one look like data.
    end = next((gap for gap in gaps if gap > rows[: start + 11][-1][0]), np.inf)
    below = [cells for n, cells in rows[start + 1 :] if len(cells) == width and n < end]
    # R writes no name above the names of the rows.
    if len(first) == width - 1 > 1 and first[-1] and width - 1 in used:
        first = [ROW_NAMES[1], *first]
    if count is None:
        where = f"{source}, line {line}"
        count = int(len(first) != width or headers.is_header(where, first, below, skip))
        data = below[min(4, len(below) // 3 + 1) :] if len(first) == width else []
        if count and (units := list(takewhile(lambda x: headers.are_units(x, data), below[:4]))):
            remedy = Phrase(
                "pass {}{} to pass over them, {}{} to keep them, or {} if they are the names",
                *(skip, Option("header_rows", 1 + len(units)), skip, Option("header_rows", 1)),
                Option("skip_rows", line),
            )
            shown = f"line {rows[start + 1][0]}: {listing(filter(None, units[0]), 3)}"
            raise InputError(f"{source}, {shown} may be more of the header, or data", remedy)
        if not count:
            remedy = Phrase("pass {} if its first row is one", Option("header_rows", 1))
            remark(source, "found no header", remedy)
    if not count:
        filled = [j in used or any(row[j] for row in body) for j in range(width)]
        return line - 1, [str(j) if filled[j] else "" for j in range(width)]
    return rows[min(start + count, len(rows)) - 1][0], first


def _after_titles(rows: list[Row], width: int, used: list[int]) -> int:
    """The first row that spans the table, if it is the header and only titles precede it."""
    for index, (_, cells) in enumerate(rows[: _HEAD // 2]):
        if len(cells) >= width and sum(bool(cells[j]) for j in used[1:]) > (len(used) - 1) / 2:
            below = [cells for _, cells in rows[index + 1 :] if len(cells) == width]
            lone = all(sum(map(bool, cells)) == 1 for _, cells in rows[:index])
            return index if headers.names_values(cells, below) or (lone and width > 2) else 0
    return 0


def _data_rows(
    source: str, rows: Iterator[Row], names: list[str], skipped: int
) -> Iterator[list[str]]:
    """The rows at the width of the header, without empty ones and the notes below them."""
    width, needed = len(names), max(j for j, name in enumerate(names) if name or not j) + 1
    # Files that were joined repeat their header. A row of numbers may equal one by chance.
    repeated_header = names if width > 1 and any(map(str.isalpha, "".join(names))) else None
    above, gap, notes, empty = deque[list[str]](maxlen=60), list[str](), list[Row](), 0
    for line, cells in rows:
        if not (text := "".join(cells)).replace("-", "").strip():
            gap.append(text)
            continue
        if cells == repeated_header:
            continue
        apart, short = bool(gap and above and needed > 1), len(cells) < needed
        misfits = short or bool("".join(cells[width:]).strip())
        anew = apart and headers.starts_anew(cells, list(above))
        # A note is a lone cell. If its row is full, it takes more to tell it from data.
        note = _WORDS if short or anew else r"[^\W\d](:| \w)" if apart else r"^(Source|Note)s?: "
        lone = needed > 1 and text in cells and re.search(note, text) and text not in chain(*above)
        # A comma may split the notes that follow it.
        if lone or (anew and 0 < len(notes) < limits.LEAST_ROWS and not re.search(r"\d", text)):
            notes.append((line, cells))
        elif notes or misfits or anew:
            last = max((number for number, _ in rows), default=line)
            line, cells = notes[0] if notes else (line, cells)
            what = f"{len(cells)} fields under a header of {width} ({listing(names, 3)})"
            if apart or len(cells) == width:
                what = f"{listing(filter(None, cells), 3)} starts a footer, or there are two tables"
            footer = Option("skip_footer", skipped + last - line + 1)
            raise InputError(f"{source}, line {line}: {what}", Phrase(_LAYOUT, footer))
        else:
            # With one column, a blank line before the end is how a missing value is written.
            if width == 1:
                yield from ([cell] for cell in gap)
            else:
                empty += len(gap)
            gap.clear()
            above.append(cells if len(cells) == width else (cells + [""] * width)[:width])
            yield above[-1]
    if empty + len(gap):
        remark(source, f"passed over empty rows: {empty + len(gap):,}")
    if notes:
        shown = listing(", ".join(filter(None, cells)) for _, cells in notes)
        remark(source, f"passed over the lines below the table: {shown}")


def _blocks(source: str, rows: Iterator[list[str]], width: int) -> Iterator[pa.Table]:
    count, step = 0, max(256, _CELLS_AT_A_TIME // width)
    while block := list(chain.from_iterable(islice(rows, step))):
        limits.require_within(source, count := count + len(block) // width, width)
        cells = compute.utf8_trim_whitespace(pa.array(block, pa.string()))
        yield pa.table({str(j): cells.take(np.arange(j, len(cells), width)) for j in range(width)})


def _without_totals(source: str, table: pd.DataFrame) -> pd.DataFrame:
    while len(table) > 1:
        last = table.iloc[-1, :3].tolist()
        place, label = next(((j, cell) for j, cell in enumerate(last) if cell), (0, ""))
        if not re.fullmatch(TOTAL, label) or (table.iloc[:, place] == label).sum() > 1:
            break
        remark(source, f"passed over the last row, {label!r}")
        table = table.iloc[:-1]
    if len(table) > _ROWS_TO_ADD and table.iloc[-1, 0] == "" and _ends_in_sums(table):
        remark(source, "passed over the last row, which holds the sums of the others")
        return table.iloc[:-1]
    return table


def _ends_in_sums(table: pd.DataFrame) -> bool:
    """Whether most numbers in the last row are their column's sum, as a spreadsheet adds them."""
    sums = []
    for _, column in table.items():
        if re.fullmatch(NUMBER, column.iloc[-1]):
            values = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
            above = values[:-1][np.isfinite(values[:-1]) & (values[:-1] != 0)]
            close = np.isclose(values[-1], above.sum(), rtol=1e-6, atol=0)
            sums.append(close and len(above) >= _ROWS_TO_ADD and values[-1] not in above)
    return 2 * sum(sums) > len(sums)


def remark(source: str, what: str, remedy: Text = "") -> None:
    warnings.warn(InputWarning(f"{source}: {what}", remedy), stacklevel=1)
