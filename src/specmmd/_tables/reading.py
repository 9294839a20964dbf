"""Files as data frames. Text stays text here; what a column holds is decided later."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import re
import sys
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pyarrow import ArrowException

from specmmd._core.messages import InputError, InputWarning, Phrase
from specmmd._tables import grid, limits
from specmmd._tables.frames import FILE
from specmmd._tables.text import listing

STANDARD_INPUT = Path("-")

_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ARROW = {".parquet": "parquet", ".pq": "parquet", ".feather": "ipc", ".arrow": "ipc"}


@dataclass(frozen=True)
class Dialect:
    """How a file is laid out. What is None is found from the file."""

    sep: str | None = None
    encoding: str = "utf-8"
    skip_rows: int = 0
    header_rows: int | None = None
    sheet: str | None = None


def read(path: Path, dialect: Dialect) -> Any:
    """A frame, or an AnnData object. Rows are numbered from 1, unless the file names them."""
    if path != STANDARD_INPUT and not path.exists():
        raise InputError(f"there is no file {path}")
    if path.is_file() and path.stat().st_size == 0:
        raise InputError(f"{path} is empty")
    suffix = path.suffix.lower()
    if suffix == ".h5ad":
        return _read_annotated(path)
    if path.is_dir() or suffix in _ARROW:
        table = _read_arrow(path, _ARROW.get(suffix, "parquet"))
    elif suffix in (".npy", ".npz"):
        table = _read_array(path)
    elif suffix in _SPREADSHEETS:
        table = _read_sheet(path, dialect)
    else:
        table = _read_text(path, dialect)
    if table.empty:
        raise InputError(f"{path} has no rows of data")
    if table.index.equals(pd.RangeIndex(len(table))):
        table.index = pd.RangeIndex(1, len(table) + 1)
    table.attrs[FILE] = _name(path)
    return table


def share_names(tables: Sequence[Any]) -> None:
    """Give a file that has no header the names of one that has, if it has as many columns."""
    tables = [table for table in tables if isinstance(table, pd.DataFrame)]
    named = [table for table in tables if table.attrs.get("named", True)]
    for table in tables:
        if not table.attrs.get("named", True) and named and named[0].shape[1] == table.shape[1]:
            table.columns = named[0].columns
            remark = InputWarning("columns that have no names are matched by position")
            warnings.warn(remark, stacklevel=1)


def _name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def _open_zip(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        names = [x for x in archive.namelist() if not x.endswith("/") and "__MACOSX" not in x]
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files", "unpack the one to compare")
        return archive.open(names[0])


_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
}


def _read_text(path: Path, dialect: Dialect) -> pd.DataFrame:
    from specmmd._tables import delimited

    source = _name(path)
    opener = _OPENERS.get(path.suffix.lower())
    suffix = (path.with_suffix("") if opener else path).suffix.lower()
    try:
        codecs.lookup(dialect.encoding)
    except LookupError:
        raise InputError(
            Phrase("{encoding} {} is unknown", dialect.encoding), "try cp1252 or utf-16"
        ) from None
    try:
        binary = sys.stdin.buffer if path == STANDARD_INPUT else (opener or _open_plain)(path)
        with binary, io.TextIOWrapper(binary, dialect.encoding) as file:
            if suffix in (".json", ".jsonl", ".ndjson"):
                return _read_json(source, file.read().removeprefix("\ufeff"))
            lines = _count_lines(path) if path.is_file() and not opener else 0
            layout = dialect.sep, dialect.skip_rows, dialect.header_rows
            return delimited.read_delimited(source, file, *layout, lines)
    except UnicodeError as error:
        raise InputError(
            f"{source} cannot be decoded ({error})",
            Phrase("name its {encoding}, such as cp1252 or utf-16"),
        ) from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"{source} cannot be read ({error})") from None


def _open_plain(path: Path) -> Any:
    return path.open("rb")


def _count_lines(path: Path) -> int:
    """The number of lines, a hundred times quicker than parsing, to refuse huge files at once."""
    lines = 0
    with path.open("rb") as file:
        while lines <= limits.MOST_ROWS + 1 and (piece := file.read(2**22)):
            lines += piece.count(b"\n")
    return lines


def _read_json(source: str, text: str) -> pd.DataFrame:
    """Records, or any of the layouts of pandas' ``to_json``."""
    try:
        values = list(_json_values(text))
        data = values[0] if len(values) == 1 else values
        if isinstance(data, dict) and isinstance(data.get("columns"), list) and "data" in data:
            return pd.DataFrame(data["data"], columns=data["columns"])
        if isinstance(data, dict):
            lists = [
                x for x in data.values() if isinstance(x, list) and x and isinstance(x[0], dict)
            ]
            if len(lists) == 1:
                data = lists[0]
            elif all(isinstance(one, dict) for one in data.values()) and _is_by_row(data):
                data = list(data.values())
        records = isinstance(data, list) and all(isinstance(row, dict) for row in data)
        return pd.json_normalize(data) if records else pd.DataFrame(data).reset_index(drop=True)
    except (ValueError, TypeError) as error:
        raise InputError(f"{source} is not a table in JSON ({error})") from None


def _is_by_row(data: dict[str, dict[str, Any]]) -> bool:
    """Whether the outer keys name the rows. Rows are numbered, or else mix words and numbers."""
    if all(map(str.isdigit, data)):
        return True
    table = pd.DataFrame(data, dtype=object)
    if all(map(str.isdigit, table.index)):
        return False
    words = table.map(lambda cell: isinstance(cell, str)).to_numpy(bool)
    others = ~words & table.notna().to_numpy()
    outer, inner = ((words.any(axis) & others.any(axis)).mean() for axis in (0, 1))
    if outer == inner and len(data) > len(table):
        raise InputError("its keys may name rows or columns", "save it as a list of records")
    return bool(outer > inner)


def _json_values(text: str) -> Iterator[Any]:
    """One document, or one on each line."""
    decoder, start, end = json.JSONDecoder(), re.compile(r"\S"), 0
    while found := start.search(text, end):
        value, end = decoder.raw_decode(text, found.start())
        yield value


def _read_sheet(path: Path, dialect: Dialect) -> pd.DataFrame:
    from python_calamine import CalamineError

    try:
        sheets = pd.read_excel(
            path, None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    except CalamineError as error:
        raise InputError(f"{path} is not a readable spreadsheet ({error})") from None
    names = [name for name, cells in sheets.items() if not cells.empty]
    # A few lines of notes are no rival to a table.
    tables = [x for x in names if len(sheets[x]) > limits.LEAST_ROWS and sheets[x].shape[1] > 1]
    chosen = (
        (tables or names) if dialect.sheet is None else [x for x in names if x == dialect.sheet]
    )
    if len(chosen) != 1:
        raise InputError(
            f"{path} has the sheets {listing(names) or 'empty'}", Phrase("name one with {sheet}")
        )
    rows = enumerate(sheets[chosen[0]].to_numpy().tolist(), 1)
    text = ((line, list(map(str, cells))) for line, cells in rows if line > dialect.skip_rows)
    return grid.as_table(str(path), text, dialect.header_rows)


def _read_array(path: Path) -> pd.DataFrame:
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise InputError(f"{path} is not a .npy array of plain values ({error})") from None
    if array.ndim not in (1, 2):
        raise InputError(f"{path} has shape {array.shape}", "save it as (rows, columns)")
    limits.require_within(str(path), len(array), array.shape[1] if array.ndim == 2 else 1)
    table = pd.DataFrame(np.asarray(array, array.dtype.newbyteorder("=")))
    table.attrs["named"] = array.dtype.names is not None
    return table


def _read_annotated(path: Path) -> Any:
    """An AnnData object, whose ``X`` stays on disk until it is asked for."""
    try:
        import anndata
    except ImportError:
        raise InputError(f"reading {path} needs anndata", "pip install anndata") from None
    try:
        with warnings.catch_warnings(action="ignore"):
            return anndata.read_h5ad(path, backed="r")
    except (OSError, KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} is not a readable .h5ad file ({error})") from None


def _read_arrow(path: Path, form: str) -> pd.DataFrame:
    from pyarrow import dataset

    try:
        data = dataset.dataset(path.resolve(), format=form, partitioning="hive")
        limits.require_within(str(path), data.count_rows(), len(data.schema))
        table = data.to_table().to_pandas()
    except (ArrowException, OSError) as error:
        what = "folder of Parquet files" if path.is_dir() else f"{path.suffix} file"
        raise InputError(f"{path} is not a readable {what} ({error})") from None
    # A named index is a column of the file like any other.
    names = [name for name in table.index.names if name is not None and name not in table]
    return pd.concat([table.index.to_frame()[names], table], axis=1) if names else table
