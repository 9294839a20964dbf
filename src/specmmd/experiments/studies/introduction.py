"""A first example: a ripple that MMD misses."""

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from specmmd.experiments.measurements.examples import both_tests
from specmmd.experiments.units import Measurement
from specmmd.theory import Alternative, Circle


class Ripple(Measurement):
    """Whether each test finds a wave of one size at some frequency, with the same kernel.

    A ``regularization`` replaces the default grid of λ by that one value.
    """

    name = "ripple"
    frequency: int = Field(ge=1, le=23)
    amplitude: PositiveFloat = 0.35
    size: PositiveInt = 600
    regularization: PositiveFloat | None = None

    def wave(self) -> Alternative:
        return Alternative(Circle.polynomial(2, 48), {self.frequency: self.amplitude})

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        wave = self.wave()
        own = {} if self.regularization is None else {"lambdas": [self.regularization]}
        x, y = wave.sample(self.size, rng)
        return both_tests(x, y, wave.model.kernel, rng, **own)
