"""Cells and names as text: tidying them, and recognising what they spell."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from specmmd._core.types import Array

MISSING = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "NaT"]
NUMBER = r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[iI]nf(?:inity)?)"
TRUTHS = dict.fromkeys(["true", "t", "yes", "y", "1"], 1.0)
TRUTHS |= dict.fromkeys(["false", "f", "no", "n", "0"], 0.0)


def as_text(column: pd.Series) -> pd.Series:
    """Without padding, and with every usual spelling of a missing value as one."""
    text = column.astype("string[pyarrow]").str.strip()
    return text.mask(text.isin(MISSING))


def as_labels(column: pd.Series) -> pd.Series:
    """Text in which 1.0 is 1, since one missing value turns a column of codes into floats."""
    codes, distinct = pd.factorize(as_text(column))
    tidy = distinct.str.normalize("NFC").str.replace(r"^(-?[0-9]+)\.0+$", r"\1", regex=True)
    return pd.Series(tidy.array.take(codes, allow_fill=True), dtype="string[pyarrow]")


def unify(parts: Sequence[pd.Series]) -> tuple[Array, pd.Index]:
    """Labels of several tables as codes, −1 if missing, and a spelling for each code.

    Male and MALE are one label, as are 07 and 7 or True and 1, unless a table uses both of them
    more than by a slip, as it would the genotypes AA and Aa.
    """
    texts = [as_labels(part) for part in parts]
    codes, distinct = pd.factorize(pd.concat(texts), sort=True)
    folded = distinct.str.lower().str.replace(r"^0+([0-9])", r"\1", regex=True)
    folded = folded.str.replace(r"^(-?[0-9]*\.[0-9]*[1-9])0+$", r"\1", regex=True)
    folded = folded.where(folded != "true", "1").where(folded != "false", "0")
    classes, _ = pd.factorize(folded)
    apart = np.zeros(len(distinct), bool)
    for own in np.split(codes, np.cumsum([len(text) for text in texts])[:-1]):
        counts = np.bincount(own[own >= 0], minlength=len(distinct))
        common = counts > 0.1 * np.bincount(classes, counts)[classes]
        apart |= np.bincount(classes, common)[classes] > 1
    merged, _ = pd.factorize(folded.where(~apart, distinct), sort=True)
    return np.r_[merged, -1][codes], distinct[np.unique(merged, return_index=True)[1]]


def tidy_name(name: Any) -> str:
    return " ".join(unicodedata.normalize("NFC", str(name)).replace("\ufeff", "").split())


def shorten(value: Any, width: int = 40) -> str:
    """One printable line, so that data can neither steer a terminal nor flood it."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(value)[: width + 1])
    return line if len(line) <= width else line[: width - 1] + "…"


def suggestion(name: str, known: Iterable[str]) -> str:
    spelt = {option.casefold(): option for option in known}
    if nearest := difflib.get_close_matches(name.casefold(), spelt, n=1):
        return f"did you mean {spelt[nearest[0]]!r}?"
    return f"there are {listing(spelt.values())}"


def listing(names: Iterable[Any], most: int = 8) -> str:
    shown = [repr(shorten(name)) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" * (len(shown) > most))
