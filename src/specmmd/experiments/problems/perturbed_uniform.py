"""The paper's main simulated problem."""

from typing import Literal

import numpy as np
from pydantic import NonNegativeInt

from specmmd._core.types import Array, Floats
from specmmd.experiments.units import Flag, Problem, Samples


class PerturbedUniform(Problem):
    """The uniform distribution on the unit cube against one with p^d smooth bumps of random sign.

    ``flaw`` imitates a published sampler, to measure what it changes: ``shared-stream`` feeds both
    samples the same random numbers, and ``positive-signs`` makes every sign +1. With
    ``paired``, a flawed sampler takes the random numbers of the correct one, so that the two can be
    compared repetition by repetition. With no ``perturbations``, P = Q.
    """

    name = "perturbed-uniform"
    difficulty = "perturbations"

    dimension: Literal[1, 2]
    perturbations: NonNegativeInt
    flaw: Literal["none", "shared-stream", "positive-signs"] = "none"
    paired: Flag = None

    @property
    def label(self) -> str:
        return f"uniform-{self.dimension}d"

    @property
    def stream_key(self) -> str:
        correct = self.model_copy(update={"flaw": "none", "paired": None})
        return correct.key if self.paired else self.key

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
        if not self.perturbations:
            return rng.random((n, d)), rng.random((m, d))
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
