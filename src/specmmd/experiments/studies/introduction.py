"""Two worked examples, which call the library's tests as a user would."""

from typing import Any

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from specmmd import mmd_test, spectral_test
from specmmd._core.types import Kernel
from specmmd.experiments.units import ALPHA, Measurement
from specmmd.theory import Alternative, Circle, strings

_RESAMPLES = 199


def _both_tests(x: Any, y: Any, kernel: Kernel, rng: np.random.Generator) -> dict[str, float]:
    options: dict[str, Any] = {"kernel": kernel, "n_resamples": _RESAMPLES, "rng": rng}
    return {
        "regularized": spectral_test(x, y, split_size=len(x) // 4, **options).pvalue <= ALPHA,
        "MMD": mmd_test(x, y, **options).pvalue <= ALPHA,
    }


class Ripple(Measurement):
    """Whether each test finds a wave of one size at some frequency, with the same kernel."""

    name = "ripple"
    frequency: int = Field(ge=1, le=23)
    amplitude: PositiveFloat = 0.35
    size: PositiveInt = 600

    def wave(self) -> Alternative:
        return Alternative(Circle.polynomial(2, 48), {self.frequency: self.amplitude})

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        wave = self.wave()
        return _both_tests(*wave.sample(self.size, rng), wave.circle.kernel, rng)


class Strings(Measurement):
    """Whether each test finds that the second sample's letters tend to repeat."""

    name = "strings"
    repeat: float = Field(ge=0, le=1)
    size: PositiveInt = 200

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        x, y = (strings.draw_strings(self.size, repeat, rng) for repeat in (0, self.repeat))
        return _both_tests(x, y, strings.word_kernel, rng)
