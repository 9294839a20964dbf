"""The model with unbounded eigenfunctions: Legendre's polynomials on an interval."""

import math
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy.special import roots_legendre

from specmmd._core.types import Array, Floats
from specmmd.theory.model import Model


class Legendre(Model):
    """The kernel K(x, y) = Σ_k e_k (2k + 1) P_k(x) P_k(y) on [−1, 1], with Legendre's P_k.

    It is a zonal kernel on the sphere, averaged over longitudes, and x is a point's height. Under
    the uniform distribution each e_k is a simple eigenvalue, whose eigenfunction is the zonal
    harmonic φ_k = √(2k + 1) P_k. That reaches √(2k + 1) at the poles, so the eigenfunctions have
    no common bound.

    The points are the nodes of Gauss's quadrature and their chances are its weights, under which
    the φ_k are exactly orthonormal.

    Parameters
    ----------
    eigenvalues
        e₁, e₂, …, one for each frequency, which here is the polynomial's degree.
    points
        The number of nodes, which must be more than the number of frequencies.

    Raises
    ------
    ValueError
        If there are too few points.

    References
    ----------
    Hagrass, Sriperumbudur and Li, arXiv:2212.09201v1, Remark 6, which gives the sphere as a case
    of unbounded eigenfunctions.

    Examples
    --------
    >>> from specmmd.theory import Legendre
    >>> model = Legendre.polynomial(decay=3, points=64)
    >>> model.waves([1.0], [4, 12, 40])
    array([[3., 5., 9.]])
    """

    eigenfunction_bound = math.inf
    # K(1, 1) is Σ (2k + 1) e_k.
    least_decay = 2
    _multiplicity = 1

    @property
    def positions(self) -> Floats:
        return _quadrature(self.points)[0].copy()

    @property
    def kernel_bound(self) -> float:
        return float(self.kernel([1.0], [1.0])[0, 0])

    def waves(self, positions: Any, frequencies: Sequence[int]) -> Floats:
        degrees = np.array(frequencies, dtype=int)
        polynomials = np.polynomial.legendre.legvander(np.ravel(positions), degrees.max(initial=0))
        return polynomials[:, degrees] * np.sqrt(2 * degrees + 1)

    def features(self, positions: Any) -> Floats:
        return self.waves(positions, range(1, len(self.eigenvalues) + 1)) * np.sqrt(self.spectrum)

    def known_covariance(self, weights: Floats, x: Array, y: Array) -> Floats:
        n, m = (counts.sum(axis=-1).astype(float) for counts in (x, y))
        first, second = x @ self._eigenfunctions, y @ self._eigenfunctions
        diagonal = self._squares @ weights
        within_x = (first**2 @ weights - x @ diagonal) / (n * (n - 1))
        within_y = (second**2 @ weights - y @ diagonal) / (m * (m - 1))
        return within_x + within_y - 2 * (first * second) @ weights / (n * m)

    @cached_property
    def _eigenfunctions(self) -> Floats:
        return self.waves(self.positions, range(1, len(self.eigenvalues) + 1))

    @cached_property
    def _squares(self) -> Floats:
        return self._eigenfunctions**2

    def _masses(self, densities: Floats) -> Floats:
        return densities * _quadrature(self.points)[1]

    def _peaks(self) -> Floats:
        degrees = 1 + np.argsort(-self.eigenvalues, kind="stable")
        return np.cumsum(np.sqrt(2 * degrees + 1))


@cache
def _quadrature(points: int) -> tuple[Floats, Floats]:
    nodes, weights = roots_legendre(points)
    return nodes, weights / weights.sum()
