"""Whether the wave on the edge of the class is the hardest alternative in it."""

import math
from typing import ClassVar

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from specmmd.experiments.measurements.boundaries import Statistic, regularizer_of
from specmmd.experiments.units import Measurement
from specmmd.theory import Alternative, Circle, family, required_size, trials


class Hardest(Measurement):
    """The size that the oracle test needs against the edge wave, and against each rival."""

    name = "hardest"
    labels: ClassVar = {"log_size": "log10 size against {of}", "signal": "weakest signal"}
    statistic: Statistic
    decay: PositiveFloat
    smoothness: PositiveFloat
    frequency: int = Field(4, gt=0, multiple_of=4)
    trials: PositiveInt = 100

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        circle = Circle.polynomial(self.decay, 8 * self.frequency)
        regularizer = regularizer_of(self.statistic)
        regularization = circle.eigenvalue(self.frequency)
        place = circle, self.frequency, self.smoothness
        members = {"edge": Alternative.on_edge(*place), **family.rivals(*place)}
        weights = trials.weights(circle, regularizer, regularization)
        values = {self.quantity("signal"): family.weakest_signal(*place, weights)}
        for name, member in members.items():
            rejects = trials.oracle(member, regularizer, regularization)
            size = required_size(rejects, rng, trials=self.trials)
            values[self.quantity("log_size", of=name)] = math.log10(size)
        return values
