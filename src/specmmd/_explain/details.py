"""A column's difference in figures: one summary for each group, in the groups' order."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from specmmd._explain.evidence import mean_within
from specmmd._tables.columns import Column
from specmmd._tables.study import Study
from specmmd._tables.text import shorten

_MOST_LISTED = 6


def describe(column: Column, way: str, study: Study) -> str:
    values = pd.Series(column.values)
    if way == "missingness":
        return _shares("missing", values.isna().astype(float), study)
    if way == "category shares":
        counts = values.groupby(study.groups).value_counts().unstack(0, fill_value=0)
        shares = counts / counts.sum()
        level = (shares.max(axis=1) - shares.min(axis=1)).idxmax()
        indicator = pd.Series(column.indicator(level))
        return _shares(shorten(column.categories[int(level)], 24), indicator, study)
    values = values.where(np.isfinite(values))
    is_date = column.kind == "date"
    length = (lambda span: f"{span / 86400:.3g} days") if is_date else "{:.3g}".format
    if way == "spread":
        centres = values.groupby(study.cells).transform("median")
        deviations = (values - centres).abs().groupby(study.groups).mean()
        return _compared("mean deviation", deviations, length, study)
    if way != "location":
        return ""
    if study.stratified:
        offsets = _within_strata(values, study)
        return _compared("mean less its stratum's", offsets, length, study)
    by_group = values.groupby(study.groups)
    summary = "median" if by_group.median().nunique() > 1 else "mean"
    centres = by_group.agg(summary)
    return _compared(summary, centres, _date if is_date else _telling_apart(centres), study)


def _shares(label: str, indicator: pd.Series, study: Study) -> str:
    if study.stratified:
        offsets = _within_strata(indicator, study)
        return _compared(f"{label}, share less its stratum's", offsets, "{:+.1%}".format, study)
    return _compared(label, indicator.groupby(study.groups).mean(), "{:.1%}".format, study)


def _within_strata(values: pd.Series, study: Study) -> pd.Series:
    """Plain summaries would mix the strata's own differences in, and can even change the sign."""
    return (values - mean_within(study.strata, values.to_numpy())).groupby(study.groups).mean()


def _compared(label: str, summaries: pd.Series, show: Callable[[float], str], study: Study) -> str:
    if len(summaries) <= _MOST_LISTED:
        return f"{label} " + " vs ".join("none" if pd.isna(x) else show(x) for x in summaries)
    names = list(study.sizes)
    ends = (summaries.idxmin(), summaries.idxmax())
    return f"{label} " + " to ".join(
        f"{show(summaries[g])} ({shorten(names[g], 16)})" for g in ends
    )


def _telling_apart(summaries: pd.Series) -> Callable[[float], str]:
    """A format with enough digits to show two of the difference."""
    gap = summaries.max() - summaries.min()
    digits = int(np.log10(summaries.abs().max() / gap)) + 3 if gap > 0 else 3
    return lambda value: f"{float(f'{value:.{min(digits, 12)}g}'):.12g}"


def _date(seconds: float) -> str:
    return str(np.datetime64(round(seconds), "s")).removesuffix("T00:00:00")
