"""Least-squares slopes, and bootstrap intervals for anything computed from means."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd

from specmmd._core.types import Floats
from specmmd.experiments.comparisons import readings
from specmmd.experiments.intervals import Estimate, Interval, mean, student
from specmmd.experiments.verdicts import NotRunError

_RESAMPLES = 1000


def slope(x: Floats, y: Floats) -> Floats:
    """Of y on x, along the last axis."""
    centred = x - x.mean(axis=-1, keepdims=True)
    return (centred * y).sum(axis=-1) / (centred**2).sum(axis=-1)


def bootstrap(values: Floats, summary: Callable[[Floats], Floats]) -> Estimate:
    """A summary of the mean of ``values`` over their first axis, which holds the repetitions.

    The interval is Student's, around the standard error of resampled repetitions. Percentiles
    would not reach the far tails that an adjusted verdict asks for.
    """
    count = len(values)

    def standard_error() -> float:
        draws = np.random.default_rng(0).multinomial(count, [1 / count] * count, _RESAMPLES)
        resampled = summary(np.tensordot(draws / count, values, 1))
        return float(np.std(resampled)) * math.sqrt(count / (count - 1))

    return student(float(summary(values.mean(axis=0))), count, standard_error)


def geometric_mean(logarithms: Floats) -> Estimate:
    """Of values that are stored as their log₁₀."""
    estimate = mean(logarithms)
    return lambda risk: Interval(*(10**bound for bound in estimate(risk)))


def series(outcomes: pd.DataFrame, prefix: str, **conditions: object) -> tuple[Floats, Floats]:
    """The numbers that end the quantities named ``prefix``…, and a column of values for each."""
    rows = readings(outcomes, **conditions)
    rows = rows[rows["quantity"].str.startswith(prefix)]
    if rows.empty or rows["quantity"].duplicated().any():
        raise NotRunError("none or several of the experiment's measurements fit its description")
    places = rows["quantity"].str.removeprefix(prefix).to_numpy(float)
    order = np.argsort(places)
    return places[order], np.column_stack(list(rows["values"]))[:, order]
