"""Measurements of separation boundaries: the size that gives power 0.8, wave by wave."""

import math
from abc import abstractmethod
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from specmmd import regularizers, spectral_test
from specmmd._core.types import Regularizer
from specmmd.experiments.units import ALPHA, Measurement
from specmmd.theory import Alternative, Circle, assumptions, family, required_size, trials
from specmmd.theory.search import Rejects

Statistic = Literal["mmd", "tikhonov", "showalter"]
SIZE, SEPARATION = "log10 size at k = ", "log10 separation at k = "
AGAINST = "log10 size against "


def regularizer_of(statistic: str) -> Regularizer | None:
    return None if statistic == "mmd" else regularizers._resolve(statistic)


class Boundary(Measurement):
    """One search for the size with power 0.8 against each of some waves on the class's edge.

    To measure another test, subclass this with a ``name`` and write ``rejects``.

    ``decay`` is β or τ, and ``smoothness`` is θ. There are ``steps`` frequencies from ``lowest``
    to ``highest``, spaced so that their separations are about evenly spaced in the logarithm.
    The circle grows with the frequency, so that cutting the kernel's spectrum short affects every
    wave alike and cannot tilt the slope.
    """

    labels: ClassVar = {"log_size": SIZE + "{at}", "log_separation": SEPARATION + "{at}"}

    spectrum: Literal["polynomial", "exponential"] = "polynomial"
    decay: PositiveFloat
    smoothness: PositiveFloat
    lowest: PositiveInt
    highest: PositiveInt
    steps: PositiveInt = 6
    trials: PositiveInt = 60
    least_points: PositiveInt = 32
    points_per_wave: int = Field(8, ge=3)

    @model_validator(mode="after")
    def _rise(self) -> Self:
        if self.lowest > self.highest:
            raise ValueError(f"lowest = {self.lowest} must not exceed highest = {self.highest}")
        return self

    @abstractmethod
    def rejects(self, alternative: Alternative, level: float) -> Rejects:
        """The test against this wave. ``level`` is λ = (ρ²/L²)^(1/2θ), for tests that take one."""

    def frequencies(self) -> list[int]:
        space = np.geomspace if self.spectrum == "polynomial" else np.linspace
        return sorted({round(value) for value in space(self.lowest, self.highest, self.steps)})

    def circle(self, frequency: float) -> Circle:
        points = max(self.least_points, self.points_per_wave * math.ceil(frequency))
        build = Circle.polynomial if self.spectrum == "polynomial" else Circle.exponential
        return build(self.decay, points)

    def problem(self, frequency: int) -> tuple[Alternative, float]:
        """The wave of this frequency, and the λ that suits it."""
        circle = self.circle(frequency)
        return Alternative.on_edge(circle, frequency, self.smoothness), circle.eigenvalue(frequency)

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        values = {}
        for frequency in self.frequencies():
            alternative, level = self.problem(frequency)
            size = required_size(self.rejects(alternative, level), rng, trials=self.trials)
            values[f"{SIZE}{frequency}"] = math.log10(size)
            values[f"{SEPARATION}{frequency}"] = math.log10(alternative.separation)
        return values


class OracleBoundary(Boundary):
    """The true covariance, and a threshold from simulated nulls."""

    name = "oracle-boundary"
    statistic: Statistic

    def rejects(self, alternative: Alternative, level: float) -> Rejects:
        return trials.oracle(alternative, regularizer_of(self.statistic), level)


class FiniteRankBoundary(OracleBoundary):
    """The same separations and λ, with a kernel of few frequencies and the wave at its last."""

    name = "finite-rank-boundary"
    kept_frequencies: PositiveInt

    def problem(self, frequency: int) -> tuple[Alternative, float]:
        wave, level = super().problem(frequency)
        circle = Circle(wave.circle.eigenvalues[: self.kept_frequencies], self.least_points)
        last = min(frequency, self.kept_frequencies)
        return Alternative(circle, {last: wave.amplitudes[frequency]}), level


class QualifiedBoundary(Boundary):
    """The oracle test with a regularizer of finite qualification, and λ set for ``tuned_for``."""

    name = "qualified-boundary"
    spectrum: Literal["polynomial"] = "polynomial"
    qualification: PositiveFloat
    tuned_for: PositiveFloat

    def problem(self, frequency: int) -> tuple[Alternative, float]:
        power = self.smoothness / self.tuned_for
        circle = self.circle(max(frequency, frequency**power))
        level = circle.eigenvalue(frequency) ** power
        return Alternative.on_edge(circle, frequency, self.smoothness), level

    def rejects(self, alternative: Alternative, level: float) -> Rejects:
        return trials.oracle(alternative, assumptions.of_qualification(self.qualification), level)


class PermutationBoundary(Boundary):
    """The library's statistic: estimated covariance, s = ν/10, and permutations."""

    name = "permutation-boundary"
    statistic: Literal["tikhonov", "showalter"]

    def rejects(self, alternative: Alternative, level: float) -> Rejects:
        return trials.permutation(alternative, regularizers._resolve(self.statistic), level)


class DefaultsBoundary(Boundary):
    """`spectral_test` itself with every default, on the points as numbers in [0, 1)."""

    name = "defaults-boundary"

    def rejects(self, alternative: Alternative, level: float) -> Rejects:
        return lambda size, rng: (
            spectral_test(*alternative.sample(size, rng), rng=rng).pvalue <= ALPHA
        )


class CountedDefaultsBoundary(Boundary):
    """The defaults through counts, which reaches further."""

    name = "counted-defaults-boundary"
    resamples: int = Field(99, ge=19)

    def rejects(self, alternative: Alternative, level: float) -> Rejects:
        return trials.defaults(alternative, self.resamples)


class Hardest(Measurement):
    """The size that the oracle test needs against the edge wave, and against each rival."""

    name = "hardest"
    statistic: Statistic
    decay: PositiveFloat
    smoothness: PositiveFloat
    frequency: int = Field(4, gt=0, multiple_of=4)
    trials: PositiveInt = 100

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        circle = Circle.polynomial(self.decay, 8 * self.frequency)
        regularizer, level = regularizer_of(self.statistic), circle.eigenvalue(self.frequency)
        place = circle, self.frequency, self.smoothness
        members = {"edge": Alternative.on_edge(*place), **family.rivals(*place)}
        weights = trials.weights(circle, regularizer, level)
        values = {"weakest signal": family.weakest_signal(*place, weights)}
        for name, member in members.items():
            size = required_size(trials.oracle(member, regularizer, level), rng, trials=self.trials)
            values[f"{AGAINST}{name}"] = math.log10(size)
        return values
