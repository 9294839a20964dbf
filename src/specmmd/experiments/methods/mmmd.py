"""Several kernels' MMDs, joined by their Mahalanobis distance from zero."""

from collections.abc import Sequence

import numpy as np
from pydantic import PositiveInt

from specmmd._core import decisions, radial
from specmmd._core.execution import serial_blas
from specmmd._core.exponential import decay
from specmmd._core.labelings import shuffle_and_label
from specmmd._core.scales import Scales
from specmmd._core.types import Array, Floats, Kernel
from specmmd._gram import ustatistic
from specmmd.experiments.units import Permuted, pooled_rows
from specmmd.kernels import Gaussian

_COVARIANCE_ROWS = 600


class _EuclideanLaplace(radial.RadialKernel):
    """exp(−‖a − b‖₂ / h), from the squared distances that the Gaussian kernels need anyway."""

    metric = "sqeuclidean"

    def profile(self, distances: Floats) -> Floats:
        return decay(np.sqrt(distances), 1 / self.bandwidth)


class Mmmd(Permuted):
    """MMMD (Chatterjee and Bhattacharya) with its mixed set of Gaussian and Laplace kernels.

    The kernels and the ridge are those of github.com/anirbanc96/MMMD-boost-kernel-two-sample, and
    as there the columns are not rescaled. Its authors estimate the covariance from x and calibrate
    by a multiplier bootstrap, which can exceed the level; we estimate it from up to 600 pooled
    rows and permute. Checked against a naive version and the powers in their result files.
    """

    name = "mmmd"

    resamples: PositiveInt = 199

    @property
    def label(self) -> str:
        return "MMMD"

    @serial_blas()
    def pvalue(self, x: Array, y: Array, rng: np.random.Generator) -> float:
        rows, sizes = pooled_rows(x, y)
        rows, labelings = shuffle_and_label(rows, sizes[0], self.resamples, rng)
        kernels = mixed_kernels(Scales(rows, rng).median("euclidean"))
        mmds = ustatistic.of_kernels(kernels, rows, labelings).values
        values = mahalanobis(mmds, null_covariance(kernels, rows[:_COVARIANCE_ROWS]))
        return decisions.single(decisions.Statistics(values[None], 1e-8 * values[:1])).pvalue


def mixed_kernels(median: float) -> list[Kernel]:
    """exp(−d²/w²) and exp(−d/w), where w² is half, once and twice the squared median distance."""
    widths = median * np.sqrt([0.5, 1, 2])
    return [*map(Gaussian, widths**2 / 2), *map(_EuclideanLaplace, widths)]


def null_covariance(kernels: Sequence[Kernel], rows: Array) -> Floats:
    """That of the MMDs, up to a factor: the inner products of the centred kernel matrices."""
    grams = np.array(list(radial.matrices(kernels, rows, rows)))
    grams -= grams.mean(axis=1, keepdims=True)
    grams -= grams.mean(axis=2, keepdims=True)
    flat = grams.reshape(len(kernels), -1)
    return flat @ flat.T


def mahalanobis(mmds: Floats, covariance: Floats) -> Floats:
    """Each column's squared distance from zero."""
    # Rows that are all equal have no covariance, and then any ridge will do.
    ridge = 1e-5 * covariance.diagonal().min() or 1.0
    return np.sum(mmds * np.linalg.solve(covariance + ridge * np.eye(len(mmds)), mmds), axis=0)
