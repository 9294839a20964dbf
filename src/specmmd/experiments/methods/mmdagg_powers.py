"""MMDAgg with the bandwidths and weights of its own paper's experiments."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from specmmd._core import decisions
from specmmd._core.execution import jit
from specmmd._core.labelings import shuffle_and_label
from specmmd._core.samples import as_matrix
from specmmd._core.types import Array, Floats
from specmmd._gram import ustatistic
from specmmd.experiments.methods.spectral import families
from specmmd.experiments.units import Permuted

Weighting = Literal["uniform", "increasing", "decreasing", "centred"]


class MmdAggPowers(Permuted):
    """MMDAgg as in its paper's experiments: each coordinate's median difference times 2^l."""

    name = "mmdagg-powers"

    kernel: Literal["gaussian", "laplace"]
    weights: Weighting
    lowest: int = Field(ge=-30)
    highest: int = Field(le=30)
    resamples: PositiveInt = 500

    @model_validator(mode="after")
    def _ascend(self) -> Self:
        if self.highest < self.lowest:
            raise ValueError(f"highest must be at least lowest={self.lowest}")
        return self

    @property
    def label(self) -> str:
        return "MMDAgg"

    @property
    def legend(self) -> str:
        return "MMDAgg (its paper's bandwidths)"

    def pvalue(self, x: Array, y: Array, rng: np.random.Generator) -> float:
        rows = np.concatenate([as_matrix("x", x), as_matrix("y", y)])
        rows /= [max(median_difference(np.sort(column)), 1e-4) for column in rows.T]
        scales = 2.0 ** np.arange(self.lowest, self.highest + 1)
        bandwidths = scales**2 / 2 if self.kernel == "gaussian" else scales
        kernels = list(map(families()[self.kernel], bandwidths))
        rows, labelings = shuffle_and_label(rows, len(x), 2 * self.resamples, rng)
        grid = ustatistic.of_kernels(kernels, rows, labelings, coarse=True)
        return decisions.aggregate(grid, bandwidth_weights(self.weights, len(kernels))).pvalue


def bandwidth_weights(weighting: Weighting, count: int) -> Floats:
    """MMDAgg's weights, narrowest bandwidth first."""
    rank = np.arange(1, count + 1)
    divisors = {
        "uniform": np.ones(count),
        "decreasing": rank,
        "increasing": rank[::-1],
        "centred": np.abs((count + 1) / 2 - rank) + (1 if count % 2 else 0.5),
    }
    weights = 1 / divisors[weighting]
    return np.asarray(weights / weights.sum())


@jit()
def median_difference(ordered: Floats) -> float:
    """The lower median of the differences between sorted values, without listing the pairs."""
    pairs = len(ordered) * (len(ordered) - 1) // 2
    low, high = 0.0, ordered[-1] - ordered[0]
    for _ in range(36):
        middle, within, first = (low + high) / 2, 0, 0
        for last in range(len(ordered)):
            while ordered[last] - ordered[first] > middle:
                first += 1
            within += last - first
        low, high = (low, middle) if 2 * within >= pairs else (middle, high)
    return float(high)
