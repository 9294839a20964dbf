"""Claims about the test's settings: adapting over λ and kernels, the split and the regularizer."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from specmmd.experiments.comparisons import reading
from specmmd.experiments.intervals import Estimate, independent, mean
from specmmd.experiments.theorems import ladders
from specmmd.experiments.theorems.curves import Curve, model_name, with_and_without_estimation
from specmmd.experiments.theorems.fits import bootstrap, series, slope
from specmmd.experiments.theorems.set_aside import POWER_AT
from specmmd.experiments.theorems.statements import (
    exponent_claim,
    theory_claim,
)
from specmmd.experiments.verdicts import MARGIN, POSITIVE, Claim
from specmmd.theory import rates

# Errors are fitted from here on, where s is well above every N₁(λ) that is measured.
_LARGE_SPLIT = 1000


def _price(outcomes: pd.DataFrame, combination: str, index: int) -> Estimate:
    return ladders.by_size(outcomes, combination)[index].price()


def _price_of_kernels(outcomes: pd.DataFrame, combination: str) -> Estimate:
    return list(ladders.by_kernels(outcomes, combination).values())[-1].price()


def _growth_with_size(outcomes: pd.DataFrame, combination: str) -> Estimate:
    found = ladders.by_size(outcomes, combination)
    return ladders.growth([ladder.best_size for ladder in found], found)


def _growth_with_kernels(outcomes: pd.DataFrame, combination: str) -> Estimate:
    found = ladders.by_kernels(outcomes, combination)
    return ladders.growth(list(found), list(found.values()))


def _adaptation() -> Iterator[Claim]:
    claim, ratio = partial(theory_claim, "adaptation"), "size needed, over the best fixed λ's"
    for rule in ladders.COMBINATIONS:
        for index, end in [(0, "smallest"), (-1, "largest")]:
            estimate = partial(_price, combination=rule, index=index)
            yield claim(f"The price of {rule} over λ, at the {end} ν", ratio, estimate)
        estimate = partial(_price_of_kernels, combination=rule)
        yield claim(f"The price of {rule} over λ and the largest set of kernels", ratio, estimate)
        yield claim(
            f"The price of {rule} grows more slowly than ν^0.1",
            "power of ν by which it grows",
            partial(_growth_with_size, combination=rule),
            (-math.inf, 0.1),
        )
        yield claim(
            f"How the price of {rule} grows from one kernel to eight",
            "power of that number by which it grows",
            partial(_growth_with_kernels, combination=rule),
        )


def _small_split(outcomes: pd.DataFrame, smoothness: float, share: float) -> Estimate:
    quantities = (f"{POWER_AT}{one}" for one in (share, 0.1))
    powers = (reading(outcomes, smoothness=smoothness, quantity=name) for name in quantities)
    return independent(*map(mean, powers))


def _error_exponent(outcomes: pd.DataFrame, quantity: str) -> Estimate:
    sizes, errors = series(outcomes, f"{quantity} error at s = ", frequency=16)
    large = sizes >= _LARGE_SPLIT
    return bootstrap(errors[:, large], lambda means: slope(np.log(sizes[large]), np.log(means)))


def _cost_of_estimation(outcomes: pd.DataFrame, smoothness: float) -> Estimate:
    return Curve.growth_over(*with_and_without_estimation(outcomes, smoothness))


def _qualified(outcomes: pd.DataFrame, tuned_for: float) -> Estimate:
    model = {"decay": 3, "smoothness": 0.5, "qualification": 0.25}
    return Curve.read(outcomes, tuned_for=tuned_for, **model).exponent()


def _set_aside() -> Iterator[Claim]:
    claim = partial(theory_claim, "set-aside")
    yield claim(
        "At θ = 1, setting aside ν/1000 rows does as well as ν/10",
        f"difference in power; it must exceed −{MARGIN}",
        partial(_small_split, smoothness=1, share=0.001),
        (-MARGIN, math.inf),
    )
    estimate = partial(_small_split, smoothness=0.5, share=0.001)
    yield claim("At θ = 0.5, ν/1000 rows against ν/10", "difference in power", estimate)
    yield claim(
        "The error of the estimated eigenvalues falls as 1/√s",
        "fitted power of s; it must be within 0.1 of −0.5",
        partial(_error_exponent, quantity="eigenvalue"),
        (-0.6, -0.4),
    )
    estimate = partial(_error_exponent, quantity="N2")
    yield claim("How the error of the estimated N₂(λ) falls", "fitted power of s", estimate)
    growth = "power of ν by which the size needed outgrows that with the true Σ"
    yield claim(
        f"Estimating Σ costs only a constant factor at {model_name(2, 1)}",
        f"{growth}; it must be within 0.03",
        partial(_cost_of_estimation, smoothness=1),
        (-0.03, 0.03),
    )
    statement = f"Estimating Σ slows the rate against single waves at {model_name(2, 0.05)}"
    yield claim(statement, growth, partial(_cost_of_estimation, smoothness=0.05), POSITIVE)
    for tuned_for, choice in [(0.25, "too small, as ξ asks"), (0.5, "set for θ")]:
        yield exponent_claim(
            "set-aside",
            f"Classical qualification ξ = 0.25 at {model_name(3, 0.5)}, with λ {choice}",
            partial(_qualified, tuned_for=tuned_for),
            rates.optimal_exponent(3, tuned_for),
            0.03,
        )


CLAIMS = (*_adaptation(), *_set_aside())
