"""Choosing the columns to compare, with the reason for each that is set aside."""

import re
from typing import Any

import numpy as np
from pyarrow import ArrowException

from specmmd._compare.tables import limits
from specmmd._compare.tables.columns import Column, interpret
from specmmd._compare.tables.frames import Tables
from specmmd._compare.tables.study import Study
from specmmd._compare.tables.text import listing, shorten
from specmmd._core.progress import tracked
from specmmd._core.types import Array, Floats

_IDENTIFYING = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key)$|^id[\W_]|^(index|row|unnamed: 0|\(row names\))$)|[a-z]I[dD]$"
)
_COMMENTING = re.compile(r"comment|remark|\bnotes?\b", re.IGNORECASE)
_TIMING = re.compile(
    r"(?<![a-z])(timestamp|datetime|date|epoch|created|ts)(?![a-z])", re.IGNORECASE
)
# With fewer rows, chance alone can make a measurement look like a counter.
_ENOUGH = 12


def choose(
    tables: Tables, study: Study, ignore: Any, keep: Any, categorical: Any
) -> tuple[list[Column], dict[Any, str]]:
    """The columns in the order of their names, so that the tables' own order changes nothing."""
    ignored, declared = (
        set(tables.find("ignore", ignore)),
        set(tables.find("categorical", categorical)),
    )
    kept = declared | set(tables.find("keep", keep))
    keys = [key for key in tables.names if key not in study.design_keys]
    if len(tables.frames) > 1 and all(map(tables.lacking, keys)):
        headers = zip(tables.titles, tables.frames, strict=True)
        shown = "; ".join(f"{title} has {listing(frame.columns, 4)}" for title, frame in headers)
        raise ValueError(f"the tables have no shared columns to compare: {shown}")
    groups = study.groups

    def examine(key: str) -> Column | str:
        if key in ignored:
            return "ignored on request"
        if lacking := tables.lacking(key):
            return f"not in {', '.join(map(str, lacking))}"
        try:
            whole = interpret(tables.names[key], tables.parts(key), tables.titles, key in declared)
        except (UnicodeError, ArrowException):
            return "neither numbers, dates nor text"
        column = whole.at(study.positions)
        reason = _without_variety(column)
        if not reason and key not in kept:
            reason = _no_measurement(column, whole.values, groups)
        if not reason and len(column.categories) > limits.MOST_CATEGORIES:
            raise ValueError(
                f"column {shorten(column.name)!r} has {len(column.categories):,} categories, above "
                f"the limit of {limits.MOST_CATEGORIES:,}; merge some, or pass it to ignore="
            )
        return reason or column

    found = dict(zip(keys, tracked("Columns", examine, keys), strict=True))
    set_aside = {tables.names[key]: one for key, one in found.items() if isinstance(one, str)}
    columns = [one for key in sorted(found) if isinstance(one := found[key], Column)]
    if not columns:
        reasons = [f"{shorten(name)}: {reason}" for name, reason in list(set_aside.items())[:5]]
        raise ValueError(f"no column is left to compare ({'; '.join(reasons) or 'there are none'})")
    return columns, set_aside


def is_a_guess(reason: str) -> bool:
    """Whether a column was set aside for how it looks, so that the user may know better."""
    return reason.startswith(("a ", "an ", "free text", "follows "))


def caution(column: Column, study: Study) -> str:
    """Why a difference in this column may come from how the groups were made, if it may."""
    present = ~np.isnan(column.values)
    values, groups, strata = column.values[present], study.groups[present], study.strata[present]
    if _hardly_mixed(values, groups, strata):
        return "separates the groups completely, or nearly"
    if column.kind == "date" or _TIMING.search(str(column.name)):
        return "looks like a time"
    return "follows the order of the rows" * (column.kind == "number" and _sorted(values, groups))


def _hardly_mixed(values: Floats, groups: Array, strata: Array) -> bool:
    """Whether, in order of value within strata, the group changes far less often than by chance."""
    shuffled = np.random.default_rng(0).permutation(len(values))[:100_000]
    values, groups, strata = values[shuffled], groups[shuffled], strata[shuffled]
    fewest = len(np.unique(strata * (groups.max(initial=0) + 1) + groups)) - len(np.unique(strata))
    by_value, by_chance = (
        np.sum((np.diff(groups[order]) != 0) & (np.diff(strata[order]) == 0)) - fewest
        for order in (np.lexsort((values, strata)), np.argsort(strata, kind="stable"))
    )
    return bool(by_value < 0.15 * by_chance)


def _without_variety(column: Column) -> str:
    missing = np.isnan(column.values)
    if missing.all():
        return "empty"
    return "constant" * bool(not missing.any() and (column.values == column.values[0]).all())


def _no_measurement(column: Column, in_table_order: Floats, groups: Array) -> str:
    present = ~np.isnan(column.values)
    values, groups = column.values[present], groups[present]
    if column.kind == "category":
        return _free_text(column, np.bincount(values.astype(int)))
    if len(values) < _ENOUGH:
        return ""
    if column.kind == "date":
        return "a time that separates the groups by construction" * _ranges_apart(values, groups)
    distinct = len(np.unique(values))
    if np.isfinite(values).all() and (values == np.rint(values)).all() and distinct >= _ENOUGH:
        if np.mean(np.diff(in_table_order) == 1) > 0.9 or _dense(values, distinct):
            return "a row number"
        if 3 * distinct > len(values) and _IDENTIFYING.search(str(column.name)):
            return "an identifier"
    if 2 * distinct > len(values) and _sorted(values, groups) and _ranges_apart(values, groups):
        return (
            "follows the order of the rows and separates the groups, as a counter or a time would"
        )
    return ""


def _free_text(column: Column, counts: Array) -> str:
    # By rows, not by values: a long tail of rare values is usual in real categories.
    rare = counts[counts <= 3].sum() / counts.sum()
    words = np.median([len(category.split()) for category in column.categories[:1000]])
    if words >= 4 and ((len(counts) >= 8 and rare > 0.5) or _COMMENTING.search(str(column.name))):
        return "free text"
    if (len(counts) > _ENOUGH and rare > 0.8) or len(counts) == counts.sum() >= 8:
        return f"an identifier or free text: {len(counts):,} values in {counts.sum():,} rows"
    return ""


def _dense(values: Floats, distinct: int) -> bool:
    """Shuffled row numbers: none repeats, and they leave too few gaps for that to be chance."""
    return bool(distinct == len(values) and distinct**2 / (2 * np.ptp(values) + 2) > 12)


def _sorted(values: Floats, groups: Array) -> bool:
    same = groups[1:] == groups[:-1]
    rises, falls = (
        np.sum(same & step) for step in (values[1:] > values[:-1], values[1:] < values[:-1])
    )
    return bool(rises + falls >= _ENOUGH and min(rises, falls) <= 0.02 * (rises + falls))


def _ranges_apart(values: Floats, groups: Array) -> bool:
    """Whether the groups' ranges at most touch. The rows are sorted by group."""
    starts = np.unique(groups, return_index=True)[1]
    if len(starts) < 2:
        return False
    lows, highs = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    order = np.lexsort((highs, lows))
    gaps = lows[order][1:], highs[order][:-1]
    return bool(
        (gaps[0] >= gaps[1]).all() and np.isin(values, gaps[0][gaps[0] == gaps[1]]).mean() < 0.1
    )
