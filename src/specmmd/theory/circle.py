"""The model with bounded eigenfunctions: sines and cosines on a circle."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from specmmd._core.types import Array, Floats
from specmmd.theory.model import Model


class Circle(Model):
    """The kernel K(x, y) = Σ_k 2 e_k cos 2πk(x − y) on the points 0, 1/G, …, (G − 1)/G.

    Under the uniform distribution each e_k is a double eigenvalue of the covariance operator. Its
    eigenfunctions are √2 cos 2πkx, which is the wave of frequency k, and √2 sin 2πkx.

    Parameters
    ----------
    eigenvalues
        e₁, e₂, …, one for each frequency.
    points
        G, which must be more than twice the number of frequencies.

    Raises
    ------
    ValueError
        If there are too few points.

    Examples
    --------
    >>> from specmmd.theory import Circle
    >>> circle = Circle.polynomial(decay=2, points=6)
    >>> circle.eigenvalues
    array([1.  , 0.25])
    >>> circle.kernel([0.0], [0.0, 0.5])
    array([[ 2.5, -1.5]])
    """

    eigenfunction_bound = math.sqrt(2)
    least_decay = 1
    _multiplicity = 2

    @property
    def positions(self) -> Floats:
        return np.arange(self.points) / self.points

    @property
    def kernel_bound(self) -> float:
        return float(self.spectrum.sum())

    def waves(self, positions: Any, frequencies: Sequence[int]) -> Floats:
        return np.sqrt(2) * np.cos(2 * np.pi * np.outer(positions, frequencies))

    def features(self, positions: Any) -> Floats:
        angles = 2 * np.pi * np.outer(positions, np.arange(1, len(self.eigenvalues) + 1))
        return np.hstack([np.cos(angles), np.sin(angles)]) * np.sqrt(2 * self.spectrum)

    def known_covariance(self, weights: Floats, x: Array, y: Array) -> Floats:
        n, m = (counts.sum(axis=-1, keepdims=True).astype(float) for counts in (x, y))
        first, second = (np.fft.rfft(counts)[..., 1 : len(weights) + 1] for counts in (x, y))
        within = (abs(first) ** 2 - n) / (n * (n - 1)) + (abs(second) ** 2 - m) / (m * (m - 1))
        return (within - 2 * (first * second.conj()).real / (n * m)) @ (2 * weights)

    def _masses(self, densities: Floats) -> Floats:
        return densities / self.points

    def _peaks(self) -> Floats:
        # A sine and a cosine of one frequency reach 2 together, and one left over reaches √2.
        directions = np.arange(1, len(self.spectrum) + 1)
        return 2 * (directions // 2) + math.sqrt(2) * (directions % 2)
