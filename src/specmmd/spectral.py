"""The spectral regularized two-sample test of Hagrass, Sriperumbudur and Li."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from specmmd import regularizers
from specmmd._core import checks, decisions, samples
from specmmd._core.decisions import Statistics
from specmmd._core.execution import serial_blas
from specmmd._core.labelings import Labelings
from specmmd._core.result import Result, summarise
from specmmd._core.scales import Scales
from specmmd._core.types import Floats, Regularizer, Seed
from specmmd._gram import spectrum, splitting
from specmmd._selection import KernelChoice, Selection

__all__ = ["spectral_statistic", "spectral_test"]

_LAMBDAS = tuple(10 ** (-6 + 0.75 * step) for step in range(10))
_BANDWIDTH_FACTORS = tuple(10 ** (-2 + 0.5 * step) for step in range(9))
_RULES = {"fuse": decisions.fuse, "bonferroni": decisions.bonferroni}


def spectral_test(
    x: Any,
    y: Any,
    *,
    kernel: KernelChoice = "gaussian",
    bandwidth_factors: ArrayLike = _BANDWIDTH_FACTORS,
    regularizer: str | Regularizer = "showalter",
    lambdas: ArrayLike = _LAMBDAS,
    split_size: int | None = None,
    combine: str = "fuse",
    n_resamples: int | None = None,
    rng: Seed = None,
    max_rows: int = checks.MAX_ROWS,
) -> Result:
    """Test whether two samples of independent observations come from one distribution.

    For each kernel and λ the statistic estimates ‖g_λ(Σ)^½ (μ_P − μ_Q)‖²: the MMD after whitening
    by the covariance operator Σ, down to the level λ. Σ is estimated from rows set aside; the
    labels of the rest are permuted, by the same permutations for the whole grid.

    Parameters
    ----------
    x, y
        Rows are observations, and a 1-D array is one feature. With a kernel function they may be
        lists of any objects.
    kernel
        ``"gaussian"``, ``"laplace"`` or a subclass of `RadialKernel`, for a grid of bandwidths;
        a kernel object or a function ``(a, b) -> matrix``; or a list of any of these.
    bandwidth_factors
        The grid of bandwidths, as multiples of the median heuristic h_m. By default the paper's
        10^(−2, −1.5, …, 2).
    regularizer
        ``"showalter"``, ``"tikhonov"``, ``"cutoff"`` or a function ``(eigenvalues, λ) -> values``.
    lambdas
        The levels λ. By default the paper's 10^(−6, −5.25, …, 0.75), which suit a kernel bounded
        by about 1.
    split_size
        The paper's s: how many rows of each sample to set aside. By default a tenth of the
        smaller sample, from 2 to 200.
    combine
        ``"fuse"`` ranks a soft maximum of the standardised statistics among the permutations.
        ``"bonferroni"`` is the paper's rule, and needs 20 resamples a grid point to reach 0.05.
    n_resamples
        The number of permutations B. By default 999, or for Bonferroni enough to reach 0.025.
    rng
        A seed or a NumPy ``Generator``.
    max_rows
        Larger jobs are refused at once, since time grows with the square of the rows.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> x, y = rng.normal(size=(200, 3)), rng.normal(scale=1.5, size=(150, 3))
    >>> spectral_test(x, y, rng=0).pvalue
    0.001
    """
    selection, weigh = Selection(kernel), regularizers._resolve(regularizer)
    factors = checks.positives("bandwidth_factors", bandwidth_factors)
    levels = checks.positives("lambdas", lambdas)
    checks.one_of("combine", combine, _RULES)
    rows, sizes = samples.pool(
        {"x": x, "y": y}, numeric=selection.numeric, least=4, max_rows=max_rows
    )
    split_size = splitting.choose_split_size(split_size, min(sizes), max_rows)
    comparisons = selection.count(len(factors)) * len(levels) if combine == "bonferroni" else 1
    tested = (sizes[0] - split_size, sizes[1] - split_size)
    n_resamples = checks.resamples(n_resamples, tested, max_rows, comparisons)

    parts = splitting.split(rows, sizes[0], split_size, n_resamples, checks.generator(rng))
    kernels = selection.kernels(lambda family: factors * parts.scales.median(family.metric))
    components = spectrum.decompose(kernels, parts.rows, parts.z, parts.labelings)
    grid = _regularize(components, weigh, levels)
    method = f"Spectral regularized test ({combine}, split_size={split_size})"
    settings = list(product(kernels, levels.tolist()))
    return summarise(method, sizes, _RULES[combine](grid), grid, settings)


def spectral_statistic(
    x: Any,
    y: Any,
    z: Any,
    *,
    kernel: KernelChoice = "gaussian",
    regularizer: str | Regularizer = "showalter",
    lambdas: ArrayLike = _LAMBDAS,
    max_rows: int = checks.MAX_ROWS,
) -> Floats:
    """The statistic η̂_λ of the paper's Theorem 3, one value for each λ.

    It is unbiased for ‖g_λ(Σ̂)^½ (μ_P − μ_Q)‖², where Σ̂ is the covariance operator of ``z``, a
    sample from (P + Q)/2 that is independent of ``x`` and ``y``. The options are those of
    `spectral_test`, but there is one kernel; a name means its median bandwidth over all the rows.

    Examples
    --------
    >>> from specmmd import Gaussian
    >>> x, y, z = [0.0, 0.1, 0.3], [1.0, 1.2, 1.3], [0.2, 1.1, 0.0, 1.4]
    >>> spectral_statistic(x, y, z, kernel=Gaussian(1.0), lambdas=[0.01, 1.0]).round(3)
    array([2.225, 0.668])
    """
    selection, weigh = Selection(kernel), regularizers._resolve(regularizer)
    selection.require_one()
    levels = checks.positives("lambdas", lambdas)
    rows, (n, m, split_size) = samples.pool(
        {"x": x, "y": y, "z": z}, numeric=selection.numeric, least=2, max_rows=max_rows
    )
    splitting.require_decomposable("z", split_size, max_rows)
    scales = Scales(rows, np.random.default_rng(0))
    kernels = selection.kernels(lambda family: [scales.median(family.metric)])
    labelings = Labelings.observed(np.arange(n + m) < n)
    components = spectrum.decompose(kernels, rows[: n + m], rows[n + m :], labelings)
    return _regularize(components, weigh, levels).values[:, 0]


@serial_blas()
def _regularize(
    components: Sequence[spectrum.Components], regularizer: Regularizer, levels: Floats
) -> Statistics:
    return Statistics.stack([part.regularized(regularizer, levels) for part in components])
