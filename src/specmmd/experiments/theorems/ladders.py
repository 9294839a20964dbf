"""From power on a ladder of sizes to the price of adaptation."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from specmmd._core.types import Floats
from specmmd.experiments.comparisons import reading, readings
from specmmd.experiments.intervals import Estimate
from specmmd.experiments.theorems.adaptation import (
    MULTIPLES,
    RUNGS,
    adaptive_rule,
    fixed_rule,
    power_of,
)
from specmmd.experiments.theorems.fits import bootstrap, slope
from specmmd.experiments.verdicts import NotRunError
from specmmd.theory.search import POWER

COMBINATIONS = ("Bonferroni", "fuse")


def crossing(powers: Floats) -> Floats:
    """The νρ² with power 0.8, from a line through the probits of the nearby rungs against √ν.

    It is NaN if fewer than two rungs have a power between 0.01 and 0.99.
    """
    probits, roots, target = ndtri(powers.clip(0.01, 0.99)), np.sqrt(RUNGS), ndtri(POWER)
    usable = (powers > 0.01) & (powers < 0.99)
    weights = usable * np.exp(-((probits - target) ** 2))

    def average(values: Floats) -> Floats:
        return (weights * values).sum(axis=-1) / weights.sum(axis=-1)

    with np.errstate(all="ignore"):
        centred = roots - average(roots)[..., None]
        gradient = average(centred * probits) / average(centred**2)
        root = average(roots) + (target - average(probits)) / gradient
        return np.where((usable.sum(axis=-1) > 1) & (gradient > 1e-9), root**2, np.nan)


class Ladder(NamedTuple):
    """Power by repetition, rule and rung. The rules are the fixed λ, and then one adaptive one."""

    separation: float
    powers: Floats

    @classmethod
    def read(cls, outcomes: pd.DataFrame, combination: str, kernels: int, **where: Any) -> Self:
        rows = readings(outcomes, **where)
        separation = 10 ** reading(rows, quantity="log10 separation")[0]
        values = dict(zip(rows["quantity"], rows["values"], strict=True))
        rules = [*map(fixed_rule, MULTIPLES), adaptive_rule(combination, kernels)]
        if power_of(rules[-1], RUNGS[0]) not in values:
            raise NotRunError(f"the experiment does not adapt over {kernels} kernels")
        powers = np.array([[values[power_of(rule, rung)] for rung in RUNGS] for rule in rules])
        return cls(separation, np.moveaxis(powers, -1, 0))

    @property
    def best_size(self) -> float:
        """The ν that the best fixed λ needs."""
        return float(np.fmin.reduce(crossing(self.powers.mean(axis=0))[:-1])) / self.separation

    def price(self) -> Estimate:
        return bootstrap(self.powers, _price)


def _price(powers: Floats) -> Floats:
    """The adaptive rule's size over that of the best fixed λ."""
    sizes = crossing(powers)
    return sizes[..., -1] / np.fmin.reduce(sizes[..., :-1], axis=-1)


def by_size(outcomes: pd.DataFrame, combination: str) -> list[Ladder]:
    """One kernel, against waves of rising frequency."""
    rows = readings(outcomes, doublings=0)
    frequencies = sorted(set(rows["frequency"]))
    return [Ladder.read(rows, combination, 1, frequency=frequency) for frequency in frequencies]


def by_kernels(outcomes: pd.DataFrame, combination: str) -> dict[int, Ladder]:
    """One wave, with a rising number of kernels."""
    doublings = int(readings(outcomes, measurement="adaptation")["doublings"].max())
    counts = [2**doubling for doubling in range(doublings + 1)]
    return {n: Ladder.read(outcomes, combination, n, doublings=doublings) for n in counts}


def growth(places: list[float], ladders: list[Ladder]) -> Estimate:
    """The power of ``places`` by which the price grows."""
    if len(ladders) < 2:
        raise NotRunError("a growth needs two prices or more")
    powers = np.stack([ladder.powers for ladder in ladders], axis=1)
    return bootstrap(powers, lambda means: slope(np.log(places), np.log(_price(means))))
