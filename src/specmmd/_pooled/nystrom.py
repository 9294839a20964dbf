"""Nyström features of kernels, turned to the eigenbasis of their pooled covariance.

Each Gaussian kernel has half the length scale of the one before, so it is that one's fourth power,
and one exponential serves all the bandwidths.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from specmmd._core.distances import distances
from specmmd._core.execution import jit
from specmmd._core.exponential import decay
from specmmd._core.types import Array, Floats

_MOST_BANDWIDTHS = 14
# At the last bandwidth, a typical row's kernel with its nearest landmark is still above exp(-6).
_FINEST = 6
_TILE_ENTRIES = 2**15


class Basis(NamedTuple):
    """One kernel's eigenvalues, and the map from its values at some landmarks to eigenfunctions."""

    bandwidth: float
    eigenvalues: Floats
    landmarks: Array
    projection: Floats

    def features(self, kernel_values: Floats) -> Floats:
        return kernel_values[:, self.landmarks] @ self.projection


class GaussianBandwidths:
    """Kernels from the data's whole spread down to the gaps between landmarks.

    The landmarks are the first rows of ``reference``, which is in random order.
    """

    def __init__(self, reference: Floats, n_landmarks: int) -> None:
        self._landmarks = np.asfortranarray(reference[:n_landmarks])
        self._squared = distances(reference, self._landmarks, "sqeuclidean")
        self.rates = _rates(self._squared[-256:])

    def basis(self, index: int, centre: Callable[[Floats], Floats]) -> Basis:
        """``centre`` takes the mean, or each stratum's, from values on the reference rows."""
        values = decay(self._squared, self.rates[index])
        factor, kept = _pivoted_cholesky(values[: values.shape[1]], 1e-8)
        inverse = np.linalg.inv(factor[kept].T)
        features = centre(values[:, kept] @ inverse)
        eigenvalues, vectors = np.linalg.eigh(features.T @ features / len(features))
        eigenvalues, vectors = eigenvalues[::-1], vectors[:, ::-1]
        count = np.sum(eigenvalues > max(1e-7 * eigenvalues[0], 1e-18))
        return Basis(
            0.5 / self.rates[index], eigenvalues[:count], kept, inverse @ vectors[:, :count]
        )

    def values(self, rows: Floats, index: int) -> Floats:
        """One kernel between the rows and the landmarks."""
        return decay(distances(rows, self._landmarks, "sqeuclidean"), self.rates[index])

    def sums(self, rows: Floats, bins: Array, weights: Floats) -> Floats:
        """The kernels' weighted sums over the rows of each bin, by bandwidth, bin and landmark."""
        sums = np.zeros((len(self.rates), bins[-1] + 1, len(self._landmarks)))
        step = max(1, _TILE_ENTRIES // len(self._landmarks))
        for start in range(0, len(rows) if len(self.rates) else 0, step):
            tile = slice(start, start + step)
            _descend(self.values(rows[tile], 0), bins[tile], weights[tile], sums)
        return sums


def _rates(squared: Floats) -> Floats:
    """Each bandwidth's 1/2h, from some rows' squared distances to the landmarks."""
    apart = squared > 1e-200
    if not apart.any():
        return np.empty(0)
    finest = _FINEST / np.median(squared.min(axis=1, where=apart, initial=squared.max()))
    # Where the scales span more than that, the coarse ones go: ranks see those as well.
    widest = max(0.5 / np.quantile(squared[apart], 0.9), finest / 4 ** (_MOST_BANDWIDTHS - 0.5))
    return widest * 4.0 ** np.arange(max(1, math.ceil(math.log(finest / widest, 4))))


@jit(fastmath={"contract"})
def _descend(widest: Floats, bins: Array, weights: Floats, sums: Floats) -> None:
    for i in range(len(widest)):
        values, weight = widest[i], weights[i]
        for index in range(len(sums)):
            target = sums[index, bins[i]]
            for j in range(len(values)):
                value = values[j]
                target[j] += weight * value
                # Flushed to zero before it could turn subnormal, which is slow.
                square = value * value if value > 1e-30 else 0.0
                values[j] = square * square


@jit(fastmath={"reassoc", "contract"})
def _pivoted_cholesky(gram: Floats, tolerance: float) -> tuple[Floats, Array]:
    """A factor of the matrix to within ``tolerance``, and the rows that span it."""
    size = len(gram)
    factor, pivots = np.zeros((size, size)), np.empty(size, np.int64)
    residuals = np.diag(gram).copy()
    for rank in range(size):
        # The first that is nearly the largest, so that rounding seldom changes the choice.
        pivot = np.argmax(residuals >= residuals.max() / 2)
        if residuals[pivot] <= tolerance:
            return factor[:, :rank], pivots[:rank]
        pivots[rank], root = pivot, math.sqrt(residuals[pivot])
        for i in range(size):
            overlap = 0.0
            for k in range(rank):
                overlap += factor[i, k] * factor[pivot, k]
            factor[i, rank] = (gram[pivot, i] - overlap) / root
        for i in range(size):
            residuals[i] -= factor[i, rank] ** 2
    return factor, pivots
