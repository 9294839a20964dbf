"""Claims about separation rates: the exponents, the hardest alternative and the lower bound."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import pandas as pd

from specmmd.experiments.comparisons import readings
from specmmd.experiments.intervals import Estimate, Interval, across, independent
from specmmd.experiments.theorems.boundaries import regularizer_of
from specmmd.experiments.theorems.curves import (
    NAMES,
    ORACLE,
    PERMUTATION,
    Curve,
    boundaries,
    boundary,
    in_theory,
    model_name,
    models,
    rival_ratios,
)
from specmmd.experiments.theorems.statements import Reader, exponent_claim, theory_claim
from specmmd.experiments.verdicts import POSITIVE, Claim
from specmmd.theory import Circle, family, rates, trials

_MODELS = [(2, 0.5), (2, 1), (2, 2), (1.5, 1), (3, 0.5), (4, 0.5)]
_PERMUTED_MODELS = [(2, 0.5), (2, 1), (3, 0.5)]
_REGULARIZED = ["tikhonov", "showalter"]
_STATISTICS = ["mmd", *_REGULARIZED]


def _of_boundary(
    fit: Callable[[Curve], Estimate], measurement: str, statistic: str, **model: Any
) -> Reader:
    return lambda outcomes: fit(boundary(outcomes, measurement, statistic, **model))


def _exponents(
    experiment: str, measurement: str, pairs: list[Any], statistics: list[str], margin: float
) -> Iterator[Claim]:
    for (decay, smoothness), statistic in product(pairs, statistics):
        model = {"decay": decay, "smoothness": smoothness}
        estimate = _of_boundary(Curve.exponent, measurement, statistic, **model)
        subject = f"{NAMES[statistic]}, {model_name(**model)}"
        yield exponent_claim(experiment, subject, estimate, in_theory(statistic, **model), margin)


def _over_models(
    summary: Callable[..., float],
    fit: Callable[..., list[Estimate]],
    measurement: str,
    statistics: list[str],
) -> Reader:
    """The least or greatest of some estimates, over the boundaries in the safe range."""

    def estimate(outcomes: pd.DataFrame) -> Estimate:
        rows = readings(outcomes, measurement=measurement, statistic=statistics)
        found = [
            one
            for model in models(rows, measurement)
            if rates.is_safe(**model)
            for curve in boundaries(rows, measurement, **model).values()
            for one in fit(curve, **model)
        ]
        return across(summary, found)

    return estimate


def _lead(rival: str) -> Callable[..., list[Estimate]]:
    """The fitted exponent minus the one that theory gives another statistic."""

    def fit(curve: Curve, **model: Any) -> list[Estimate]:
        other, exponent = in_theory(rival, **model), curve.exponent()
        return [lambda risk: Interval(*(bound - other for bound in exponent(risk)))]

    return fit


def _ratios_to_the_bound(curve: Curve, **model: Any) -> list[Estimate]:
    return curve.ratios_to(curve.bound(**model))


def _decades(experiment: str, measurement: str, least: int) -> Claim:
    estimate = _over_models(min, lambda curve, **_: [curve.decades()], measurement, _STATISTICS)
    statement = f"Each boundary in the safe range spans {least} decades of ν"
    return theory_claim(experiment, statement, "the shortest span", estimate, (least, math.inf))


def _hardest_rival(outcomes: pd.DataFrame, **conditions: Any) -> Estimate:
    return across(max, list(rival_ratios(outcomes, **conditions).values()))


def _weakest_signal(outcomes: pd.DataFrame) -> Estimate:
    """Exact, by a linear programme, for every wave of every boundary in the safe range."""
    ratios = []
    for model in (one for one in models(outcomes, ORACLE) if rates.is_safe(**one)):
        for statistic, curve in boundaries(outcomes, ORACLE, **model).items():
            for k in curve.frequencies.astype(int).tolist():
                circle = Circle.polynomial(model["decay"], 8 * k)
                weights = trials.weights(circle, regularizer_of(statistic), circle.eigenvalue(k))
                ratios.append(family.weakest_signal(circle, k, model["smoothness"], weights))
    return lambda risk: Interval(*[min(ratios, default=math.nan)] * 3)


def _truncation(outcomes: pd.DataFrame) -> Estimate:
    rows = readings(outcomes, measurement=ORACLE, statistic="tikhonov", decay=2, smoothness=1)
    return independent(*(Curve.read(rows, least_points=n).exponent() for n in (512, 32)))


def _polynomial() -> Iterator[Claim]:
    name = "polynomial-rates"
    yield from _exponents(name, ORACLE, [*_MODELS, (2, 0.25)], _STATISTICS, 0.03)
    yield _decades(name, ORACLE, 4)
    statement = "MMD misses the optimal rate on every model in the safe range"
    quantity = "least excess of its fitted r over the optimal; it must exceed 0.03"
    estimate = _over_models(min, _lead("tikhonov"), ORACLE, ["mmd"])
    yield theory_claim(name, statement, quantity, estimate, (0.03, math.inf))
    for smoothness, statistic in product([0.25, 0.5, 1], _STATISTICS):
        subject = f"{NAMES[statistic]}, {model_name(2, smoothness)}"
        yield theory_claim(
            name,
            f"{subject}: no rival in the family needs 10% more than the wave on the edge",
            "largest ratio of sizes, rival over edge; it must be below 1.1",
            partial(_hardest_rival, statistic=statistic, smoothness=smoothness),
            (0, 1.1),
        )
    statement = "In the safe range, nothing in the class has a weaker signal than the edge wave"
    quantity = "least mean of the statistic over the edge wave's, computed exactly"
    yield theory_claim(name, statement, quantity, _weakest_signal, (0.999, math.inf))
    statement = "Cutting the spectrum short does not tilt the slope"
    quantity = "change in r on a circle of 512 points; it must be within 0.01"
    yield theory_claim(name, statement, quantity, _truncation, (-0.01, 0.01))


def _shortcut_error(outcomes: pd.DataFrame) -> Estimate:
    itself = Curve.read(outcomes, measurement="defaults-boundary")
    counted = Curve.read(outcomes, measurement="counted-defaults-boundary", lowest=1)
    return counted.excess(itself).estimate(lambda ratios: 10 ** ratios.mean(axis=-1))


def _permutation() -> Iterator[Claim]:
    name = "permutation-rates"
    yield from _exponents(name, PERMUTATION, _PERMUTED_MODELS, _REGULARIZED, 0.06)
    yield _decades(name, PERMUTATION, 2)
    statement = "Every fitted exponent of the permutation test is better than MMD's"
    estimate = _over_models(max, _lead("mmd"), PERMUTATION, _REGULARIZED)
    yield theory_claim(name, statement, "greatest fitted r minus MMD's", estimate, (-math.inf, 0))
    statement = "How far the permutation test is from the lower bound"
    estimate = _over_models(max, _ratios_to_the_bound, PERMUTATION, _REGULARIZED)
    yield theory_claim(name, statement, "greatest ratio of sizes", estimate)
    statement = "The shortcut for the library's defaults, against spectral_test itself"
    yield theory_claim(name, statement, "ratio of the sizes needed", _shortcut_error)


def _exponential() -> Iterator[Claim]:
    name, rise = "exponential-rates", "rise of the line of (νΔ)² on log ν, over its mean"
    tests = {NAMES[statistic]: (ORACLE, statistic) for statistic in _REGULARIZED}
    tests["Showalter, permuted"] = (PERMUTATION, "showalter")
    for subject, which in tests.items():
        statement, estimate = f"{subject}: (νΔ)² rises with log ν", _of_boundary(Curve.rise, *which)
        yield theory_claim(
            name, statement, f"{rise}; it must exceed 0.25", estimate, (0.25, math.inf)
        )
    for subject, which in tests.items():
        quantity = "sag of a fitted parabola, over its rise; it must be within 0.1"
        estimate = _of_boundary(Curve.bend, *which)
        yield theory_claim(name, f"{subject}: the rise is linear", quantity, estimate, (-0.1, 0.1))
    statement = "With a kernel of finite rank, (νΔ)² is flat"
    estimate = _of_boundary(Curve.rise, "finite-rank-boundary", "showalter")
    yield theory_claim(name, statement, f"{rise}; it must be within 0.25", estimate, (-0.25, 0.25))
    estimate = _of_boundary(Curve.exponent, ORACLE, "mmd", smoothness=1)
    yield exponent_claim(name, "MMD, θ = 1", estimate, rates.mmd_exponent(1), 0.03)

    def ratios(curve: Curve) -> Estimate:
        return across(max, curve.ratios_to(curve.bound(0.5, 1, "exponential")))

    for subject, which in tests.items():
        statement = f"{subject}: how far it is from the lower bound"
        yield theory_claim(name, statement, "greatest ratio of sizes", _of_boundary(ratios, *which))


def _lower_bound() -> Iterator[Claim]:
    def growth(curve: Curve, **model: Any) -> list[Estimate]:
        return [curve.growth_over(curve.bound(**model))]

    claim = partial(theory_claim, "lower-bound")
    estimate = _over_models(min, _ratios_to_the_bound, ORACLE, _STATISTICS)
    yield claim("No test beats the lower bound", "least ratio of sizes", estimate, (1, math.inf))
    statement = "With the true Σ, how far the regularized tests are from the lower bound"
    yield claim(
        statement,
        "greatest ratio of sizes",
        _over_models(max, _ratios_to_the_bound, ORACLE, _REGULARIZED),
    )
    yield claim(
        "The regularized tests stay within a constant factor of the lower bound",
        "greatest power of ν by which the ratio grows; it must be below 0.03",
        _over_models(max, growth, ORACLE, _REGULARIZED),
        (-math.inf, 0.03),
    )
    yield claim(
        "MMD falls ever further behind the lower bound",
        "least power of ν by which the ratio grows",
        _over_models(min, growth, ORACLE, ["mmd"]),
        POSITIVE,
    )


CLAIMS = (*_polynomial(), *_permutation(), *_exponential(), *_lower_bound())
