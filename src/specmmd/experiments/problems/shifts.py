"""The paper's changes of location and of scale."""

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from specmmd.experiments.units import Problem, Samples


class GaussianShift(Problem):
    """N(0, I) against the same with every coordinate shifted."""

    name = "gaussian-shift"
    difficulty = "shift"

    dimension: PositiveInt
    shift: float

    @property
    def label(self) -> str:
        return f"mean-{self.dimension}d"

    def sample(self, rng: np.random.Generator) -> Samples:
        x, y = (rng.standard_normal((size, self.dimension)) for size in self.sizes)
        return x, y + self.shift


class GaussianScale(Problem):
    """N(0, I) against the same with another standard deviation."""

    name = "gaussian-scale"
    difficulty = "scale"

    dimension: PositiveInt
    scale: PositiveFloat

    @property
    def label(self) -> str:
        return f"scale-{self.dimension}d"

    def sample(self, rng: np.random.Generator) -> Samples:
        x, y = (rng.standard_normal((size, self.dimension)) for size in self.sizes)
        return x, y * self.scale


class CauchyShift(Problem):
    """Independent standard Cauchy coordinates against the same, all shifted."""

    name = "cauchy-shift"
    difficulty = "shift"

    dimension: PositiveInt
    shift: float

    @property
    def label(self) -> str:
        return f"cauchy-{self.dimension}d"

    def sample(self, rng: np.random.Generator) -> Samples:
        x, y = (rng.standard_cauchy((size, self.dimension)) for size in self.sizes)
        return x, y + self.shift
