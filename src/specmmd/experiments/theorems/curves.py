"""A measured separation boundary, and what is fitted to it."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from specmmd._core.types import Floats
from specmmd.experiments.comparisons import readings
from specmmd.experiments.intervals import Estimate
from specmmd.experiments.theorems.boundaries import AGAINST, SEPARATION, SIZE
from specmmd.experiments.theorems.fits import bootstrap, geometric_mean, series, slope
from specmmd.experiments.verdicts import NotRunError
from specmmd.theory import Circle, least_size, rates

ORACLE, PERMUTATION = "oracle-boundary", "permutation-boundary"
NAMES = {"mmd": "MMD", "tikhonov": "Tikhonov", "showalter": "Showalter", "cutoff": "Cutoff"}
# More directions than the lower bound can use at any separation that is measured or drawn.
_FINE = 2**13


class Curve(NamedTuple):
    """For each wave, log₁₀ of its separation Δ, and of the ν that each repetition found."""

    frequencies: Floats
    separations: Floats
    sizes: Floats

    @classmethod
    def read(cls, outcomes: pd.DataFrame, **conditions: Any) -> Self:
        rows = readings(outcomes, **conditions)
        frequencies, sizes = series(rows, SIZE)
        if len(frequencies) < 2:
            raise NotRunError("a boundary needs two frequencies or more")
        return cls(frequencies, series(rows, SEPARATION)[1][0], sizes)

    def estimate(self, summary: Callable[[Floats], Floats]) -> Estimate:
        return bootstrap(self.sizes, summary)

    def exponent(self) -> Estimate:
        """The r of Δ ≍ ν^r. The noise is in ν, so log ν is regressed on log Δ."""
        return self.estimate(lambda sizes: 1 / slope(self.separations, sizes))

    def decades(self) -> Estimate:
        return self.estimate(lambda sizes: sizes[..., -1] - sizes[..., 0])

    def squared_product(self, sizes: Floats) -> Floats:
        """(νΔ)²."""
        return 10 ** (2 * (sizes + self.separations))

    def squared_products(self) -> list[Estimate]:
        return [geometric_mean(column) for column in 2 * (self.sizes + self.separations).T]

    def rise(self) -> Estimate:
        """How far the line of (νΔ)² on log ν climbs over the range, as a share of its mean."""

        def summary(sizes: Floats) -> Floats:
            heights = self.squared_product(sizes)
            return slope(sizes, heights) * np.ptp(sizes, axis=-1) / heights.mean(axis=-1)

        return self.estimate(summary)

    def bend(self) -> Estimate:
        """How far a parabola of (νΔ)² on log ν sags below its chord, as a share of its rise."""
        places = self.sizes.mean(axis=0)
        solver = np.linalg.pinv(np.vander((places - places.min()) / np.ptp(places), 3))

        def summary(sizes: Floats) -> Floats:
            square, linear, _ = solver @ self.squared_product(sizes).T
            return square / 4 / (square + linear)

        return self.estimate(summary)

    def excess(self, other: Self) -> Self:
        """The curve of ratios between the sizes here and the other's, against the same waves."""
        if not np.array_equal(self.frequencies, other.frequencies):
            raise NotRunError("the two boundaries were not measured against the same waves")
        return self._replace(sizes=self.sizes - other.sizes)

    def bound(self, decay: float, smoothness: float, spectrum: str = "polynomial") -> Self:
        """The lower bound at the same separations."""
        sizes = [bound_at(decay, smoothness, one, spectrum) for one in self.separations]
        return self._replace(sizes=np.array([sizes]))

    def growth_over(self, other: Self) -> Estimate:
        """The power of ν by which the ratio of the sizes here to the other's grows."""
        places = self.sizes.mean(axis=0)
        return self.excess(other).estimate(lambda ratios: slope(places, ratios))

    def ratios_to(self, other: Self) -> list[Estimate]:
        return [geometric_mean(column) for column in self.excess(other).sizes.T]


@cache
def bound_at(
    decay: float, smoothness: float, separation: float, spectrum: str = "polynomial"
) -> float:
    """log₁₀ of the least size, from log₁₀ of the separation."""
    polynomial = spectrum == "polynomial"
    circle = Circle.polynomial(decay, _FINE) if polynomial else Circle.exponential(decay, 256)
    return float(np.log10(least_size(circle, smoothness, 10**separation)))


def in_theory(statistic: str, decay: float, smoothness: float) -> float:
    if statistic == "mmd":
        return rates.mmd_exponent(smoothness)
    return rates.optimal_exponent(decay, smoothness)


def model_name(decay: float, smoothness: float) -> str:
    mark = "" if rates.is_safe(decay, smoothness) else " (outside θβ > ½)"
    return f"β = {decay:g}, θ = {smoothness:g}{mark}"


def models(outcomes: pd.DataFrame, measurement: str) -> list[dict[str, Any]]:
    """Each pair (β, θ) of a measurement, as conditions, in the order of the configuration."""
    pairs = readings(outcomes, measurement=measurement)[["decay", "smoothness"]]
    return list(pairs.drop_duplicates().to_dict("records"))


def boundaries(outcomes: pd.DataFrame, measurement: str, **model: Any) -> dict[str, Curve]:
    """The curve of each statistic on one model, on the coarsest circles that were run."""
    rows = readings(outcomes, measurement=measurement, **model)
    return {
        statistic: Curve.read(part, least_points=part["least_points"].min())
        for statistic, part in rows.groupby("statistic", sort=False)
    }


def boundary(outcomes: pd.DataFrame, measurement: str, statistic: str, **model: Any) -> Curve:
    return boundaries(outcomes, measurement, statistic=statistic, **model)[statistic]


def with_and_without_estimation(outcomes: pd.DataFrame, smoothness: float) -> list[Curve]:
    kinds = (PERMUTATION, ORACLE)
    return [boundary(outcomes, kind, "showalter", smoothness=smoothness) for kind in kinds]


def rival_ratios(outcomes: pd.DataFrame, **conditions: Any) -> dict[str, Estimate]:
    """The size needed against each rival, over that against the wave on the edge."""
    rows = readings(outcomes, measurement="hardest", **conditions).set_index("quantity")["values"]
    sizes = {name.removeprefix(AGAINST): row for name, row in rows.items() if AGAINST in name}
    edge = sizes.pop("edge")
    return {name: geometric_mean(row - edge) for name, row in sizes.items()}
