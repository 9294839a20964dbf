"""Remark 8: what the rows set aside buy, and what a regularizer's qualification does."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from specmmd.experiments.measurements.boundaries import Boundary
from specmmd.experiments.units import Measurement
from specmmd.regularizers import showalter
from specmmd.theory import Alternative, Circle, assumptions, trials
from specmmd.theory.model import effective_dimension
from specmmd.theory.search import Rejects

SHARES = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.4)
SPLIT_SIZES = tuple(4**power for power in range(1, 10))


class SplitPower(Measurement):
    """The power of Showalter's permutation test at λ = e_k, for each share of ν set aside."""

    name = "split-power"
    labels: ClassVar = {"power": "power at s/ν = {at}"}
    decay: PositiveFloat = 2
    smoothness: PositiveFloat
    frequency: PositiveInt
    size: int = Field(ge=40)
    draws: PositiveInt = 20

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        circle = Circle.polynomial(self.decay, 8 * self.frequency)
        wave = Alternative.on_edge(circle, self.frequency, self.smoothness)
        regularization, powers = circle.eigenvalue(self.frequency), {}
        for share in (share for share in SHARES if share * self.size >= 2):
            rejects = trials.permutation(wave, showalter, regularization, share)
            rejections = sum(rejects(self.size, rng) for _ in range(self.draws))
            powers[self.quantity("power", at=share)] = rejections / self.draws
        return powers


class SpectrumError(Measurement):
    """How far the estimated eigenvalues and N₂(λ) are from the true ones, at λ = e_k.

    An eigenvalue's error is relative to λᵢ + λ, the scale on which a regularizer sees it.
    """

    name = "spectrum-error"
    labels: ClassVar = {
        "eigenvalues": "eigenvalue error at s = {at}",
        "dimension": "N2 error at s = {at}",
    }
    decay: PositiveFloat = 2
    frequency: PositiveInt

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        circle = Circle.polynomial(self.decay, 8 * self.frequency)
        features, regularization = (
            circle.features(circle.positions),
            circle.eigenvalue(self.frequency),
        )
        truth, errors = np.sort(circle.spectrum), {}
        for size in SPLIT_SIZES:
            covariance = np.cov(features.T, fweights=circle.uniform_counts(size, rng))
            estimate = np.linalg.eigvalsh(covariance).astype(float)
            found, true = (effective_dimension(one, regularization) for one in (estimate, truth))
            relative = abs(estimate - truth) / (truth + regularization)
            errors[self.quantity("eigenvalues", at=size)] = max(relative)
            errors[self.quantity("dimension", at=size)] = abs(found / true - 1)
        return errors


class QualifiedBoundary(Boundary):
    """The oracle test with a regularizer of finite qualification, and λ set for ``tuned_for``."""

    name = "qualified-boundary"
    spectrum: Literal["polynomial"] = "polynomial"
    qualification: PositiveFloat
    tuned_for: PositiveFloat

    def problem(self, frequency: int) -> tuple[Alternative, float]:
        power = self.smoothness / self.tuned_for
        model = self.circle(max(frequency, frequency**power))
        regularization = model.eigenvalue(frequency) ** power
        return Alternative.on_edge(model, frequency, self.smoothness), regularization

    def rejects(self, alternative: Alternative, level: float) -> Rejects:
        return trials.oracle(alternative, assumptions.of_qualification(self.qualification), level)
