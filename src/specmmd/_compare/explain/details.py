"""A column's difference in figures: one summary for each group, in the groups' order."""

from collections.abc import Callable
from typing import Any

import numpy as np

from specmmd._compare.explain.layout import Layout, tempered
from specmmd._compare.tables.columns import Column
from specmmd._compare.tables.text import shorten
from specmmd._core.types import Floats

_MOST_LISTED = 6
_MOST_LEVELS = 48


def describe(column: Column, way: str, layout: Layout, names: list[Any]) -> str:
    stratified, values = layout.strata.labels.any(), column.values
    # Plain summaries would mix the strata's own differences in, and can even change the sign.
    means, suffix = (
        (layout.adjusted_means, ", adjusted") if stratified else (layout.groups.means, "")
    )

    def listed(label: str, summaries: Floats, show: Callable[[float], str]) -> str:
        if len(summaries) <= _MOST_LISTED:
            return f"{label} " + " vs ".join("none" if np.isnan(x) else show(x) for x in summaries)
        ends = np.nanargmin(summaries), np.nanargmax(summaries)
        return f"{label} " + " to ".join(
            f"{show(summaries[g])} ({shorten(names[g], 16)})" for g in ends
        )

    def shares(label: str, indicator: Floats) -> str:
        return listed(label + suffix, means(indicator).clip(0, 1), "{:.1%}".format)

    if way == "missingness":
        return shares("missing", np.isnan(values) * 1.0)
    if way == "category shares":
        gaps = [_gap(means(indicator)) for indicator in column.indicators(_MOST_LEVELS)]
        level = int(np.argmax(np.round(gaps, 9)))
        return shares(shorten(column.categories[level], 24), column.indicator(level))
    if way == "spread":
        show = _days if column.kind == "date" else "{:.3g}".format
        return listed(
            "mean deviation", layout.groups.means(tempered(layout.deviations(values))), show
        )
    if np.isinf(values).any():
        return shares("infinite", np.isinf(values) * 1.0)
    if way == "shape":
        return "or a difference that varies between strata" * bool(stratified)
    label, centres = "median", layout.groups.medians(values)
    if stratified or _gap(centres) == 0:
        label, centres = f"mean{suffix}", means(tempered(values))
    return listed(label, centres, _date if column.kind == "date" else _telling_apart(centres))


def _gap(summaries: Floats) -> float:
    return float(np.nanmax(summaries) - np.nanmin(summaries))


def _telling_apart(summaries: Floats) -> Callable[[float], str]:
    """A format with enough digits to show two or three of the difference."""
    gap = _gap(summaries)
    digits = int(np.log10(np.nanmax(np.abs(summaries)) / gap)) + 3 if 0 < gap < np.inf else 3
    return lambda value: f"{float(f'{value:.{min(digits, 12)}g}'):.12g}"


def _days(seconds: float) -> str:
    return f"{seconds / 86400:.3g} days"


def _date(seconds: float) -> str:
    return str(np.datetime64(round(seconds), "s")).removesuffix("T00:00:00")
