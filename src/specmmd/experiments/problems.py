"""The paper's simulated problems."""

from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from specmmd._core.types import Array, Floats
from specmmd.experiments.units import Problem

Samples = tuple[Array, Array]


class PerturbedUniform(Problem):
    """The uniform distribution on the unit cube against one with p^d smooth bumps of random sign.

    ``flaw`` imitates a published sampler, to measure what it changes: ``shared-stream`` feeds both
    samples the same random numbers, and ``positive-signs`` makes every sign +1.
    """

    name = "perturbed-uniform"
    level = "perturbations"

    dimension: Literal[1, 2]
    perturbations: PositiveInt
    flaw: Literal["none", "shared-stream", "positive-signs"] = "none"

    @property
    def amplitude(self) -> float:
        return {1: 2.7, 2: 7.3}[self.dimension] / self.perturbations

    def density(self, points: Floats, signs: Array) -> Floats:
        cells, offsets = np.divmod(points * self.perturbations, 1)
        # Each cell holds a bump on its first half and the bump's negative on its second.
        centred = 4 * (offsets % 0.5) - 1
        bumps = np.exp(-1 / np.maximum(1 - centred**2, 1e-300)) * np.where(offsets < 0.5, 1, -1)
        sign = signs[tuple(cells.astype(int).T)]
        return np.asarray(1 + self.amplitude * sign * bumps.prod(axis=1))

    def sample(self, rng: np.random.Generator) -> Samples:
        (n, m), d = self.sizes, self.dimension
        signs = rng.choice([-1, 1], (self.perturbations,) * d)
        if self.flaw == "positive-signs":
            signs = np.abs(signs)
        ceiling = 1 + self.amplitude * np.exp(-d)
        draws, accepted = np.empty((0, d + 1)), np.empty((0, d))
        while len(accepted) < m or len(draws) < n:
            draws = np.vstack([draws, rng.random((2 * m, d + 1))])
            accepted = draws[draws[:, d] * ceiling < self.density(draws[:, :d], signs), :d]
        if self.flaw == "shared-stream":
            return draws.ravel()[: n * d].reshape(n, d), accepted[:m]
        return rng.random((n, d)), accepted[:m]


class GaussianShift(Problem):
    """N(0, I) against the same with every coordinate shifted."""

    name = "gaussian-shift"
    level = "shift"

    dimension: PositiveInt
    shift: float

    def sample(self, rng: np.random.Generator) -> Samples:
        x, y = (rng.standard_normal((size, self.dimension)) for size in self.sizes)
        return x, y + self.shift


class GaussianScale(Problem):
    """N(0, I) against the same with another standard deviation."""

    name = "gaussian-scale"
    level = "scale"

    dimension: PositiveInt
    scale: PositiveFloat

    def sample(self, rng: np.random.Generator) -> Samples:
        x, y = (rng.standard_normal((size, self.dimension)) for size in self.sizes)
        return x, y * self.scale


class CauchyShift(Problem):
    """Independent standard Cauchy coordinates against the same, all shifted."""

    name = "cauchy-shift"
    level = "shift"

    dimension: PositiveInt
    shift: float

    def sample(self, rng: np.random.Generator) -> Samples:
        x, y = (rng.standard_cauchy((size, self.dimension)) for size in self.sizes)
        return x, y + self.shift


class _Spherical(Problem):
    """The uniform sphere against a density that depends on the cosine to an axis alone."""

    level = "concentration"

    dimension: int = Field(ge=3)
    concentration: float = Field(ge=0, le=1000)

    def _uniform(self, count: int, rng: np.random.Generator) -> Floats:
        return _normalise(rng.standard_normal((count, self.dimension)))

    def _around(self, axes: Floats, power: int, rng: np.random.Generator) -> Floats:
        """A point for each axis, with density ∝ exp(κ cosᵖᵒʷᵉʳ), by inverting the angle's CDF."""
        edges = np.linspace(0, np.pi, 2**13 + 1)
        angles = (edges[1:] + edges[:-1]) / 2
        log_density = self.concentration * np.cos(angles) ** power
        log_density += (self.dimension - 2) * np.log(np.sin(angles))
        cumulative = np.cumsum(np.r_[0, np.exp(log_density - log_density.max())])
        angle = np.interp(rng.random((len(axes), 1)) * cumulative[-1], cumulative, edges)
        sideways = self._uniform(len(axes), rng)
        sideways -= (sideways * axes).sum(axis=1, keepdims=True) * axes
        return np.asarray(np.cos(angle) * axes + np.sin(angle) * _normalise(sideways))


class VonMisesFisher(_Spherical):
    """Density ∝ exp(κ μᵀx), with μ along (1, …, 1)."""

    name = "von-mises-fisher"

    def sample(self, rng: np.random.Generator) -> Samples:
        axes = _normalise(np.ones((self.sizes[1], self.dimension)))
        return self._uniform(self.size, rng), self._around(axes, 1, rng)


class WatsonMixture(_Spherical):
    """Equal parts of the densities ∝ exp(κ (μᵀx)²), with μ along (1, …, 1) and (−1, 1, …, 1)."""

    name = "watson"

    def sample(self, rng: np.random.Generator) -> Samples:
        axes = np.ones((self.sizes[1], self.dimension))
        axes[:, 0] = rng.choice([-1, 1], len(axes))
        return self._uniform(self.size, rng), self._around(_normalise(axes), 2, rng)


def _normalise(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
