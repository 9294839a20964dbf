"""Text as dates, in any spelling that has one reading."""

import re
from typing import Any

import numpy as np
import pandas as pd

from specmmd._core.messages import InputError, Option, Phrase
from specmmd._core.types import Floats
from specmmd._tables.notation import Notation
from specmmd._tables.numbers import read_clocks, to_floats
from specmmd._tables.text import extracted, matches, replaced, shorten

_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?"
_MONTHS, _WEEKDAYS = (
    "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec",
    "mon|tue|wed|thu|fri|sat|sun",
)
NAMES = f"{_MONTHS}|{_WEEKDAYS}"
_MONTH = rf"(?:{_MONTHS})[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    r"\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-]\d{4}|\d\d?[/-]\d\d?[/-]\d\d|\d\d\.\d\d\.\d\d"
    rf"|(?:{_DAY}[ ./-]*{_MONTH}|{_MONTH}[ ./-]+{_DAY}[ ,./-])[ ,./-]*(?:\d{{4}}|\d\d)"
    rf"|\d{{4}}[ ./-]{_MONTH}(?:[ ./-]\d\d?)?|{_MONTH}[ ,./-]+\d{{4}}"
    r"|(?:19|20)\d\d[/-]\d\d|\d\d?[/-](?:19|20)\d\d|\d{4}年\d\d?月(?:\d\d?日)?"
    r"|(?:19|20)\d\d[ -]?(?:q[1-4]|w\d\d)"
)
_MOMENT = (
    rf"(?i:(?:(?:{_WEEKDAYS})[a-z]*,? )?(?P<date>{_DATE})"
    r"(?:(?:[T :]|, | at )(?P<time>\d\d?:[\d:.]+(?: ?[ap]m)?) ?(?:Z|UTC|GMT)?"
    r"(?:(?P<hours>[-+]\d\d):?(?P<minutes>\d\d)?)?)?)"
)
_UNAMBIGUOUS = ["%Y %m %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y", "%Y %b %d"]
_UNAMBIGUOUS += ["%b %Y", "%Y %b", "%G w%V %u"]
_ORDERS = {"day": ["%d %m %Y", "%d %m %y"], "month": ["%m %d %Y", "%m %d %y"]}


def seconds(moments: Any) -> Floats:
    """The moments as seconds since 1970, in UTC."""
    naive = pd.to_datetime(pd.Series(moments), utc=True).dt.tz_localize(None)
    return (naive.to_numpy("datetime64[ms]") - np.datetime64(0, "ms")) / np.timedelta64(1, "s")


def read_in_format(text: pd.Series, date_format: str) -> Floats:
    try:
        return _parsed(text, [date_format])
    except (re.error, ValueError) as error:
        raise InputError(
            Phrase("{} is no format ({})", Option("date_format", date_format), str(error))
        ) from None


def from_digits(numbers: Floats) -> Floats | None:
    """Numbers such as 20241225 as seconds since 1970, if all of them are such."""
    codes, distinct = pd.factorize(numbers)
    if not ((distinct >= 19000101) & (distinct <= 21001231) & (distinct == distinct.round())).all():
        return None
    days = _parsed(pd.Series(distinct.astype(int).astype(str)), ["%Y%m%d"])
    return None if np.isnan(days).any() else np.r_[days, np.nan][codes]


def read_dates(text: pd.Series, notation: Notation, where: str) -> Floats:
    """Distinct cells as seconds since 1970, and NaN where they are no dates."""
    if matches(text, _ISO).all():
        return _parsed(text, ["ISO8601"])
    parts = extracted(text, _MOMENT)
    codes, found = pd.factorize(parts["date"])
    if not len(found):
        return np.full(len(text), np.nan)
    parts = parts.fillna("")
    times = np.where(parts["time"] == "", 0, read_clocks(parts["time"]))
    hours, minutes = (to_floats(parts[x].mask(parts[x] == "", "0")) for x in ("hours", "minutes"))
    offsets = 3600 * hours + 60 * np.copysign(minutes, hours)
    return np.r_[_days(pd.Series(found), notation, where), np.nan][codes] + times - offsets


def _days(dates: pd.Series, notation: Notation, where: str) -> Floats:
    if notation.date_format:
        told = read_in_format(dates, notation.date_format)
        if not np.isnan(told).any():
            return told
    words = replaced(dates.str.lower(), r"(\d)(?:st|nd|rd|th)", r"\1")
    # A quarter or a week stands for its first day.
    words = replaced(words, r"[ -]?w(\d\d)$", r" w\1 1")
    for quarter in range(4):
        words = replaced(words, f"[ -]?q{quarter + 1}$", f" {3 * quarter + 1} 1")
    words = replaced(words, r"([a-z]{3})[a-z]*", r" \1 ")
    words = replaced(words, r"[^0-9a-z]+", " ").str.strip()
    pairs = matches(words, r"\d+ \d+")
    months = np.where(pairs, _parsed(words, ["%Y %m", "%m %Y"]), np.nan)
    if np.isnan(months[pairs]).any():
        return np.full(len(dates), np.nan)  # 2012-13 is a season, and so is 2011-12 beside it.
    clear = np.where(pairs, months, _parsed(words, _UNAMBIGUOUS))
    by_day, by_month = (_parsed(words, formats) for formats in _ORDERS.values())
    lead = np.isnan(by_month).sum() - np.isnan(by_day).sum()
    first = "day" if lead > 0 else "month" if lead < 0 else None
    unclear = np.abs(by_day - by_month) > 0
    if unclear.any() and not (first := first or notation.shown_first):
        example = dates[unclear].iloc[0]
        formats = [Option("date_format", _format(example, order)) for order in ("dm", "md")]
        raise InputError(
            f"{where} has {shorten(example)!r}, which can be read in two ways",
            Phrase("pass {} if the day comes first, or {}", *formats),
        )
    days = np.where(np.isnan(clear), by_month if first == "month" else by_day, clear)
    # Such a year would be put in the future, though it is more likely one of birth.
    late = matches(words, r"\w{1,3} \w+ (?:[45]\d|6[0-8])")
    if late.any() and not np.isnan(days).any():
        raise InputError(
            f"{where} has {shorten(dates[late].iloc[0])!r}, whose century is unclear",
            Phrase("save the years in full, or pass the column to {ignore}"),
        )
    return days


def _format(example: str, order: str) -> str:
    _, mark, _, second_mark, year = re.split(r"(\D)", example)
    return f"%{order[0]}{mark}%{order[1]}{second_mark}%{'Y' if len(year) == 4 else 'y'}"


def _parsed(text: pd.Series, formats: list[str]) -> Floats:
    found = np.full(len(text), np.nan)
    for one in formats:
        if (open_ := np.isnan(found)).any():
            moments = pd.to_datetime(text[open_], format=one, errors="coerce", utc=True)
            found[open_] = seconds(moments)
    return found
