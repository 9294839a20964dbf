"""The tests that the spectral test is compared with, on the same permutation engine.

``x``, ``y``, ``n_resamples``, ``rng`` and ``max_rows`` are as in `specmmd.spectral_test`.
"""

import math
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from specmmd._core import checks, decisions, samples
from specmmd._core.decisions import Decision, Statistics
from specmmd._core.labelings import Labelings, shuffle_and_label
from specmmd._core.radial import RadialKernel
from specmmd._core.result import Result, summarise
from specmmd._core.scales import Scales
from specmmd._core.types import Array, Floats, Kernel, Seed
from specmmd._gram import orthants, ustatistic
from specmmd._selection import FAMILIES, Family, KernelChoice, Selection
from specmmd.kernels import Laplace

__all__ = ["energy_test", "ks_test", "mmd_test", "mmdagg_test", "mmdfuse_test"]

_SCALES_PER_FAMILY = 10


def mmd_test(
    x: Any,
    y: Any,
    *,
    kernel: KernelChoice = "gaussian",
    n_resamples: int | None = None,
    rng: Seed = None,
    max_rows: int = checks.MAX_ROWS,
) -> Result:
    """The permutation test on the unbiased estimate of MMD² (Gretton et al., 2012).

    There is one kernel; a name means its median bandwidth.

    Examples
    --------
    >>> mmd_test(range(30), range(20, 50), rng=0).pvalue
    0.001
    """
    selection = Selection(kernel)
    selection.require_one()
    data = _prepare(x, y, n_resamples, rng, max_rows, numeric=selection.numeric)
    kernels = selection.kernels(lambda family: [data.scales.median(family.metric)])
    grid = ustatistic.of_kernels(kernels, data.rows, data.labelings)
    return data.result("MMD test", decisions.single(grid), grid, kernels)


def mmdagg_test(
    x: Any,
    y: Any,
    *,
    kernel: KernelChoice = ("gaussian", "laplace"),
    weights: ArrayLike | None = None,
    n_resamples: int | None = None,
    rng: Seed = None,
    max_rows: int = checks.MAX_ROWS,
) -> Result:
    """MMDAgg (Schrab et al., 2023): many MMD tests, at a level corrected by resampling.

    A kernel name stands for ten geometric scales, from half the 5% quantile of the pooled
    distances to twice the largest. ``weights`` has one positive number a kernel, narrowest first,
    and is uniform by default. ``n_resamples`` permutations give each kernel's p-value pᵢ, and as
    many again rank the statistic −log min pᵢ/wᵢ.

    Examples
    --------
    >>> mmdagg_test(range(30), range(20, 50), rng=0).pvalue < 0.05
    True
    """
    selection = Selection(kernel)
    count = selection.count(_SCALES_PER_FAMILY)
    shares = np.ones(count) if weights is None else checks.positives("weights", weights)
    if len(shares) != count:
        raise ValueError(f"weights has {len(shares)} entries; give one for each of {count} kernels")
    data = _prepare(x, y, n_resamples, rng, max_rows, numeric=selection.numeric, rounds=2)

    def bandwidths(family: Family) -> Floats:
        scales = np.geomspace(*_scale_range(data.scales, family, 1.0), _SCALES_PER_FAMILY)
        return scales**2 / 2 if family.metric == "sqeuclidean" else scales

    kernels = selection.kernels(bandwidths)
    # Only ranks matter here, and single precision resolves the built-in collections well.
    built_in = count == _SCALES_PER_FAMILY * sum(f in FAMILIES.values() for f in selection.families)
    grid = ustatistic.of_kernels(kernels, data.rows, data.labelings, coarse=built_in)
    decision = decisions.aggregate(grid, shares / shares.sum())
    if decision.pvalue > 0.05 and grid.counts().min() == 1:
        warnings.warn(
            "one kernel's MMD exceeds every resample, but ties between kernels make the smallest "
            f"possible p-value {decision.pvalue:.3g}; raise n_resamples",
            stacklevel=2,
        )
    return data.result("MMDAgg test", decision, grid, kernels)


def mmdfuse_test(
    x: Any,
    y: Any,
    *,
    kernel: KernelChoice = ("gaussian", "laplace"),
    n_resamples: int | None = None,
    rng: Seed = None,
    max_rows: int = checks.MAX_ROWS,
) -> Result:
    """MMD-FUSE (Biggs, Schrab and Gretton, 2023): a soft maximum of normalised MMD estimates.

    A kernel name stands for ten evenly spaced scales, from half the 5% quantile of the pooled
    distances to twice the 95% one. With n the smaller sample size, the statistic is
    log mean exp(n(n − 1) MMD² / ‖K‖), the norm being over pairs of distinct rows.

    Examples
    --------
    >>> mmdfuse_test(range(30), range(20, 50), rng=0).pvalue
    0.001
    """
    selection = Selection(kernel)
    data = _prepare(x, y, n_resamples, rng, max_rows, numeric=selection.numeric)

    def bandwidths(family: Family) -> Floats:
        scales = np.linspace(*_scale_range(data.scales, family, 0.95), _SCALES_PER_FAMILY)
        if family is Laplace:
            return scales / math.sqrt(2)
        return scales**2 if family.metric == "sqeuclidean" else scales

    kernels = selection.kernels(bandwidths)
    grid, norms = ustatistic.with_norms(kernels, data.rows, data.labelings)
    smaller = min(data.sizes)
    factors = smaller * (smaller - 1) / np.where(norms > 0, norms, np.inf)
    scores = grid.values * factors[:, None] - math.log(len(kernels))
    decision = decisions.soft_maximum(Statistics(scores, grid.tolerance * factors))
    return data.result("MMD-FUSE test", decision, grid, kernels)


def energy_test(
    x: Any,
    y: Any,
    *,
    n_resamples: int | None = None,
    rng: Seed = None,
    max_rows: int = checks.MAX_ROWS,
) -> Result:
    """The permutation test on the unbiased energy distance, 2E‖X − Y‖ − E‖X − X′‖ − E‖Y − Y′‖.

    Examples
    --------
    >>> energy_test(range(30), range(20, 50), rng=0).pvalue
    0.001
    """
    data = _prepare(x, y, n_resamples, rng, max_rows)
    grid = ustatistic.of_kernels([_MinusDistance(1.0)], data.rows, data.labelings)
    rounding = grid.tolerance[0]
    if rounding > grid.values.std() / 100 and rounding > data.scales.median("euclidean") * 1e-6:
        warnings.warn(
            "a few huge values in x or y drown the energy statistic in rounding error, which "
            "raises the p-value; remove any fill values, or use a bounded kernel",
            stacklevel=2,
        )
    return data.result("Energy test", decisions.single(grid), grid, [None])


def ks_test(
    x: Any,
    y: Any,
    *,
    n_resamples: int | None = None,
    rng: Seed = None,
    max_rows: int = checks.MAX_ROWS,
) -> Result:
    """The Kolmogorov–Smirnov test by permutation; with several columns, Fasano and Franceschini's.

    That one centres the orthants on each row of a sample, takes the largest gap between the two
    samples' shares of an orthant, and averages this maximum over the two samples. A coordinate
    equal to the centre's counts as below it.

    Examples
    --------
    >>> ks_test([1, 2, 3, 4, 5, 6], [4, 5, 6, 7, 8, 9], rng=0).statistic
    0.5
    """
    data = _prepare(x, y, n_resamples, rng, max_rows)
    grid = orthants.kolmogorov_smirnov(data.rows, data.labelings)
    return data.result("Kolmogorov-Smirnov test", decisions.single(grid), grid, [None])


class _MinusDistance(RadialKernel):
    def profile(self, distances: Floats) -> Floats:
        return -distances


class _Prepared(NamedTuple):
    rows: Array
    labelings: Labelings
    scales: Scales
    sizes: list[int]

    def result(
        self, method: str, decision: Decision, grid: Statistics, kernels: Sequence[Kernel | None]
    ) -> Result:
        return summarise(method, self.sizes, decision, grid, [(one, None) for one in kernels])


def _prepare(
    x: Any,
    y: Any,
    n_resamples: int | None,
    rng: Seed,
    max_rows: int,
    *,
    numeric: bool = True,
    rounds: int = 1,
) -> _Prepared:
    rows, sizes = samples.pool({"x": x, "y": y}, numeric=numeric, least=2, max_rows=max_rows)
    count = checks.resamples(n_resamples, (sizes[0], sizes[1]), max_rows, stacklevel=4)
    generator = checks.generator(rng)
    scales = Scales(rows, generator)
    return _Prepared(*shuffle_and_label(rows, sizes[0], rounds * count, generator), scales, sizes)


def _scale_range(scales: Scales, family: Family, upper: float) -> tuple[float, float]:
    """Half the 5% quantile of the unsquared distances, and twice the ``upper`` one."""
    metric = family.metric.removeprefix("sq")
    return scales.quantile(metric, 0.05) / 2, scales.quantile(metric, upper) * 2
