"""Files as data frames. Delimited text stays text here, in one spelling; its types come later."""

import csv
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pyarrow import ArrowException, parquet

from specmmd._core.progress import counted
from specmmd._tables import limits
from specmmd._tables.text import listing

_LAYOUT = "if a title stands above the header pass --skip-rows N, or else name the --sep"
_CELLS_AT_A_TIME = 2**20


@dataclass(frozen=True)
class Dialect:
    sep: str | None = None
    decimal: str = "."
    thousands: str = ""
    encoding: str = "utf-8-sig"
    skip_rows: int = 0
    date_format: str | None = None
    na_values: Sequence[str] = ()


def read(path: Path, dialect: Dialect) -> pd.DataFrame:
    """Rows are numbered from 1, unless the file has names for them."""
    if not path.is_file():
        raise ValueError(f"{path} is not a file" if path.exists() else f"there is no file {path}")
    if path.stat().st_size == 0:
        raise ValueError(f"{path} is empty")
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".json", ".npz", ".gz", ".zip"):
        raise ValueError(f"{path}: save {suffix} files as plain CSV, TSV, Parquet or .npy first")
    if suffix in (".parquet", ".pq", ".npy"):
        table = _read_array(path) if suffix == ".npy" else _read_parquet(path)
    else:
        table = _read_text(path, dialect)
    if table.empty:
        raise ValueError(f"{path} has no rows of data")
    if isinstance(table.index, pd.RangeIndex):
        table.index = pd.RangeIndex(1, len(table) + 1)
    return table


def _read_array(path: Path) -> pd.DataFrame:
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise ValueError(f"{path} is not a .npy array of plain values ({error})") from None
    if array.ndim not in (1, 2):
        raise ValueError(f"{path} has shape {array.shape}; save it as (rows, columns)")
    limits.require_within(str(path), len(array), array.shape[1] if array.ndim == 2 else 1)
    return pd.DataFrame(np.asarray(array, array.dtype.newbyteorder("=")))


def _read_parquet(path: Path) -> pd.DataFrame:
    try:
        about = parquet.read_metadata(path)
        limits.require_within(str(path), about.num_rows, about.num_columns)
        return pd.read_parquet(path)
    except ArrowException as error:
        raise ValueError(f"{path} is not a readable Parquet file ({error})") from None


def _read_text(path: Path, dialect: Dialect) -> pd.DataFrame:
    try:
        with path.open(encoding=dialect.encoding, newline="") as file:
            cells = pd.concat(counted(path.name, _blocks(path, file, dialect)), ignore_index=True)
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"{path} cannot be decoded ({error}); name its --encoding, such as cp1252 or utf-16"
        ) from None
    except pd.errors.ParserError as error:
        cause = str(error).removeprefix("Error tokenizing data. C error:").strip()
        raise ValueError(f"{path}: {cause}; mend that line, or {_LAYOUT}") from None
    filled = cells != ""
    if blank := int((~filled.any(axis=1)).sum()):
        warnings.warn(f"{path}: passed over rows with every cell empty: {blank:,}", stacklevel=1)
    cells = cells.loc[filled.any(axis=1), filled.any(axis=0)]
    if len(cells) < 2:
        raise ValueError(f"{path} has no rows below its header")
    names, table = cells.iloc[0].tolist(), cells.iloc[1:].reset_index(drop=True)
    _require_header(path, names, table)
    if not names[0]:
        names[0], table.index = "Unnamed: 0", pd.Index(table.iloc[:, 0], name=None)
    if (
        dialect.na_values
        or dialect.date_format
        or (dialect.decimal, dialect.thousands) != (".", "")
    ):
        table = table.apply(_respell, args=(path, dialect))
    return table.set_axis(names, axis=1)


def _blocks(path: Path, file: Any, dialect: Dialect) -> Iterator[pd.DataFrame]:
    for _ in range(dialect.skip_rows):
        if not file.readline():
            break
    start, header = file.tell(), file.readline(2**23)
    while header and not header.strip():
        start, header = file.tell(), file.readline(2**23)
    if not header:
        raise ValueError(f"{path} has no header and no rows")
    if "\0" in header:
        raise UnicodeError("it has zero bytes")
    separator = dialect.sep or _separator(header)
    limits.require_within(str(path), 1, header.count(separator) + 1)
    file.seek(start)
    options: Any = {"header": None, "dtype": "string[pyarrow]", "na_filter": False}
    step, rows = _CELLS_AT_A_TIME // (header.count(separator) + 1), 0
    for block in pd.read_csv(file, sep=separator, chunksize=step, skipinitialspace=True, **options):
        rows += len(block)
        limits.require_within(str(path), rows - 1, block.shape[1])
        yield block.fillna("").apply(lambda column: column.str.strip())


def _separator(header: str) -> str:
    try:
        return csv.Sniffer().sniff(header[:2000], delimiters=",;\t|").delimiter
    except csv.Error:
        return ","  # A single column.


def _require_header(path: Path, names: list[str], rows: pd.DataFrame) -> None:
    if "" in names[1:]:
        raise ValueError(
            f"{path}: the header ({listing(names)}) leaves a column unnamed; {_LAYOUT}"
        )
    if rows.iloc[:20, 0].str.contains("[;\t|]").all() and (len(names) == 1 or len(rows) > 20):
        raise ValueError(f"{path} has rows such as {listing(rows.iloc[:1, 0])}; {_LAYOUT}")
    numbers = pd.to_numeric(pd.Series(names).str.replace(",", "."), errors="coerce").dropna()
    # Wavelengths and years make numeric headers too, but they come in order.
    ordered = numbers.is_unique and len(numbers) > 1
    ordered &= numbers.is_monotonic_increasing or numbers.is_monotonic_decreasing
    if 2 * len(numbers) > len(names) and not ordered and names != ["0"]:
        raise ValueError(
            f"{path} starts with data ({listing(names)}); add a header that names them"
        )


def _respell(text: pd.Series, path: Path, dialect: Dialect) -> pd.Series:
    """Numbers with a point and no grouping, dates as in ISO 8601, and missing values blank."""
    text = text.mask(text.isin(dialect.na_values), "")
    if dialect.date_format:
        dates = pd.to_datetime(text, format=dialect.date_format, errors="coerce", utc=True)
        if 2 * dates.count() > (text != "").sum():
            return text.mask(dates.notna(), dates.astype("string"))
    decimal, thousands = re.escape(dialect.decimal), re.escape(dialect.thousands)
    if dialect.thousands:
        grouped = text.str.fullmatch(
            rf"[-+]?[0-9]{{1,3}}({thousands}[0-9]{{3}})+({decimal}[0-9]*)?"
        )
        text = text.mask(grouped, text.str.replace(dialect.thousands, ""))
    elif dialect.decimal == ",":
        pointed = text[text.str.fullmatch(r"[-+]?[0-9]*\.[0-9]+")]
        if len(pointed) and pointed.str.fullmatch(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}").all():
            raise ValueError(
                f"{path} has {pointed.iloc[0]!r}, which is ambiguous with --decimal ,; pass "
                "--thousands . or give --decimal once for each file"
            )
    fraction = rf"^([-+]?[0-9]*){decimal}([0-9]+(?:[eE][-+]?[0-9]+)?)$"
    return text.str.replace(fraction, r"\1.\2", regex=True)
