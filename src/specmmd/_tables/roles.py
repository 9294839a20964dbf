"""Recognising columns that name, count or date the rows instead of measuring them."""

import re
from itertools import pairwise

import numpy as np

from specmmd._core.types import Array, Floats
from specmmd._tables import limits
from specmmd._tables.columns import CategoryColumn, Column, DateColumn, unit_of

ROW_NUMBER = "a row number"
IDENTIFIER = "an identifier"
FREE_TEXT = "free text"
TIME = "a time that separates the groups, since one continues where another ends"
COUNTER = "follows the order of the rows and continues in the next group, as a counter would"

_IDENTIFYING = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key)$|^id[\W_]|^(index|row|unnamed: 0|\(row names\))$)|[a-z]I[dD]$"
)
_TIMING = re.compile(r"(?i)(?<![a-z])(timestamp|datetime|date|epoch|created|ts)(?![a-z])")
# These names also suit durations, so they count only with values that are recent Unix times.
_PERHAPS_TIMING = re.compile(r"(?i:time|date|stamp|created|modified|seen|[\W_](at|on)$)|[a-z]At$")
# With fewer rows, chance alone can make a measurement look like a counter.
_MIN_DISTINCT = 12
_DAY = 86400


def role(column: Column, in_table_order: Floats, groups: Array) -> str:
    """One of the roles above, or nothing for a measurement. The rows are sorted by group."""
    present = ~np.isnan(column.values)
    values, groups = column.values[present], groups[present]
    if isinstance(column, CategoryColumn):
        return _role_of_text(column, np.bincount(values.astype(int)))
    if len(values) < _MIN_DISTINCT or not np.isfinite(values).all():
        return ""
    own = [np.unique(part) for part in np.split(values, np.flatnonzero(np.diff(groups)) + 1)]
    if isinstance(column, DateColumn):
        return TIME if _continues(own, pause=366 * _DAY) else ""
    if unit_of(column):
        return ""
    distinct = len(np.unique(np.concatenate(own)))
    if (values == np.rint(values)).all() and distinct >= _MIN_DISTINCT:
        if np.mean(np.diff(in_table_order) == 1) > 0.9 or _dense(values, distinct):
            return ROW_NUMBER
        if 3 * distinct > len(values) and _IDENTIFYING.search(str(column.name)):
            return IDENTIFIER
    if 2 * distinct > len(values) and _continues(own, pause=0):
        if looks_like_time(column) or _is_unix_time(column.name, values):
            return TIME
        if is_sorted(values, groups) and all(map(_evenly_spread, own)):
            return COUNTER
    return ""


def looks_like_time(column: Column) -> bool:
    return isinstance(column, DateColumn) or names_a_time(column.name)


def names_a_time(name: object) -> bool:
    return bool(_TIMING.search(str(name)))


def _is_unix_time(name: object, values: Floats) -> bool:
    """From 2001 to 2039, in seconds or in thousandths, millionths or billionths of one."""
    low, high = values.min(), values.max()
    recent = any(1e9 * scale <= low and high < 2.2e9 * scale for scale in (1, 1e3, 1e6, 1e9))
    return recent and bool(_PERHAPS_TIMING.search(str(name)))


def is_sorted(values: Floats, groups: Array) -> bool:
    same = groups[1:] == groups[:-1]
    rises, falls = (np.sum(same & step(values[1:], values[:-1])) for step in (np.greater, np.less))
    return bool(rises + falls >= _MIN_DISTINCT and min(rises, falls) <= 0.02 * (rises + falls))


def _role_of_text(column: CategoryColumn, counts: Array) -> str:
    # By rows, not by values: a long tail of rare values is usual in real categories.
    rare = counts[counts <= 3].sum() / counts.sum()
    words = np.median([len(category.split()) for category in column.categories[:1000]])
    if words >= 4 and len(counts) >= 8 and rare > 0.5:
        return FREE_TEXT
    least_rare = 0.2 if len(counts) > limits.MOST_CATEGORIES else 0.8
    many = len(counts) > _MIN_DISTINCT and rare > least_rare
    return IDENTIFIER if many or len(counts) == counts.sum() >= 8 else ""


def _dense(values: Floats, distinct: int) -> bool:
    """Whether the values are shuffled row numbers: none repeats, and the gaps are too few."""
    return bool(distinct == len(values) and distinct**2 / (2 * np.ptp(values) + 2) > 12)


def _evenly_spread(distinct: Floats) -> bool:
    """Whether the middle half of the values covers over a third of their range.

    A counter's covers half, and a normal sample's about a quarter.
    """
    lower, upper = np.quantile(distinct, [0.25, 0.75])
    return bool(upper - lower > 0.33 * np.ptp(distinct))


def _continues(distinct: list[Floats], pause: float) -> bool:
    """Whether each group's values take up where another's end, perhaps after a ``pause``."""
    ordered = sorted(distinct, key=lambda values: (values[0], values[-1]))
    pairs = list(pairwise(ordered))
    return bool(pairs) and all(_follows(*pair, pause) for pair in pairs)


def _follows(earlier: Floats, later: Floats, pause: float) -> bool:
    gap, spans = later[0] - earlier[-1], np.array([np.ptp(earlier), np.ptp(later)])
    if len(earlier) == 1:
        # Two snapshots have a date each. One date before many others has been reset.
        return bool(len(later) == 1 and 0 < gap <= pause)
    step = np.median(np.diff(earlier))
    if len(later) == 1:
        return bool(pause and step >= _DAY and 0 < gap <= max(4 * _DAY, 1.5 * step))
    steps = np.array([step, np.median(np.diff(later))])
    alike = pause or any(sizes.max() <= 5 * sizes.min() for sizes in (spans, steps))
    longest = max(pause, spans.min(), 3 * steps.min())
    # Values beyond a longer break, such as dates decades ahead, continue nothing.
    breaks = np.flatnonzero(np.diff(later) > max(longest, 30 * steps.max()))
    if len(breaks) and len(later) - 1 - breaks[0] >= max(3, 0.02 * len(later)):
        return False
    return bool(alike and -0.05 * spans.min() <= gap <= longest)
