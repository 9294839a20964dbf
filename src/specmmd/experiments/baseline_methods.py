"""The baselines as experimental methods."""

from collections.abc import Callable
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

import specmmd
from specmmd._core import decisions
from specmmd._core.execution import jit
from specmmd._core.labelings import shuffle_and_label
from specmmd._core.samples import as_matrix
from specmmd._core.types import Array, Floats
from specmmd._gram import ustatistic
from specmmd.experiments.spectral_method import KernelName, families
from specmmd.experiments.units import Permuted

Weighting = Literal["uniform", "increasing", "decreasing", "centred"]


class Mmd(Permuted):
    """MMD at the median bandwidth."""

    name = "mmd"
    kernel: KernelName = "gaussian"

    @property
    def label(self) -> str:
        return "MMD"

    def pvalue(self, x: Array, y: Array, rng: np.random.Generator) -> float:
        family = families()[self.kernel]
        return specmmd.mmd_test(x, y, kernel=family, n_resamples=self.resamples, rng=rng).pvalue


class Energy(Permuted):
    name = "energy"

    @property
    def label(self) -> str:
        return "Energy"

    def pvalue(self, x: Array, y: Array, rng: np.random.Generator) -> float:
        return specmmd.energy_test(x, y, n_resamples=self.resamples, rng=rng).pvalue


class KolmogorovSmirnov(Permuted):
    name = "ks"

    @property
    def label(self) -> str:
        return "KS"

    def pvalue(self, x: Array, y: Array, rng: np.random.Generator) -> float:
        return specmmd.ks_test(x, y, n_resamples=self.resamples, rng=rng).pvalue


class _Collection(Permuted):
    """A test over its default bandwidths, for one kernel or for ``both``."""

    kernel: KernelName | Literal["both"] = "both"
    resamples: PositiveInt = 500

    run: ClassVar[Callable[..., specmmd.Result]]
    title: ClassVar[str]

    @property
    def label(self) -> str:
        return self.title

    def pvalue(self, x: Array, y: Array, rng: np.random.Generator) -> float:
        names = ["gaussian", "laplace"] if self.kernel == "both" else [self.kernel]
        kernel = [families()[name] for name in names]
        return type(self).run(x, y, kernel=kernel, n_resamples=self.resamples, rng=rng).pvalue


class MmdAgg(_Collection):
    name = "mmdagg"
    title = "MMDAgg"
    run = specmmd.mmdagg_test


class MmdFuse(_Collection):
    name = "mmdfuse"
    title = "MMD-FUSE"
    run = specmmd.mmdfuse_test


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
