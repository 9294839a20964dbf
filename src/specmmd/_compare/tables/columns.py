"""What each column holds: numbers, dates or categories, read alike in every table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from specmmd._compare.tables.text import NUMBER, TRUTHS, as_text, shorten, unify
from specmmd._core.types import Array, Floats

_ISO_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ].*)?"
_CLOCK = r"[0-9]{1,2}:[0-5][0-9](?::[0-5][0-9](?:\.[0-9]+)?)?"
_LETTERS = [set(), set("tf"), set("yn")]
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_ANY_DATE = (
    r"(?:\d{1,4}[./-]\d\d?[./-]\d{2,4}|\d{4}[./-]\d\d?[./-]\d"
    rf"|\d\d?[ .-]+{_MONTH}[ .,-]+\d{{2,4}}|{_MONTH}\.? \d\d?,? \d{{4}})(?:[T ,].*)?"
)
_DRESSED_NUMBER = "[-+(<>']?[$€£¥]? ?-?[0-9][0-9.,'’ \u00a0\u202f]*(?:[eE][-+]?[0-9]+)?[%$€£)]?"


@dataclass(frozen=True)
class Column:
    """``values`` are numbers, seconds since 1970 or indices of ``categories``; NaN is missing."""

    name: Any
    kind: str
    values: Floats
    categories: Sequence[str] = ()

    def at(self, positions: Array) -> "Column":
        """These rows, with the categories that they have, the most frequent first."""
        values = self.values[positions]
        if self.kind != "category":
            return replace(self, values=values)
        present = ~np.isnan(values)
        counts = np.bincount(values[present].astype(int), minlength=len(self.categories))
        order = np.argsort(-counts, kind="stable")
        values[present] = np.argsort(order)[values[present].astype(int)]
        return Column(
            self.name, self.kind, values, [self.categories[i] for i in order if counts[i]]
        )

    def indicator(self, level: int) -> Floats:
        return np.where(np.isnan(self.values), np.nan, self.values == level)

    def indicators(self, most: int) -> list[Floats]:
        """Of the first categories, and missing where the value is."""
        return list(map(self.indicator, range(min(most, len(self.categories)))))


class _Part(NamedTuple):
    kind: str
    values: Floats


def interpret(name: Any, parts: list[pd.Series], titles: list[Any], categorical: bool) -> Column:
    """One column of every table, stacked. Text that is nearly numbers or dates is refused."""
    if categorical or all(map(_declares_categories, parts)):
        return categories(name, parts)
    parsed = [_parse(part) for part in parts]
    kinds = {part.kind for part in parsed} - {"empty"}
    values = np.concatenate([part.values for part in parsed])
    if kinds == {"date"}:
        return Column(name, "date", values)
    if kinds <= {"number", "boolean"}:
        if np.isin(values[~np.isnan(values)], [0, 1]).all():
            return Column(name, "category", values, ["no", "yes"] if "boolean" in kinds else "01")
        single = any(_was_single(part.values) for part in parsed)
        return Column(name, "number", _one_precision(values, single))
    for title, part, found in zip(titles, parts, parsed, strict=True):
        if found.kind == "text":
            where = f"column {shorten(name)!r} of {title}"
            _refuse_near_misses(where, as_text(part).dropna(), kinds)
    if {"date", "number"} <= kinds:
        raise ValueError(
            f"column {shorten(name)!r} has dates in one table and numbers in another; "
            "read it with date_format=, or pass it to ignore="
        )
    return categories(name, parts)


def _declares_categories(part: pd.Series) -> bool:
    """Dates and fractions are sometimes stored as categories only to save memory."""
    return (
        isinstance(part.dtype, pd.CategoricalDtype) and part.cat.categories.dtype.kind not in "fM"
    )


def _parse(part: pd.Series) -> _Part:
    if part.isna().all():
        return _Part("empty", np.full(len(part), np.nan))
    if types.is_datetime64_any_dtype(part):
        return _Part("date", _seconds(part))
    if part.dtype.kind == "m":
        part = part.dt.total_seconds()
    if types.is_any_real_numeric_dtype(part) or types.is_bool_dtype(part):
        kind = "boolean" if types.is_bool_dtype(part) else "number"
        return _Part(kind, part.to_numpy(float, na_value=np.nan))
    codes, distinct = pd.factorize(as_text(part))
    kind, values = _parse_distinct(pd.Series(distinct).str.replace("−", "-"))
    return _Part(kind, np.r_[values, np.nan][codes])


def _parse_distinct(text: pd.Series) -> _Part:
    if text.empty:
        return _Part("empty", np.empty(0))
    if text.str.fullmatch(NUMBER).all():
        return _Part("number", text.astype("double[pyarrow]").to_numpy(float))
    # A lone F or N is as likely to be a category.
    if (words := set(text[:50].str.lower())) <= set(TRUTHS) and words & set("tfyn") in _LETTERS:
        return _Part("boolean", text.str.lower().map(TRUTHS).to_numpy(float))
    if text.str.fullmatch(_ISO_DATE).all() and not np.isnan(seconds := _seconds(text)).any():
        return _Part("date", seconds)
    if text.str.fullmatch(_CLOCK).all():
        padded = text.where(text.str.count(":") == 2, text + ":00")
        return _Part("number", pd.to_timedelta(padded).dt.total_seconds().to_numpy(float))
    return _Part("text", np.zeros(len(text)))


def _seconds(dates: pd.Series) -> Floats:
    moments = pd.to_datetime(dates, format="ISO8601", utc=True, errors="coerce").dt.tz_localize(
        None
    )
    return (moments.to_numpy("datetime64[ms]") - np.datetime64(0, "ms")) / np.timedelta64(1, "s")


def _was_single(values: Floats) -> bool:
    """Whether these have been in single precision: all fit it, and some use most of its bits."""
    fractions = np.frexp(values[np.isfinite(values)])[0]
    inexact = (values != np.rint(values)) | (np.abs(values) > 2**24)
    long = (fractions * 2**16 % 1 != 0) & inexact[np.isfinite(values)]
    return bool(long.any() and (fractions * 2**24 % 1 == 0).all())


def _one_precision(values: Floats, single: bool) -> Floats:
    """Ranks would tell a single-precision 0.1 from a double one, or 15 digits from 17."""
    if single:
        with np.errstate(over="ignore"):
            return values.astype(np.float32).astype(float)
    fractions, exponents = np.frexp(values)
    return np.ldexp(np.rint(fractions * 2**42), exponents - 42)


def _refuse_near_misses(where: str, text: pd.Series, kinds: set[str]) -> None:
    counts = text.value_counts(sort=False)
    distinct, otherwise = counts.index.to_series(), "pass the column to categorical= or ignore="

    def mostly(matches: pd.Series) -> bool:
        return bool(
            2 * counts[matches].sum() > len(text) or matches.sum() > max(4, len(counts) / 2)
        )

    if mostly(dated := distinct.str.fullmatch(_ANY_DATE)) or "date" in kinds:
        odd = distinct[~dated] if not dated.all() else distinct[np.isnan(_seconds(distinct))]
        iso = distinct.str.fullmatch(_ISO_DATE)
        odd = distinct[~iso] if odd.empty else odd
        remedy = "date_format=, such as %d/%m/%Y" if dated.all() else "that word in na_values="
        raise ValueError(
            f"{where} has {shorten(odd.iloc[0])!r}, which is no date of the form 2024-12-31; "
            f"read it with {remedy}, or {otherwise}"
        )
    plain = distinct.str.fullmatch(NUMBER)
    dressed = distinct.str.fullmatch(_DRESSED_NUMBER) & ~plain
    if mostly(plain | dressed) or "number" in kinds:
        odd = shorten(distinct[dressed if dressed.any() else ~plain].iloc[0])
        if not dressed.any():
            remedy = f"if that means a missing value, read it with na_values={odd!r}"
        elif set(odd) & set("%$€£¥(<>"):
            remedy = "remove the signs"
        else:
            remedy = (
                "for decimal commas read it with decimal=',', and for grouped digits thousands="
            )
        raise ValueError(
            f"{where} has {odd!r} where numbers are expected; {remedy}, or {otherwise}"
        )


def categories(name: Any, parts: list[pd.Series]) -> Column:
    codes, spellings = unify(parts)
    return Column(name, "category", np.where(codes < 0, np.nan, codes), spellings.tolist())
