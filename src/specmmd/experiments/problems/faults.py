"""Faults of real pipelines, which touch one column and often few of its rows."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from specmmd.experiments.units import Problem, Samples


class Fault(Problem):
    """Normal columns, the first of which is damaged in some ``rows`` of Q.

    ``sentinel`` sets them to ``value``. ``outliers`` draws them from a normal distribution with
    that standard deviation. ``heaping`` rounds them to multiples of it.
    """

    name = "fault"
    difficulty = "rows"
    _in_one_job: ClassVar = ("kind", "size", "value", "dimension")

    kind: Literal["sentinel", "outliers", "heaping"]
    rows: NonNegativeInt
    value: float
    dimension: PositiveInt = 10

    @property
    def label(self) -> str:
        return f"{self.kind}-{self.rows}-of-{self.sizes[1]}"

    def sample(self, rng: np.random.Generator) -> Samples:
        x, y = (rng.normal(size=(size, self.dimension)) for size in self.sizes)
        damaged = y[: self.rows, 0]
        if self.kind == "sentinel":
            damaged[:] = self.value
        elif self.kind == "outliers":
            damaged *= self.value
        else:
            damaged[:] = np.round(damaged / self.value) * self.value
        return x, y
