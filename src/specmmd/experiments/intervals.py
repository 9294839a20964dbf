"""Confidence intervals for rates of rejection and means, and for comparisons between them.

An `Estimate` gives its interval at any risk of missing, so that verdicts can adjust for how many
there are.
"""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from specmmd._core.types import Array


class Interval(NamedTuple):
    value: float
    low: float
    high: float


Estimate = Callable[[float], Interval]


def wilson(share: float, trials: int, risk: float = 0.05) -> Interval:
    """Wilson's score interval for a binomial proportion."""
    weight = _critical(risk) ** 2 / trials
    centre = share + weight / 2
    radius = math.sqrt(weight * (share * (1 - share) + weight / 4))
    low, high = (centre - radius) / (1 + weight), (centre + radius) / (1 + weight)
    return Interval(share, min(max(low, 0.0), share), max(min(high, 1.0), share))


def rate(rejected: Array) -> Estimate:
    return lambda risk: wilson(float(rejected.mean()), len(rejected), risk)


def mean(values: Array) -> Estimate:
    """The mean of independent values, with Student's interval; a `rate` for truth values."""
    if values.dtype == bool:
        return rate(values)
    count = len(values)
    return student(
        float(values.mean()), count, lambda: float(values.std(ddof=1)) / math.sqrt(count)
    )


def student(centre: float, count: int, standard_error: Callable[[], float]) -> Estimate:
    """Student's interval from ``count`` repetitions. One alone has no error to compute."""
    if count < 2:
        return lambda risk: Interval(centre, math.nan, math.nan)
    error = standard_error()

    def at(risk: float) -> Interval:
        radius = float(stdtrit(count - 1, 1 - risk / 2)) * error
        return Interval(centre, centre - radius, centre + radius)

    return at


def paired(first: Array, second: Array) -> Estimate:
    """The difference in power on the same samples, with Agresti and Min's interval."""
    gains, losses = float(np.sum(first & ~second)), float(np.sum(~first & second))
    trials = len(first) + 2
    centre = (gains - losses) / trials
    error = math.sqrt(gains + losses + 1 - (gains - losses) ** 2 / trials) / trials
    value = (gains - losses) / len(first)

    def at(risk: float) -> Interval:
        radius = _critical(risk) * error
        return Interval(value, max(centre - radius, -1.0), min(centre + radius, 1.0))

    return at


def independent(first: Estimate, second: Estimate) -> Estimate:
    """The difference of two independent estimates, by Newcombe's method."""

    def at(risk: float) -> Interval:
        a, b = first(risk), second(risk)
        value = a.value - b.value
        below = math.hypot(a.value - a.low, b.high - b.value)
        above = math.hypot(a.high - a.value, b.value - b.low)
        return Interval(value, value - below, value + above)

    return at


def magnitude(estimate: Estimate) -> Estimate:
    def at(risk: float) -> Interval:
        value, low, high = estimate(risk)
        return Interval(abs(value), max(low, -high, 0.0), max(-low, high))

    return at


def across(summary: Callable[[Sequence[float]], float], estimates: Sequence[Estimate]) -> Estimate:
    """The largest, smallest or median of several quantities.

    Their intervals are widened to hold together, which pays for having chosen among them.
    """

    def at(risk: float) -> Interval:
        intervals = [estimate(risk / len(estimates)) for estimate in estimates]
        return Interval(*map(summary, zip(*intervals, strict=True)))

    return at


def _critical(risk: float) -> float:
    return NormalDist().inv_cdf(1 - risk / 2)
