"""Files as data frames. Delimited text stays text here, in one spelling; its types come later."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from pyarrow import ArrowException, parquet

from specmmd._compare.tables import delimited, limits
from specmmd._compare.tables.text import NUMBER

_GROUPED = r"[-+]?[1-9][0-9]{{0,2}}(?:{0}[0-9]{{3}})+"


@dataclass(frozen=True)
class Dialect:
    sep: str | None = None
    decimal: str | None = None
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
        table, separator = _read_array(path) if suffix == ".npy" else _read_parquet(path), ""
    else:
        table, separator = delimited.read(path, dialect.encoding, dialect.skip_rows, dialect.sep)
    if table.empty:
        raise ValueError(f"{path} has no rows of data")
    if table.index.equals(pd.RangeIndex(len(table))):
        table.index = pd.RangeIndex(1, len(table) + 1)
    for place in range(table.shape[1] if dialect != Dialect() or separator == ";" else 0):
        table.isetitem(place, _respell(table.iloc[:, place], path, dialect, separator))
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
        table = pd.read_parquet(path)
    except ArrowException as error:
        raise ValueError(f"{path} is not a readable Parquet file ({error})") from None
    # A named index is a column of the file like any other.
    levels = [name for name in table.index.names if name is not None and name not in table]
    return pd.concat([table.index.to_frame()[levels], table], axis=1) if levels else table


def _respell(column: pd.Series, path: Path, dialect: Dialect, separator: str) -> pd.Series:
    """Numbers with a point and no grouping, dates as in ISO 8601, and missing values as such."""
    words = [word.replace(dialect.decimal or ".", ".") for word in dialect.na_values]
    sentinels = [float(word) for word in words if re.fullmatch(NUMBER, word)]
    if pd.api.types.is_any_real_numeric_dtype(column):
        return column.mask(column.isin(sentinels))
    if pd.api.types.infer_dtype(column) != "string":
        return column
    text = column.astype("string[pyarrow]").fillna("")
    text = text.mask(text.isin(dialect.na_values), "")
    if dialect.date_format:
        try:
            dates = pd.to_datetime(text, format=dialect.date_format, errors="coerce", utc=True)
        except (re.error, ValueError) as error:
            raise ValueError(
                f"--date-format {dialect.date_format} is no format ({error})"
            ) from None
        if 2 * dates.count() > (text != "").sum():
            return text.mask(dates.notna(), dates.astype("string"))
    text = _respell_numbers(text, path, dialect, separator)
    if sentinels:
        numbers = text.where(text.str.fullmatch(NUMBER)).astype("double[pyarrow]")
        text = text.mask(numbers.isin(sentinels), "")
    return text


def _respell_numbers(text: pd.Series, path: Path, dialect: Dialect, separator: str) -> pd.Series:
    pointed = text[text.str.fullmatch(r"[-+]?[0-9]*\.[0-9]+")]
    # One value such as 0.5 shows that this column's points are decimal ones, as in another file.
    may_be_grouped = pointed.str.fullmatch(_GROUPED.format(r"\.")).all()
    decimal = re.escape(dialect.decimal or ("," if dialect.thousands == "." else "."))
    european = dialect.decimal == "," or (separator == ";" and dialect.decimal is None)
    if dialect.thousands and (may_be_grouped or dialect.thousands != "."):
        pattern = _GROUPED.format(re.escape(dialect.thousands)) + f"(?:{decimal}[0-9]*)?"
        text = text.mask(text.str.fullmatch(pattern), text.str.replace(dialect.thousands, ""))
    elif european and may_be_grouped and len(pointed):
        raise ValueError(
            f"{path} has {pointed.iloc[0]!r}, whose point may group thousands; pass --thousands . "
            "if it does, and otherwise --decimal . for that file"
        )
    if decimal != ",":
        return text
    return text.str.replace(r"^([-+]?[0-9]*),([0-9]+(?:[eE][-+]?[0-9]+)?)$", r"\1.\2", regex=True)
