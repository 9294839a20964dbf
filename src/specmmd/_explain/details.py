"""A column's difference in words and figures."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from specmmd._core.types import Array, Floats
from specmmd._explain import diagnosis
from specmmd._explain.diagnosis import Diagnosis
from specmmd._explain.stratification import clipped
from specmmd._explain.summaries import GroupSummaries, value_format
from specmmd._tables import (
    CLOCK,
    CategoryColumn,
    Column,
    DateColumn,
    RepeatsColumn,
    Trait,
    is_multiple,
    shorten,
    unit_of,
)


def describe(
    column: Column, found: list[Diagnosis], figures: GroupSummaries, groups: Array
) -> Iterator[str]:
    values = column.values
    present = np.where(np.isnan(values), np.nan, 1)
    named = [one.at[0] for one in found if one.way == diagnosis.VALUE]
    # Zeros are quantities like any other, but a sentinel has no place in a mean.
    sentinels = [value for value in named if value]
    rest = np.where(np.isin(values, sentinels), np.nan, values)
    of = " of the other values" if sentinels else f" of the {column.trait}" if column.trait else ""
    for way, _, at in found:
        if way == diagnosis.MISSINGNESS:
            yield figures.share("missing", np.isnan(values) * 1.0)
        elif isinstance(column, RepeatsColumn):
            yield figures.share("repeats of an earlier value", _repeats(column, groups))
        elif way == diagnosis.CATEGORIES and isinstance(column, CategoryColumn):
            yield from _categories(column, at, figures, groups)
        elif way == diagnosis.VALUE:
            among = 1 if column.trait == Trait.COMMON_VALUES else present
            yield figures.share(f"equal to {_name(column, at[0])}", (values == at[0]) * among * 1.0)
        elif way == diagnosis.ROUNDING:
            step = value_format(column)(at[0])
            yield figures.share(f"multiples of {step}", is_multiple(values, at[0]) * present)
        elif way == diagnosis.LOCATION:
            yield _location(column, rest, of, figures, by_mean=0 in named)
        elif way == diagnosis.SPREAD:
            yield _spread(column, rest, of, figures)
        elif at:
            label, inside = _range(column, *at)
            yield figures.share(label, inside * present)


def _name(column: Column, value: float) -> str:
    if isinstance(column, CategoryColumn):
        return repr(shorten(column.categories[int(value)]))
    return value_format(column)(value)


def _repeats(column: RepeatsColumn, groups: Array) -> Floats:
    again = pd.DataFrame({"group": groups, "value": column.originals}).duplicated().to_numpy()
    return (again & ~np.isnan(column.originals)) * 1.0


def _categories(
    column: CategoryColumn, chosen: tuple[float, ...], figures: GroupSummaries, groups: Array
) -> Iterator[str]:
    codes, count = column.codes(), len(figures.names)
    cells = (codes * count + groups)[codes >= 0]
    table = np.bincount(cells, minlength=len(column.categories) * count).reshape(-1, count)
    if len(table) == 2 and table.all():
        chosen = (int(column.categories[1] in ("1", "true", "yes", "t", "y")),)
    for category in map(int, chosen):
        label = _name(column, category)
        if column.trait == Trait.PATTERN:
            label = f"pattern {label}"
        if count == 2 and table.any(axis=0).all() and not table[category].all():
            change = "is new in" if table[category, 1] else "has vanished from"
            label += f" {change} {shorten(figures.names[1])}"
        yield figures.share(label, column.indicator(category))
    own = table.max(axis=1) == table.sum(axis=1)
    if own.sum() > 10 and table[own & (table.sum(axis=1) >= 3)].sum() > 0.3 * table.sum():
        counts = (table[own] > 0).sum(axis=0).astype(float)
        yield figures.listed("values that no other group has:", counts, "{:,.0f}".format)


def _location(
    column: Column, values: Floats, of: str, figures: GroupSummaries, by_mean: bool
) -> str:
    """The median, unless only the mean shows the difference."""
    tame = clipped(values)
    means = figures.of(tame, "mean")[0]
    label, (centres, averaged) = "median", figures.of(values, "median")
    order = np.argsort(means)
    lowest, highest = order[0], order[np.count_nonzero(~np.isnan(means)) - 1]
    wild = not np.array_equal(tame, values, equal_nan=True)
    if by_mean or not centres[highest] > centres[lowest] or (averaged and not wild):
        finite = np.where(np.isinf(values), np.nan, values)
        label, (centres, averaged) = "mean", figures.of(finite, "mean")
        of += ", without infinities" if np.isinf(values).any() else ""
    return figures.listed(f"{label}{of}{averaged}:", centres, value_format(column, centres))


def _spread(column: Column, values: Floats, of: str, figures: GroupSummaries) -> str:
    """The standard deviation, unless wild values would decide it."""
    finite = np.where(np.isinf(values), np.nan, values)
    of += ", without infinities" if np.isinf(values).any() else ""
    label, (spreads, averaged) = "standard deviation", figures.of(finite, "std")
    if not np.array_equal(clipped(finite), finite, equal_nan=True):
        ranges, over = figures.of(finite, "iqr")
        if len(np.unique(ranges)) > 1:
            label, spreads, averaged = "interquartile range", ranges, over
    if isinstance(column, DateColumn):
        return figures.listed(f"{label}{of}{averaged}:", spreads / 86400, "{:.4g} days".format)
    return figures.listed(f"{label}{of}{averaged}:", spreads, value_format(column, spreads))


def _range(column: Column, low: float, high: float) -> tuple[str, Array]:
    """Its ends are made round before the rows between them are counted."""
    values, slack = column.values, 0.0
    finite = values[np.abs(values) < 1e300]
    inside = finite[(finite >= low) & (finite <= high)]
    if len(inside) and (width := np.ptp(np.quantile(inside, [0.05, 0.95]))) > 1e-300:
        step = 10.0 ** math.floor(math.log10(width / 4))
        step = 1 if isinstance(column, DateColumn) or unit_of(column) == CLOCK else step
        slack = 1e-7 * step
        low, high = np.floor(low / step + 1e-6) * step, np.ceil(high / step - 1e-6) * step
    show = value_format(column)
    if np.isinf(low) or np.isinf(high):
        ends = [
            f"{word} {show(x)}"
            for word, x in [("at least", low), ("at most", high)]
            if np.isfinite(x)
        ]
        label = ends[0] if ends else "of any size"
    else:
        label = f"equal to {show(low)}" if low == high else f"from {show(low)} to {show(high)}"
    prefix = f"{column.trait} " if column.trait else ""
    return prefix + label, (values >= low - slack) & (values <= high + slack)
