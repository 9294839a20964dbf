"""Claims about the identities, the assumptions on a regularizer, and the proved thresholds."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from specmmd._core.types import Floats
from specmmd.experiments.comparisons import reading, readings
from specmmd.experiments.intervals import Estimate, Interval, wilson
from specmmd.experiments.theorems.curves import NAMES
from specmmd.experiments.theorems.fits import geometric_mean
from specmmd.experiments.theorems.identities import LEVELS
from specmmd.experiments.theorems.statements import Reader, level_claim, mean_of, theory_claim
from specmmd.experiments.verdicts import Claim

_claim = partial(theory_claim, "identities")
_ROUNDING = 1e-9


def _worst(summary: Callable[[Floats], Any], **conditions: Any) -> Reader:
    """An extreme of exact computations, which has no sampling error."""

    def estimate(outcomes: pd.DataFrame) -> Estimate:
        value = float(summary(np.concatenate(list(readings(outcomes, **conditions)["values"]))))
        return lambda risk: Interval(value, value, value)

    return estimate


def _log_error(errors: Floats) -> float:
    return math.log10(max(errors.max(), np.finfo(float).eps))


def _share_of(batch: str, **conditions: Any) -> Reader:
    """A rate of which each repetition holds as many draws as the setting ``batch`` says."""

    def estimate(outcomes: pd.DataFrame) -> Estimate:
        shares = reading(outcomes, **conditions)
        draws = len(shares) * int(readings(outcomes, **conditions)[batch].iloc[0])
        return partial(wilson, float(shares.mean()), draws)

    return estimate


def _ratio(**conditions: Any) -> Reader:
    return lambda outcomes: geometric_mean(reading(outcomes, **conditions))


def _identities() -> Iterator[Claim]:
    for source, statement in [
        ("Theorem 3", "the matrix formula is the statistic of the explicit operators"),
        ("Remark 4", "Tikhonov's η_λ is F/(1 + F/4), for Harchaoui's F"),
    ]:
        estimate = _worst(_log_error, quantity=f"error of {source}")
        quantity = "log₁₀ of the largest relative error; it must be below −9"
        yield _claim(f"{source}: {statement}", quantity, estimate, (-math.inf, -9))
    for statement, quantity, within in [
        ("Given Z, the statistic is unbiased", "relative bias", (-0.03, 0.03)),
        ("The plug-in estimate is biased", "relative bias of the plug-in", (0.03, math.inf)),
    ]:
        bias = "relative bias, against a margin of 0.03"
        yield _claim(statement, bias, mean_of(quantity=quantity), within)
    smallest = f"share of 4ρ² at λ = {LEVELS[-1]:g}"
    yield _claim(
        "η_λ tends to 4ρ² for every regularizer",
        "largest relative gap at λ = 10⁻⁸; it must be below 0.001",
        _worst(lambda shares: abs(shares - 1).max(), quantity=smallest),
        (-math.inf, 0.001),
    )
    estimate = _worst(np.min, quantity="least ρ²/H²")
    yield _claim("Lemma A.18: H² ≤ ρ²", "least ρ²/H²", estimate, (1 - _ROUNDING, math.inf))
    estimate = _worst(np.max, quantity="greatest ρ²/H²")
    yield _claim("Lemma A.18: ρ² ≤ 2H²", "greatest ρ²/H²", estimate, (0, 2 + _ROUNDING))


def _assumptions() -> Iterator[Claim]:
    yield _claim(
        "All three regularizers meet (A1) and (A2) with C₁ = C₂ = 1",
        "greatest x g(x) or λ g(x)",
        _worst(np.max, quantity=["A1", "A2"]),
        (0, 1 + _ROUNDING),
    )
    positive = (_ROUNDING, math.inf)
    estimate = _worst(np.min, quantity="A3")
    yield _claim("All three meet (A3)", "least x g(x) from x = λ on", estimate, positive)
    for name, verb, within in [
        ("tikhonov", "meets", positive),
        ("showalter", "meets", positive),
        ("cutoff", "fails", (-math.inf, _ROUNDING)),
    ]:
        estimate = _worst(np.min, quantity="A4", regularizer=name)
        yield _claim(f"{NAMES[name]} {verb} (A4)", "least (x + λ) g(x)", estimate, within)
    for name, verb, within in [("cutoff", "misses", (0, 0.2)), ("showalter", "finds", (0.8, 2))]:
        yield _claim(
            f"{NAMES[name]} {verb} a wave whose eigenvalue is just below λ",
            "power; missing is below 0.2 and finding above 0.8",
            _share_of("draws", quantity="power at k = 5", regularizer=name),
            within,
        )


def _thresholds() -> Iterator[Claim]:
    for theorem in (1, 4):
        subject = f"The test of Theorem {theorem}"
        estimate = _share_of("nulls", quantity="type-I error", theorem=theorem)
        yield level_claim("identities", f"{subject} keeps the level 0.05", estimate)
        for what, stored, quantity in [
            ("threshold", "threshold over quantile", "over the null's 95% quantile"),
            ("size for power 0.8", "size over calibrated", "over that with the quantile"),
        ]:
            estimate = _ratio(quantity=f"log10 {stored}", theorem=theorem)
            yield _claim(f"{subject}: its {what}", quantity, estimate)


CLAIMS = (*_identities(), *_assumptions(), *_thresholds())
