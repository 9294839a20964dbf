"""The level and the boundary of the adaptive test, on the grid of λ that its theorem prescribes."""

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from specmmd.experiments.measurements.boundaries import Boundary
from specmmd.experiments.units import Measurement
from specmmd.regularizers import showalter
from specmmd.theory import Alternative, Circle, trials
from specmmd.theory.search import Rejects


class AdaptiveBoundary(Boundary):
    """Showalter's test with an estimated covariance, by Bonferroni's rule over a doubling grid.

    The grid starts at (log ν/ν)^``decay_bound``. The test is not told the λ that suits the wave.
    """

    name = "adaptive-boundary"
    decay_bound: float = Field(1, ge=1)

    def rejects(self, alternative: Alternative, level: float) -> Rejects:
        return trials.adaptive(alternative, showalter, self.decay_bound)


class AdaptiveLevel(Measurement):
    """How often the same test rejects when both samples are uniform on the circle."""

    name = "adaptive-level"
    decay: PositiveFloat = 2
    size: int = Field(ge=16)
    draws: PositiveInt = 50

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        rejects = trials.adaptive(Alternative(Circle.polynomial(self.decay, 32), {}), showalter)
        return {"rejected": sum(rejects(self.size, rng) for _ in range(self.draws)) / self.draws}
