"""Delimited text as a frame of text, with its header checked."""

import csv
import warnings
from collections.abc import Iterator
from itertools import accumulate, chain, dropwhile, islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from specmmd._compare.tables import limits
from specmmd._compare.tables.text import NUMBER, listing
from specmmd._core.progress import counted

_LAYOUT = "if a title stands above the header pass --skip-rows N, or else name the --sep"
_ROW_NAMES = "(row names)"
_CELLS_AT_A_TIME = 2**18


def read(path: Path, encoding: str, skip_rows: int, sep: str | None) -> tuple[pd.DataFrame, str]:
    """The table, and the separator that it has."""
    try:
        with path.open(encoding=encoding, newline="") as file:
            separator, header, blocks = _parse(path, file, skip_rows, sep)
            cells = pa.concat_tables(counted(path.name, blocks))
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"{path} cannot be decoded ({error}); name its --encoding, such as cp1252 or utf-16"
        ) from None
    table = cells.to_pandas(types_mapper={pa.string(): pd.StringDtype("pyarrow")}.get)
    filled = (table != "").to_numpy(bool)
    blank = ~filled.any(axis=1)
    if blank.all():
        raise ValueError(f"{path} has no rows below its header")
    # With one column, a blank line before the end is how a missing value is written.
    blank &= (len(header) > 1) | np.minimum.accumulate(blank[::-1])[::-1]
    if blank.any():
        warnings.warn(f"{path}: passed over empty rows: {blank.sum():,}", stacklevel=1)
    kept = filled.any(axis=0) | (np.array(header) != "")
    table = table.loc[~blank, kept].reset_index(drop=True)
    names = [name for name, keep in zip(header, kept, strict=True) if keep]
    _require_header(path, names, table, sep)
    if names[0] in ("", _ROW_NAMES):
        names[0], table.index = names[0] or "Unnamed: 0", pd.Index(table.iloc[:, 0].array)
    return table.set_axis(names, axis=1), separator


def _parse(
    path: Path, file: TextIO, skip_rows: int, sep: str | None
) -> tuple[str, list[str], Iterator[pa.Table]]:
    lines = enumerate(islice(file, skip_rows, None), skip_rows)
    above, first = next(dropwhile(lambda line: not line[1].strip(" \t,;\r\n"), lines), (0, ""))
    if not first:
        raise ValueError(f"{path} has no header and no rows")
    if "\0" in first:
        raise UnicodeError("it has zero bytes")
    separator = sep or ("\t" if path.suffix.lower() == ".tsv" and "\t" in first else _sniff(first))
    reader = csv.reader(
        chain([first], file), delimiter=separator, skipinitialspace=separator != " ", strict=True
    )

    def rows() -> Iterator[list[str]]:
        line = above
        try:
            for row in reader:
                line, before = above + reader.line_num, line
                if line > before + 1 and "".join(row).count(separator) >= max(width - 1, 1):
                    remark = f"lines {before + 1} to {line} are one row; is a quote astray?"
                    warnings.warn(f"{path}: {remark}", stacklevel=1)
                yield row
        except csv.Error as error:
            raise ValueError(f"{path}, line {line + 1}: {error}; check its quotes") from None

    width = first.count(separator) + 1
    limits.require_within(str(path), 1, width)
    source = rows()
    header = [name.strip() for name in next(source)]
    second = next(source, [])
    # R writes no name above the names of the rows.
    if len(second) == len(header) + 1 > 2 and second[-1].strip() and header[-1]:
        header.insert(0, _ROW_NAMES)
    width = len(header)
    _require_few_lines(path, width, above + 1)

    def fitted(row: list[str]) -> list[str]:
        if "".join(row[width:] if len(row) > width else row).strip():
            raise ValueError(
                f"{path}, line {above + reader.line_num}: {len(row)} fields under a header of "
                f"{width} ({listing(header, 3)}); mend that line, or {_LAYOUT}"
            )
        return (row + [""] * width)[:width]

    def blocks() -> Iterator[pa.Table]:
        even = (row if len(row) == width else fitted(row) for row in chain([second], source))
        count = 0
        while block := list(islice(even, max(256, _CELLS_AT_A_TIME // width))):
            limits.require_within(str(path), count := count + len(block), width)
            cells = compute.utf8_trim_whitespace(pa.array(list(chain(*block)), pa.string()))
            yield pa.table(
                {str(j): cells.take(np.arange(j, len(cells), width)) for j in range(width)}
            )

    return separator, header, blocks()


def _require_few_lines(path: Path, width: int, above: int) -> None:
    """Counting line ends is a hundred times quicker than parsing up to the limit."""
    with path.open("rb") as file:
        for lines in accumulate(
            piece.count(b"\n") for piece in iter(lambda: file.read(2**22), b"")
        ):
            limits.require_within(str(path), lines - above, width)


def _sniff(header: str) -> str:
    try:
        return csv.Sniffer().sniff(header[:2000], delimiters=",;\t|").delimiter
    except csv.Error:
        return ","  # A single column.


def _require_header(path: Path, names: list[str], rows: pd.DataFrame, sep: str | None) -> None:
    if "" in names[1:]:
        raise ValueError(
            f"{path}: the header ({listing(names)}) leaves a column unnamed; {_LAYOUT}"
        )
    if names[0] == _ROW_NAMES and not rows.iloc[:, 0].is_unique:
        raise ValueError(f"{path}: the rows have one field more than the header; {_LAYOUT}")
    if len(names) == 1 and sep is None and rows.iloc[1:20, 0].str.contains("[;\t|]").mean() > 0.9:
        raise ValueError(f"{path} has rows such as {listing(rows.iloc[1:2, 0])}; {_LAYOUT}")
    header = pd.Series(names).str.replace(",", ".")
    numeric = header.str.fullmatch(NUMBER).to_numpy(bool)
    if 2 * numeric.sum() <= len(names) or names == ["0"]:
        return
    # Wavelengths and years make numeric headers too, but come in order, or beside real names.
    numbers = header[numeric].astype(float)
    ordered = numbers.is_monotonic_increasing or numbers.is_monotonic_decreasing
    ordered &= len(numbers) > (1 if (numbers % 1 == 0).all() else 7)
    named = any((rows.iloc[:, j] != names[j]).all() for j in np.flatnonzero(~numeric))
    if not numbers.is_unique or not (ordered or (named and (numbers % 1 == 0).all())):
        raise ValueError(
            f"{path} starts with data ({listing(names)}); add a header that names them"
        )
