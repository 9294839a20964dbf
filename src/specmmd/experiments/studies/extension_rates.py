"""Separation rates on the circle, for a fixed number of features."""

import math
from typing import ClassVar, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field, PositiveFloat, PositiveInt

from specmmd._core.types import Array, Floats
from specmmd.experiments.units import Measurement
from specmmd.regularizers import showalter
from specmmd.theory import Alternative, Circle, rates
from specmmd.theory.search import POWER


class FeatureBoundary(Measurement):
    """At each size ν, the separation on the class's edge at which few features give power 0.8.

    A wave that one draw of features misses, another finds. So every step draws its own, while a
    staircase moves the wave's frequency. The covariance is the true one, and
    λ = ν^(−γ*).
    """

    name = "feature-boundary"
    version = 2
    labels: ClassVar = {"log_separation": "log10 separation at size {at}"}

    approximation: Literal["exact", "nystrom", "fourier"]
    features: PositiveInt = 2
    decay: PositiveFloat = 2
    smoothness: PositiveFloat = 0.5
    points: int = Field(384, ge=8)
    least_power: int = Field(3, ge=2)
    most_power: int = Field(6, le=9)
    trials: int = Field(50, ge=4)

    def measure(self, rng: Generator) -> dict[str, float]:
        circle = Circle.polynomial(self.decay, self.points)
        kernel_features = circle.features(circle.positions)
        found = {}
        for size in (10**power for power in range(self.least_power, self.most_power + 1)):
            log_frequency, visited = 0.0, []
            regularization = size ** -rates.best_gamma(self.decay, self.smoothness)
            for step in range(self.trials):
                frequency = round(math.exp(log_frequency))
                wave = Alternative.on_edge(circle, frequency, self.smoothness)
                features = self.approximate(circle, kernel_features, rng)
                rejected = _rejects(features, wave, regularization, size, rng)
                visited.append(math.log10(wave.separation))
                # Up by a fifth of a step after a rejection and down by four fifths otherwise.
                # After some long steps they shrink, and this settles where the power is 0.8.
                log_frequency += (rejected - POWER) * 6 / (2 + max(step - 10, 0))
                log_frequency = min(max(log_frequency, 0), math.log(len(circle.eigenvalues)))
            found[self.quantity("log_separation", at=size)] = float(
                np.mean(visited[self.trials // 2 :])
            )
        return found

    def approximate(self, circle: Circle, exact: Floats, rng: Generator) -> Floats:
        """Features at every point of the circle, orthogonal under the uniform distribution."""
        if self.approximation == "exact":
            return exact
        if self.approximation == "fourier":
            total = circle.eigenvalues.sum()
            drawn = rng.multinomial(max(self.features // 2, 1), circle.eigenvalues / total)
            shares = np.tile(drawn / drawn.sum() * total, 2)
            return exact[:, shares > 0] * np.sqrt(shares / circle.spectrum)[shares > 0]
        span = np.linalg.qr(exact[np.unique(rng.integers(circle.points, size=self.features))].T)[0]
        return exact @ (span @ np.linalg.eigh(span.T * circle.spectrum @ span)[1])


def _rejects(
    features: Floats, wave: Alternative, regularization: float, size: int, rng: Generator
) -> bool:
    """The regularized statistic on a draw, against 19 draws under the null."""
    eigenvalues = np.mean(features**2, axis=0)
    weights = showalter(eigenvalues, regularization)
    counts: Array = np.concatenate(
        [wave.counts(size, rng)[None], wave.model.uniform_counts(size // 2, rng, 19, 2)]
    )
    statistics = ((counts[:, 0] - counts[:, 1]) @ features) ** 2 @ weights
    statistics -= counts.sum(axis=1) @ (features**2 @ weights)
    return bool(statistics[0] > statistics[1:].max())
