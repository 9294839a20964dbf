"""The paper's problems on the sphere."""

import numpy as np
from pydantic import Field

from specmmd._core.types import Floats
from specmmd.experiments.units import Problem, Samples


class _Spherical(Problem):
    """The uniform sphere against a density that depends on the cosine to an axis alone."""

    difficulty = "concentration"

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

    @property
    def label(self) -> str:
        return f"sphere-{self.dimension}d"

    def sample(self, rng: np.random.Generator) -> Samples:
        axes = _normalise(np.ones((self.sizes[1], self.dimension)))
        return self._uniform(self.size, rng), self._around(axes, 1, rng)


class WatsonMixture(_Spherical):
    """Equal parts of the densities ∝ exp(κ (μᵀx)²), with μ along (1, …, 1) and (−1, 1, …, 1)."""

    name = "watson"

    @property
    def label(self) -> str:
        return f"watson-{self.dimension}d"

    def sample(self, rng: np.random.Generator) -> Samples:
        axes = np.ones((self.sizes[1], self.dimension))
        axes[:, 0] = rng.choice([-1, 1], len(axes))
        return self._uniform(self.size, rng), self._around(_normalise(axes), 2, rng)


def _normalise(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
