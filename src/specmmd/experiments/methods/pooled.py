"""The pooled test as an experimental method."""

import numpy as np
from pydantic import PositiveInt

import specmmd
from specmmd._core.types import Array
from specmmd.experiments.units import Method


class Pooled(Method):
    """`pooled_test`, by default with its own defaults."""

    name = "pooled"
    version = 3

    resamples: PositiveInt = 999

    @property
    def label(self) -> str:
        return "Pooled (ours)"

    def step(self, rule: str) -> float:
        return 1 / self.resamples

    def pvalue(self, x: Array, y: Array, rng: np.random.Generator) -> float:
        return specmmd.pooled_test(x, y, n_resamples=self.resamples, rng=rng).pvalue
