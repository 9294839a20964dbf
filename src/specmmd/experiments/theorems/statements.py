"""The forms that the claims about theorems take."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from specmmd.experiments.comparisons import reading
from specmmd.experiments.intervals import Estimate, mean
from specmmd.experiments.units import ALPHA
from specmmd.experiments.verdicts import Claim, Range

Reader = Callable[[pd.DataFrame], Estimate]


def theory_claim(
    experiment: str, statement: str, quantity: str, estimate: Reader, within: Range | None = None
) -> Claim:
    return Claim(experiment, "theory", statement, quantity, estimate, within)


def exponent_claim(
    experiment: str, subject: str, estimate: Reader, expected: float, margin: float
) -> Claim:
    statement = f"{subject}: Δ ≍ ν^r with r = {expected:.3f}".replace("-0.", "−0.")
    within = expected - margin, expected + margin
    quantity = f"fitted r; it must be within {margin}"
    return theory_claim(experiment, statement, quantity, estimate, within)


def level_claim(experiment: str, statement: str, estimate: Reader) -> Claim:
    quantity = "rate of rejection; the interval must reach down to 0.05 and stay below 0.10"
    claim = theory_claim(experiment, statement, quantity, estimate, (-math.inf, 2 * ALPHA))
    return replace(claim, refuted_outside=(-math.inf, ALPHA))


def mean_of(**conditions: Any) -> Reader:
    return lambda outcomes: mean(reading(outcomes, **conditions))
