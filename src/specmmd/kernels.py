"""Kernels. Any function ``(a, b) -> matrix`` is one; these are the ready-made ones."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from specmmd._core import radial
from specmmd._core.exponential import decay
from specmmd._core.radial import RadialKernel
from specmmd._core.types import Array, Floats, Kernel

__all__ = ["Gaussian", "Laplace", "Mixture", "Precomputed", "RadialKernel"]


class Gaussian(RadialKernel):
    """exp(−‖a − b‖₂² / 2h). The bandwidth is the paper's h: a variance, not a standard deviation.

    Examples
    --------
    >>> from specmmd import Gaussian
    >>> Gaussian(0.5)([0.0], [0.0, 1.0]).round(4)
    array([[1.    , 0.3679]])
    """

    metric = "sqeuclidean"

    def profile(self, distances: Floats) -> Floats:
        return decay(distances, 0.5 / self.bandwidth)

    def _variance(self) -> float | None:
        return self.bandwidth if type(self) is Gaussian else None


class Laplace(RadialKernel):
    """exp(−‖a − b‖₁ / h), with the paper's h as the bandwidth.

    Examples
    --------
    >>> from specmmd import Laplace
    >>> Laplace(2.0)([[0, 0]], [[1, 1]]).round(4)
    array([[0.3679]])
    """

    metric = "cityblock"

    def profile(self, distances: Floats) -> Floats:
        return decay(distances, 1 / self.bandwidth)


class Mixture:
    """A convex combination of kernel objects or functions.

    The weights are equal unless given, and are scaled to sum to 1.

    Examples
    --------
    >>> from specmmd import Gaussian, Laplace, Mixture
    >>> Mixture([Gaussian(0.5), Laplace(2.0)], weights=[0.75, 0.25])([0.0], [1.0]).round(4)
    array([[0.4275]])
    """

    def __init__(self, kernels: Iterable[Kernel], weights: Sequence[float] | None = None) -> None:
        self.kernels = tuple(kernels)
        if not self.kernels or not all(map(radial.is_kernel, self.kernels)):
            raise ValueError("kernels must be kernel objects or functions, such as Gaussian(1.0)")
        shares = np.ones(len(self.kernels)) if weights is None else np.asarray(weights, float)
        in_range = (shares >= 0).all() and 0 < shares.sum() < np.inf
        if shares.shape != (len(self.kernels),) or not in_range:
            raise ValueError("weights must be one non-negative number a kernel, not all zero")
        self.weights = tuple((shares / shares.sum()).tolist())

    def __call__(self, a: Any, b: Any) -> Floats:
        total = np.zeros((len(a), len(b)))
        for weight, kernel in zip(self.weights, self.kernels, strict=True):
            total += weight * radial.as_block(kernel(a, b), a, b)
        return total

    def __repr__(self) -> str:
        return f"Mixture({list(self.kernels)}, weights={list(self.weights)})"


class Precomputed:
    """A kernel given as its symmetric matrix. The samples are then row numbers of that matrix.

    Examples
    --------
    >>> import numpy as np
    >>> from specmmd import Precomputed
    >>> import specmmd
    >>> points = np.arange(40.0)
    >>> kernel = Precomputed(np.exp(-np.abs(points[:, None] - points) / 10))
    >>> specmmd.mmd_test(range(20), range(20, 40), kernel=kernel, rng=0).pvalue
    0.001
    """

    def __init__(self, matrix: Any) -> None:
        self.matrix = np.asarray(matrix)
        if self.matrix.ndim != 2 or self.matrix.shape[0] != self.matrix.shape[1]:
            raise ValueError(
                f"matrix has shape {self.matrix.shape}; give the square matrix of the kernel "
                "over the observations of both samples"
            )
        if self.matrix.dtype.kind in "biuf" and radial.looks_like_distances(self.matrix):
            raise ValueError(
                "matrix is no kernel matrix: its diagonal is smaller than the entries beside it, "
                "as in a matrix of distances; turn those into a kernel, as with exp(-d / median(d))"
            )

    def __call__(self, a: Any, b: Any) -> Array:
        return self.matrix[np.ix_(self._row_numbers(a), self._row_numbers(b))]

    def __repr__(self) -> str:
        return f"Precomputed({len(self.matrix)} rows)"

    def _row_numbers(self, sample: Any) -> Array:
        numbers = np.ravel(sample)
        if len(numbers) != len(sample) or not np.isin(numbers, range(len(self.matrix))).all():
            raise ValueError(
                "with a Precomputed kernel, x and y must be row numbers of its matrix, "
                f"from 0 to {len(self.matrix) - 1}"
            )
        return numbers.astype(np.intp)
