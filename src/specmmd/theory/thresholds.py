"""The tests of Theorems 1 and 4, whose thresholds come from Chebyshev's inequality."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from specmmd._core.types import Regularizer
from specmmd.theory import counts, trials
from specmmd.theory.circle import Alternative, Circle, effective_dimension
from specmmd.theory.search import ALPHA


class ThresholdTest(NamedTuple):
    """A statistic on a fresh draw of some size, and what it must reach at that size."""

    statistic: Callable[[int, np.random.Generator], float]
    threshold: Callable[[int], float]

    def rejects(self, size: int, rng: np.random.Generator) -> bool:
        return self.statistic(size, rng) >= self.threshold(size)


def mmd_test(alternative: Alternative) -> ThresholdTest:
    """Theorem 1: reject from 2√6 κ α^(−½) (1/N + 1/M)."""
    circle = alternative.circle

    def statistic(size: int, rng: np.random.Generator) -> float:
        return float(counts.known_covariance(circle.eigenvalues, *alternative.counts(size, rng)))

    constant = 2 * math.sqrt(6 / ALPHA) * _kernel_bound(circle)
    return ThresholdTest(statistic, lambda size: constant * 4 / size)


def oracle_test(alternative: Alternative, regularizer: Regularizer, level: float) -> ThresholdTest:
    """Theorem 4: reject from 6√2 (C₁ + C₂) N₂(λ) α^(−½) (1/n + 1/m), here with C₁ = C₂ = 1.

    The size is n + m. The fewest rows that the theorem allows are set aside on top of it.
    """
    circle, levels = alternative.circle, np.array([level])
    split_size = least_split_size(circle, level)

    def statistic(size: int, rng: np.random.Generator) -> float:
        total = size + 2 * split_size
        (terms,) = trials.split_and_permute(alternative, [circle.gram], total, split_size, 0, rng)
        return float(terms.regularized(regularizer, levels).values[0, 0])

    constant = 12 * math.sqrt(2 / ALPHA) * effective_dimension(circle.spectrum, level)
    return ThresholdTest(statistic, lambda size: constant * 4 / size)


def least_split_size(circle: Circle, level: float) -> int:
    """The least s with (140κ/s) log(48κs/α) ≤ λ, which Theorem 4 asks for beside λ ≤ ‖Σ‖."""
    if not 0 < level <= circle.eigenvalues.max():
        raise ValueError(f"Theorem 4 needs 0 < λ ≤ ‖Σ‖ = {circle.eigenvalues.max():g}, not {level}")
    bound, size = _kernel_bound(circle), 2
    while size < (needed := 140 * bound / level * math.log(48 * bound * size / ALPHA)):
        size = math.ceil(needed)
    return size


def _kernel_bound(circle: Circle) -> float:
    """κ, which is K(x, x) at every point."""
    return float(circle.spectrum.sum())
