"""The claims of this package: those of the worked examples, and all the others gathered."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from specmmd.experiments.comparisons import reading
from specmmd.experiments.intervals import Estimate, paired
from specmmd.experiments.theorems import identity_claims, rate_claims, tuning_claims
from specmmd.experiments.theorems.statements import level_claim, mean_of, theory_claim
from specmmd.experiments.units import ALPHA
from specmmd.experiments.verdicts import POSITIVE, Claim


def _lead_over_mmd(outcomes: pd.DataFrame, **conditions: Any) -> Estimate:
    tests = ("regularized", "MMD")
    return paired(*(reading(outcomes, quantity=test, **conditions) for test in tests))


def _examples() -> Iterator[Claim]:
    lead = "paired difference in power"
    statement = "With one kernel for both, regularization beats MMD against a ripple of frequency 8"
    estimate = partial(_lead_over_mmd, frequency=8)
    yield theory_claim("introduction", statement, lead, estimate, POSITIVE)
    statement = "On strings, the regularized test keeps the level 0.05"
    yield level_claim("strings", statement, mean_of(quantity="regularized", repeat=0))
    statement = "It finds letters that repeat with the chance 0.1"
    power = mean_of(quantity="regularized", repeat=0.1)
    yield theory_claim("strings", statement, "power; it must exceed 0.05", power, (ALPHA, 2))
    statement = "On strings, the regularized test against MMD, at the chance 0.05"
    yield theory_claim("strings", statement, lead, partial(_lead_over_mmd, repeat=0.05))


CLAIMS = (*rate_claims.CLAIMS, *tuning_claims.CLAIMS, *identity_claims.CLAIMS, *_examples())
