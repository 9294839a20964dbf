"""Simulated problems for the pooled test, beyond those of the paper.

Each case draws a number of rows from P, or from Q if ``changed``.
"""

from collections.abc import Callable
from functools import partial
from typing import Annotated, ClassVar

import numpy as np
from numpy.random import Generator

from specmmd._core.types import Array, Floats
from specmmd.experiments.units import Problem, among


def four_corners(spread: float, rng: Generator, count: int, changed: bool) -> Floats:
    """Unit Gaussians at (±20, ±20); in Q one has the standard deviation ``spread``."""
    corners = rng.choice([-20, 20], (count, 2))
    widened = changed & (corners > 0).all(axis=1, keepdims=True)
    return corners + rng.normal(size=(count, 2)) * np.where(widened, spread, 1)


def _quiet(rng: Generator, count: int, changed: bool) -> Floats:
    """The last coordinate has standard deviation 0.1, and in Q a shift of 0.08."""
    rows = rng.normal(size=(count, 10))
    rows[:, -1] = 0.1 * rows[:, -1] + 0.08 * changed
    return rows


def _correlated(rng: Generator, count: int, changed: bool) -> Floats:
    """In Q all coordinates have correlation 0.15."""
    shared = 0.15 * changed
    return rng.normal(size=(count, 10)) * (1 - shared) ** 0.5 + rng.normal(
        scale=shared**0.5, size=(count, 1)
    )


def _sparse_shift(rng: Generator, count: int, changed: bool) -> Floats:
    """One coordinate is shifted by 0.4."""
    return rng.normal(size=(count, 100)) + 0.4 * changed * np.eye(100)[0]


def _sparse_scale(rng: Generator, count: int, changed: bool) -> Floats:
    """One coordinate has standard deviation 1.35."""
    return rng.normal(size=(count, 20)) * (1 + 0.35 * changed * np.eye(20)[0])


def _blobs(rng: Generator, count: int, changed: bool) -> Floats:
    """Unit Gaussians on a 3×3 grid of spacing 10; in Q each has correlation 0.6."""
    noise, correlation = rng.normal(size=(count, 2)), 0.6 * changed
    noise[:, 1] = noise @ [correlation, (1 - correlation**2) ** 0.5]
    return 10 * rng.integers(3, size=(count, 2)) + noise


def _tails(rng: Generator, count: int, changed: bool) -> Floats:
    """Q's coordinates are Student's t with 5 degrees of freedom, scaled to variance 1."""
    return rng.standard_t(5, (count, 5)) * 0.6**0.5 if changed else rng.normal(size=(count, 5))


def _bimodal(rng: Generator, count: int, changed: bool) -> Floats:
    """One of Q's coordinates has modes at ±0.88, and still variance 1."""
    rows, offset = rng.normal(size=(count, 8)), 0.88 * changed
    rows[:, 0] = rows[:, 0] * (1 - offset**2) ** 0.5 + offset * rng.choice([-1, 1], count)
    return rows


def _contaminated(rng: Generator, count: int, changed: bool) -> Floats:
    """6% of Q's rows are moved by 3 along two coordinates."""
    rows = rng.normal(size=(count, 10))
    rows[rng.random(count) < 0.06 * changed, :2] += [3, -3]
    return rows


def _parity(rng: Generator, count: int, changed: bool) -> Floats:
    """In 60% of Q's rows the first three signs multiply to +1; all pairs stay independent."""
    rows = rng.normal(size=(count, 4))
    forced = rng.random(count) < 0.6 * changed
    rows[forced, 2] *= np.sign(rows[forced, :3].prod(axis=1))
    return rows


def _units(rng: Generator, count: int, changed: bool) -> Floats:
    """Log-normal columns in units from 1 to 10⁷; Q correlates the two smallest by 0.5."""
    logs, correlation = rng.normal(size=(count, 8)), 0.5 * changed
    logs[:, 1] = logs[:, :2] @ [correlation, (1 - correlation**2) ** 0.5]
    return np.exp(logs) * 10.0 ** np.arange(8)


def _oblique(rng: Generator, count: int, changed: bool) -> Floats:
    """A shift of 0.05 along a direction of standard deviation 0.1 that is no coordinate."""
    rows, direction = rng.normal(size=(count, 10)), np.resize([1, -1], 10) / 10**0.5
    return rows + np.outer(0.05 * changed - 0.9 * rows @ direction, direction)


def _embedding(rng: Generator, count: int, changed: bool) -> Floats:
    """Ten factors of falling strength under noise; the sixth is shifted by 0.45."""
    loadings = np.cos(np.outer(np.arange(1, 11), np.arange(200) + 0.5) * np.pi / 200)
    factors = rng.normal(size=(count, 10)) + 0.45 * changed * np.eye(10)[5]
    return (factors / np.arange(1, 11)) @ loadings + 0.2 * rng.normal(size=(count, 200))


def _counts(rng: Generator, count: int, changed: bool) -> Array:
    """Poisson counts with means from 0.05 to 5; every fifth is a quarter higher in Q."""
    means = np.geomspace(0.05, 5, 30) * (1 + 0.25 * changed * (np.arange(30) % 5 == 0))
    return rng.poisson(means, (count, 30))


def _ripple(rng: Generator, count: int, changed: bool) -> Floats:
    """Q's density on [0, 1] is 1 + 0.7 cos(2π·12x)."""
    return ripple(rng, count, 12, 0.7 * changed)


def ripple(rng: Generator, count: int, cycles: float, amplitude: float) -> Floats:
    """Draws from 1 + amplitude·cos(2π·cycles·x) on [0, 1], for a whole number of cycles."""
    points = rng.random(count)
    # Half a period further on, the density lacks exactly what it has in excess here.
    moved = rng.random(count) < -amplitude * np.cos(2 * np.pi * cycles * points)
    return (points + moved * 0.5 / cycles) % 1


CASES: dict[str, Callable[[Generator, int, bool], Array]] = {
    "mixture": partial(four_corners, 1.7),
    "quiet-10d": _quiet,
    "correlated-10d": _correlated,
    "sparse-shift-100d": _sparse_shift,
    "sparse-scale-20d": _sparse_scale,
    "blobs": _blobs,
    "tails-5d": _tails,
    "bimodal-8d": _bimodal,
    "contaminated-10d": _contaminated,
    "parity-4d": _parity,
    "units-8d": _units,
    "oblique-10d": _oblique,
    "embedding-200d": _embedding,
    "counts-30d": _counts,
    "ripple-1d": _ripple,
}


class Synthetic(Problem):
    name = "synthetic"
    _in_one_job: ClassVar = ("case",)

    case: Annotated[str, among("case", CASES)]

    @property
    def label(self) -> str:
        return self.case

    def sample(self, rng: Generator) -> tuple[Array, Array]:
        draw, (n, m) = CASES[self.case], self.sizes
        return draw(rng, n, False), draw(rng, m, True)
