"""Two samples on a circle of equally spaced points, under a kernel whose spectrum is known."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from specmmd._core.types import Array, Floats

# The radius L of the class ‖T^(−θ) u‖ ≤ L. Below 1/√2, every single wave in it gives densities.
RADIUS = 0.6


@dataclass(frozen=True, eq=False)
class Circle:
    """The kernel K(x, y) = Σ_k 2 e_k cos 2πk(x − y) on the points 0, 1/G, …, (G − 1)/G.

    Under the uniform distribution each of the ``eigenvalues`` e₁, e₂, … is a double eigenvalue of
    the covariance operator, with the sine and the cosine of that frequency for eigenfunctions.

    Examples
    --------
    >>> circle = Circle.polynomial(decay=2, points=6)
    >>> circle.eigenvalues
    array([1.  , 0.25])
    >>> circle.kernel([0.0], [0.0, 0.5])
    array([[ 2.5, -1.5]])
    """

    eigenvalues: Floats
    points: int

    def __post_init__(self) -> None:
        if not 0 < 2 * len(self.eigenvalues) < self.points:
            raise ValueError(
                f"{self.points} points cannot carry {len(self.eigenvalues)} frequencies; "
                "give at least one eigenvalue, and more than two points for each"
            )

    @classmethod
    def polynomial(cls, decay: float, points: int) -> Self:
        """e_k = k^(−β), for every frequency that the points can carry."""
        return cls(np.arange(1.0, (points + 1) // 2) ** -decay, points)

    @classmethod
    def exponential(cls, decay: float, points: int) -> Self:
        """e_k = exp(−τk), for every frequency that the points can carry."""
        return cls(np.exp(-decay * np.arange(1.0, (points + 1) // 2)), points)

    @property
    def positions(self) -> Floats:
        return np.arange(self.points) / self.points

    @cached_property
    def gram(self) -> Floats:
        """The kernel between all the points."""
        return self.kernel(self.positions, self.positions)

    def features(self, positions: Any) -> Floats:
        """Rows whose inner products are the kernel: first the cosines, then the sines."""
        angles = 2 * np.pi * np.outer(positions, np.arange(1, len(self.eigenvalues) + 1))
        return np.hstack([np.cos(angles), np.sin(angles)]) * np.sqrt(2 * self.spectrum)

    def kernel(self, a: Any, b: Any) -> Floats:
        """The kernel as the tests take it, between any positions in [0, 1)."""
        return self.features(a) @ self.features(b).T

    @property
    def spectrum(self) -> Floats:
        """The covariance operator's eigenvalues, one for each feature."""
        return np.tile(self.eigenvalues, 2)

    def eigenvalue(self, frequency: int) -> float:
        if not 1 <= frequency <= len(self.eigenvalues):
            raise ValueError(
                f"the circle has the frequencies 1 to {len(self.eigenvalues)}, not {frequency}"
            )
        return float(self.eigenvalues[frequency - 1])

    def uniform_counts(self, size: int, rng: np.random.Generator, *shape: int) -> Array:
        """How many of ``size`` uniform draws fall on each point, for an array of such samples."""
        return rng.multinomial(size, np.full(self.points, 1 / self.points), shape)


@dataclass(frozen=True, eq=False)
class Alternative:
    """The densities p = 1 + u and q = 1 − u, where u = Σ_k a_k √2 cos 2πkx.

    ``amplitudes`` maps each frequency k to a_k. With none, P = Q.

    Examples
    --------
    >>> wave = Alternative.on_edge(Circle.polynomial(2, 64), frequency=3, smoothness=0.5)
    >>> round(wave.separation, 6)
    0.04
    >>> x, y = wave.sample(100, np.random.default_rng(0))
    >>> x.shape, y.shape
    ((50,), (50,))
    """

    circle: Circle
    amplitudes: Mapping[int, float]

    def __post_init__(self) -> None:
        for frequency in self.amplitudes:
            self.circle.eigenvalue(frequency)
        if self.probabilities.min() < 0:
            raise ValueError("these amplitudes make a density negative; keep |u| within 1")

    @classmethod
    def on_edge(cls, circle: Circle, frequency: int, smoothness: float) -> Self:
        """The largest wave of one frequency in the class ‖T^(−θ) u‖ ≤ 0.6."""
        return cls(circle, {frequency: RADIUS * circle.eigenvalue(frequency) ** smoothness})

    @property
    def separation(self) -> float:
        """ρ², the mean square of u."""
        return sum(amplitude**2 for amplitude in self.amplitudes.values())

    @cached_property
    def probabilities(self) -> Floats:
        """Two rows: the chance of each point under P, and under Q."""
        angles = 2 * np.pi * np.outer(self.circle.positions, list(self.amplitudes))
        wave = np.sqrt(2) * np.cos(angles) @ list(self.amplitudes.values())
        return np.array([1 + wave, 1 - wave]) / self.circle.points

    def counts(self, size: int, rng: np.random.Generator) -> Array:
        """Two rows: how many of X and of Y fall on each point. Each has half of ``size``, ν."""
        return rng.multinomial(size // 2, self.probabilities)

    def sample(self, size: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """X and Y as positions in [0, 1), each with half of ``size``, ν."""
        x, y = (rng.choice(self.circle.positions, size // 2, p=row) for row in self.probabilities)
        return x, y


def effective_dimension(spectrum: Floats, level: float) -> float:
    """The paper's N₂(λ)."""
    return float(np.linalg.norm(spectrum / (spectrum + level)))
