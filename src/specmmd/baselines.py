"""The tests that the spectral test is compared with, on the same permutation engine."""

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
from specmmd._gram import orthants, package_scales, ustatistic
from specmmd._kernel_argument import FAMILIES, Family, KernelArgument, KernelChoice
from specmmd.kernels import Laplace

__all__ = ["energy_test", "ks_test", "mmd_test", "mmdagg_test", "mmdfuse_test"]

_SCALES_PER_FAMILY = 10
_PACKAGE_RESAMPLES = 2000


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

    Parameters
    ----------
    x, y, n_resamples, rng, max_rows
        As in `spectral_test`.
    kernel
        One kernel, as in `spectral_test`. A name means its median bandwidth.

    Returns
    -------
    Result
        The estimate of MMD² and its p-value.

    Raises
    ------
    ValueError
        If a sample has too few rows, too many, or values that are not finite, or if an option is
        out of range. The message names the argument and the remedy.

    References
    ----------
    Gretton, Borgwardt, Rasch, Schölkopf and Smola (2012). A kernel two-sample test. *JMLR* 13.

    Examples
    --------
    >>> from specmmd import mmd_test
    >>> mmd_test(range(30), range(20, 50), rng=0).pvalue
    0.001
    """
    selection = KernelArgument(kernel)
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
    as_published: bool = False,
    n_resamples: int | None = None,
    rng: Seed = None,
    max_rows: int = checks.MAX_ROWS,
) -> Result:
    """MMDAgg (Schrab et al., 2023): many MMD tests, at a level corrected by resampling.

    ``n_resamples`` permutations give each kernel's p-value pᵢ, and as many again rank the
    statistic −log min pᵢ/wᵢ.

    Parameters
    ----------
    x, y, n_resamples, rng, max_rows
        As in `spectral_test`.
    kernel
        As in `spectral_test`. A name stands for ten geometric scales, from half the 5% quantile
        of the pooled distances to twice the largest.
    weights
        One positive number wᵢ for each kernel, the narrowest first. By default they are equal.
    as_published
        Follow the defaults of the authors' package, in its JAX version: its scales, its rule for
        quantiles and its 2,000 resamples. Those scales depend on the data's units and on the order
        of the rows, and come from the distances between the two samples, so the level is no longer
        exact. Samples of one size get its wild bootstrap, which swaps xᵢ with yᵢ at random, so
        their rows must not be sorted. The estimates of MMD² keep the terms k(xᵢ, yᵢ) that the
        package then leaves out, which changes no rank.

    Returns
    -------
    Result
        The statistic and its p-value, and each kernel's estimate of MMD².

    Raises
    ------
    ValueError
        If a sample has too few rows, too many, or values that are not finite, or if an option is
        out of range. The message names the argument and the remedy.

    References
    ----------
    Schrab, Kim, Albert, Laurent, Guedj and Gretton (2023). MMD aggregated two-sample test.
    *JMLR* 24.

    Examples
    --------
    >>> from specmmd import mmdagg_test
    >>> mmdagg_test(range(30), range(20, 50), rng=0).pvalue < 0.05
    True
    """
    selection = KernelArgument(kernel)
    count = selection.count(_SCALES_PER_FAMILY)
    shares = np.ones(count) if weights is None else checks.positives("weights", weights)
    if len(shares) != count:
        raise ValueError(f"weights has {len(shares)} entries; give one for each of {count} kernels")
    if as_published and n_resamples is None:
        n_resamples = _PACKAGE_RESAMPLES
    data = _prepare(
        x, y, n_resamples, rng, max_rows, numeric=selection.numeric, rounds=2, wild=as_published
    )

    def bandwidths(family: Family) -> Floats:
        metric = family.metric.removeprefix("sq")
        if as_published:
            low, high = package_scales.mmdagg(data.stacked, data.sizes[0], metric)
        else:
            low, high = (data.scales.quantile(metric, share) for share in (0.05, 1))
        scales = np.geomspace(low / 2, high * 2, _SCALES_PER_FAMILY)
        return scales**2 / 2 if family.metric == "sqeuclidean" else scales

    kernels = selection.kernels(bandwidths)
    # Only ranks matter here, and single precision resolves the built-in collections well.
    built_in = count == _SCALES_PER_FAMILY * sum(f in FAMILIES.values() for f in selection.families)
    grid = ustatistic.of_kernels(kernels, data.rows, data.labelings, coarse=built_in)
    decision = decisions.aggregate(grid, shares / shares.sum(), as_published=as_published)
    if complaint := checks.tied_at_top(grid.counts(), decision.pvalue):
        warnings.warn(complaint, stacklevel=2)
    method = "MMDAgg test (as published)" if as_published else "MMDAgg test"
    return data.result(method, decision, grid, kernels)


def mmdfuse_test(
    x: Any,
    y: Any,
    *,
    kernel: KernelChoice = ("gaussian", "laplace"),
    as_published: bool = False,
    n_resamples: int | None = None,
    rng: Seed = None,
    max_rows: int = checks.MAX_ROWS,
) -> Result:
    """MMD-FUSE (Biggs, Schrab and Gretton, 2023): a soft maximum of normalised MMD estimates.

    With n the smaller sample size, the statistic is log mean exp(n(n − 1) MMD² / ‖K‖), the norm
    being over pairs of distinct rows.

    Parameters
    ----------
    x, y, n_resamples, rng, max_rows
        As in `spectral_test`.
    kernel
        As in `spectral_test`. A name stands for ten evenly spaced scales, from half the 5%
        quantile of the pooled distances to twice the 95% one.
    as_published
        Follow the defaults of the authors' package. It multiplies the exponent by a further
        √(n(n − 1)), which all but makes the maximum a hard one, counts every distance of zero as
        the median, and draws 2,000 resamples.

    Returns
    -------
    Result
        The statistic and its p-value, and each kernel's estimate of MMD².

    Raises
    ------
    ValueError
        If a sample has too few rows, too many, or values that are not finite, or if an option is
        out of range. The message names the argument and the remedy.

    References
    ----------
    Biggs, Schrab and Gretton (2023). MMD-FUSE: learning and combining kernels for two-sample
    testing without data splitting. arXiv:2306.08777.

    Examples
    --------
    >>> from specmmd import mmdfuse_test
    >>> mmdfuse_test(range(30), range(20, 50), rng=0).pvalue
    0.001
    """
    selection = KernelArgument(kernel)
    if as_published and n_resamples is None:
        n_resamples = _PACKAGE_RESAMPLES
    data = _prepare(x, y, n_resamples, rng, max_rows, numeric=selection.numeric)

    def bandwidths(family: Family) -> Floats:
        metric = family.metric.removeprefix("sq")
        if as_published:
            low, high = package_scales.mmdfuse(data.rows, metric)
        else:
            low, high = (data.scales.quantile(metric, share) for share in (0.05, 0.95))
        scales = np.linspace(low / 2, high * 2, _SCALES_PER_FAMILY)
        if family is Laplace:
            return scales / math.sqrt(2)
        return scales**2 if family.metric == "sqeuclidean" else scales

    kernels = selection.kernels(bandwidths)
    grid, norms = ustatistic.with_norms(kernels, data.rows, data.labelings)
    smaller = min(data.sizes)
    factors = (smaller * (smaller - 1)) ** (1.5 if as_published else 1) / np.where(
        norms > 0, norms, np.inf
    )
    scores = grid.values * factors[:, None] - math.log(len(kernels))
    decision = decisions.soft_maximum(Statistics(scores, grid.tolerance * factors))
    method = "MMD-FUSE test (as published)" if as_published else "MMD-FUSE test"
    return data.result(method, decision, grid, kernels)


def energy_test(
    x: Any,
    y: Any,
    *,
    n_resamples: int | None = None,
    rng: Seed = None,
    max_rows: int = checks.MAX_ROWS,
) -> Result:
    """The permutation test on the unbiased energy distance, 2E‖X − Y‖ − E‖X − X′‖ − E‖Y − Y′‖.

    Parameters
    ----------
    x, y, n_resamples, rng, max_rows
        As in `spectral_test`.

    Returns
    -------
    Result
        The estimate of the energy distance and its p-value.

    Raises
    ------
    ValueError
        If a sample has too few rows, too many, or values that are not finite, or if an option is
        out of range. The message names the argument and the remedy.

    References
    ----------
    Székely and Rizzo (2004). Testing for equal distributions in high dimension. *InterStat* 5.

    Examples
    --------
    >>> from specmmd import energy_test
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

    Parameters
    ----------
    x, y, n_resamples, rng, max_rows
        As in `spectral_test`.

    Returns
    -------
    Result
        The largest gap and its p-value.

    Raises
    ------
    ValueError
        If a sample has too few rows, too many, or values that are not finite, or if an option is
        out of range. The message names the argument and the remedy.

    Warns
    -----
    UserWarning
        If there are so many columns that nearly every row has an orthant to itself. The test then
        has next to no power, however the samples differ.

    References
    ----------
    Fasano and Franceschini (1987). A multidimensional version of the Kolmogorov–Smirnov test.
    *MNRAS* 225.

    Examples
    --------
    >>> from specmmd import ks_test
    >>> ks_test([1, 2, 3, 4, 5, 6], [4, 5, 6, 7, 8, 9], rng=0).statistic
    0.5
    """
    data = _prepare(x, y, n_resamples, rng, max_rows)
    if orthants.nearly_all_alone(data.rows):
        warnings.warn(
            f"in {data.rows.shape[1]} columns nearly every row has an orthant to itself, so "
            "ks_test has next to no power here; use pooled_test",
            stacklevel=2,
        )
    grid = orthants.kolmogorov_smirnov(data.rows, data.labelings)
    return data.result("Kolmogorov-Smirnov test", decisions.single(grid), grid, [None])


class _MinusDistance(RadialKernel):
    def profile(self, distances: Floats) -> Floats:
        return -distances


class _Prepared(NamedTuple):
    """``stacked`` has x and then y, and ``rows`` the same in the order of the labelings."""

    stacked: Array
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
    wild: bool = False,
) -> _Prepared:
    rows, sizes = samples.pool({"x": x, "y": y}, numeric=numeric, least=2, max_rows=max_rows)
    count = checks.resamples(n_resamples, (sizes[0], sizes[1]), max_rows, stacklevel=4)
    generator = checks.generator(rng)
    scales = Scales(rows, generator)
    if wild and sizes[0] == sizes[1]:
        return _Prepared(rows, rows, _swaps(sizes[0], rounds * count, generator), scales, sizes)
    shuffled, labelings = shuffle_and_label(rows, sizes[0], rounds * count, generator)
    return _Prepared(rows, shuffled, labelings, scales, sizes)


def _swaps(size: int, count: int, rng: np.random.Generator) -> Labelings:
    """The wild bootstrap as labelings: a sign of −1 puts xᵢ and yᵢ in each other's sample."""
    kept = rng.integers(2, size=(count + 1, size), dtype=np.uint8)
    kept[0] = 1
    return Labelings(np.hstack([kept, 1 - kept]), (size, size))
