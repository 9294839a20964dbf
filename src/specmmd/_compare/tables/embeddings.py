"""Columns in which every cell is a vector of numbers, all of one length."""

from typing import Any

import numpy as np
import pandas as pd

from specmmd._compare.tables import limits
from specmmd._compare.tables.columns import Column
from specmmd._compare.tables.text import NUMBER, as_text, matches, shorten
from specmmd._core.types import Array, Floats
from specmmd._pooled.axes import Axes

# A list as Python or JSON writes it, or an array as NumPy prints it. CSV files hold them so.
_ELEMENT = rf"(?:{NUMBER}|(?i:nan|null|none))"
_WRITTEN = rf"\[\s*{_ELEMENT}(?:[,\s]+{_ELEMENT})+\s*\]"
_ROWS_FOR_AXIS = 2000


def read_vectors(part: pd.Series) -> Array | None:
    """The cells as rows, or None if they are not such vectors. A missing one is a row of NaN."""
    if part.dtype.kind not in "OU" or not (present := part.notna().to_numpy()).any():
        return None
    cells = part[present]
    if isinstance(cells.iloc[0], str):
        if not matches(as_text(cells.iloc[:20]), _WRITTEN).any():
            return None
        text = as_text(part)
        present = text.notna().to_numpy()
        if not matches(text[present], _WRITTEN).all():
            return None
        cells = map(_parsed, text[present])
    elif np.ndim(np.asarray(cells.iloc[0], object)) != 1:
        return None
    found = list(cells)
    if not all(hasattr(cell, "__len__") for cell in found):
        return None
    lengths = np.array(list(map(len, found)))
    # An empty list is how many pipelines say that there was nothing to embed.
    if not (width := lengths.max()) or not np.isin(lengths, [0, width]).all():
        return None
    limits.require_within(f"column {shorten(part.name)!r}", len(part), width)
    first = np.asarray(found[lengths.argmax()])
    if first.dtype.kind not in "biufO":
        return None
    precision = first.dtype if first.dtype == np.float16 else np.float32
    vectors = np.full((len(part), width), np.nan, precision)
    try:
        with np.errstate(over="ignore"):
            for row, cell in zip(np.flatnonzero(present), found, strict=True):
                if len(cell):
                    vectors[row] = np.asarray(cell, float)
    except (TypeError, ValueError):
        return None
    return vectors


def as_column(name: Any, parts: list[Array]) -> Column:
    """The tables' vectors stacked, in one precision. One with a gap in it counts as missing."""
    coarsest = min((part.dtype for part in parts), key=lambda dtype: dtype.itemsize)
    with np.errstate(over="ignore"):
        vectors = np.concatenate(parts, dtype=coarsest).astype(np.float32, copy=False)
    present = np.asarray(np.isfinite(vectors).all(axis=1))
    vectors[~present] = np.nan
    return Column(name, "embedding", _first_component(vectors, present), vectors=vectors)


def _parsed(text: str) -> Floats:
    words = text[1:-1].lower().replace("null", "nan").replace("none", "nan").replace(",", " ")
    return np.array(words.split(), float)


def _first_component(vectors: Array, present: Array) -> Floats:
    rows = np.flatnonzero(present)
    some = vectors[np.random.default_rng(0).permutation(rows)[:_ROWS_FOR_AXIS]].astype(float)
    if not len(rows) or not (axes := Axes.of(some / (np.abs(some).max() or 1))).directions.size:
        return vectors.sum(axis=1, dtype=float)
    # Not by BLAS, whose rounding depends on a row's place: equal vectors have to tie.
    return np.einsum("ij,j->i", vectors, axes.directions[:, 0].copy())
