"""Measurements of what the rows set aside buy: power, and an estimate of the spectrum."""

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from specmmd.experiments.units import Measurement
from specmmd.regularizers import showalter
from specmmd.theory import Alternative, Circle, trials
from specmmd.theory.circle import effective_dimension

SHARES = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.4)
SPLIT_SIZES = tuple(4**power for power in range(1, 10))
POWER_AT = "power at s/ν = "


class SplitPower(Measurement):
    """The power of Showalter's permutation test at λ = e_k, for each share of ν set aside."""

    name = "split-power"
    decay: PositiveFloat = 2
    smoothness: PositiveFloat
    frequency: PositiveInt
    size: int = Field(ge=40)
    draws: PositiveInt = 20

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        circle = Circle.polynomial(self.decay, 8 * self.frequency)
        wave = Alternative.on_edge(circle, self.frequency, self.smoothness)
        level, powers = circle.eigenvalue(self.frequency), {}
        for share in (share for share in SHARES if share * self.size >= 2):
            rejects = trials.permutation(wave, showalter, level, share)
            rejections = sum(rejects(self.size, rng) for _ in range(self.draws))
            powers[f"{POWER_AT}{share}"] = rejections / self.draws
        return powers


class SpectrumError(Measurement):
    """How far the estimated eigenvalues and N₂(λ) are from the true ones, at λ = e_k.

    An eigenvalue's error is relative to λᵢ + λ, the scale on which a regularizer sees it.
    """

    name = "spectrum-error"
    decay: PositiveFloat = 2
    frequency: PositiveInt

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        circle = Circle.polynomial(self.decay, 8 * self.frequency)
        features, level = circle.features(circle.positions), circle.eigenvalue(self.frequency)
        truth, errors = np.sort(circle.spectrum), {}
        for size in SPLIT_SIZES:
            covariance = np.cov(features.T, fweights=circle.uniform_counts(size, rng))
            estimate = np.linalg.eigvalsh(covariance).astype(float)
            ratio = effective_dimension(estimate, level) / effective_dimension(truth, level)
            errors[f"eigenvalue error at s = {size}"] = max(abs(estimate - truth) / (truth + level))
            errors[f"N2 error at s = {size}"] = abs(ratio - 1)
        return errors
