"""An example with no vectors in it: strings, under a kernel that compares their words."""

import numpy as np
from pydantic import Field, PositiveInt

from specmmd.experiments.measurements.examples import both_tests
from specmmd.experiments.units import Flag, Measurement
from specmmd.theory import strings


class Strings(Measurement):
    """Whether each test finds that the second sample's letters tend to repeat.

    With ``duplicated`` each string is listed twice, so the rows are not independent.
    """

    name = "strings"
    repeat: float = Field(ge=0, le=1)
    size: PositiveInt = 200
    duplicated: Flag = None

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        copies = 2 if self.duplicated else 1
        count = self.size // copies
        x, y = (strings.draw_strings(count, repeat, rng) for repeat in (0, self.repeat))
        return both_tests(x * copies, y * copies, strings.word_kernel, rng)
