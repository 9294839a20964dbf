"""Tests on the circle, each as a function that draws ν observations and says if it rejects."""

from collections.abc import Sequence

import numpy as np

from specmmd._core import checks, decisions
from specmmd._core.decisions import Statistics
from specmmd._core.types import Floats, Regularizer
from specmmd._gram import splitting
from specmmd._gram.grid import BANDWIDTH_FACTORS as _BANDWIDTH_FACTORS
from specmmd._gram.grid import LAMBDAS as _LAMBDAS
from specmmd._gram.spectrum import Components
from specmmd.kernels import Gaussian
from specmmd.regularizers import showalter
from specmmd.theory import counts
from specmmd.theory.circle import Alternative, Circle
from specmmd.theory.search import ALPHA, Rejects

# The p-value 0.05 is attainable, so the level is exact. Few resamples cost a constant factor in ν.
RESAMPLES = 39
# The rows set aside from each sample, s, as a share of ν.
SPLIT_SHARE = 0.1


def weights(circle: Circle, regularizer: Regularizer | None, level: float) -> Floats:
    """What each frequency counts for: e_k g_λ(e_k), or with no regularizer MMD's e_k."""
    eigenvalues = circle.eigenvalues
    return eigenvalues * regularizer(eigenvalues, level) if regularizer else eigenvalues


def oracle(alternative: Alternative, regularizer: Regularizer | None, level: float) -> Rejects:
    """The statistic with the true Σ, ranked among fresh draws from the true null."""
    circle = alternative.circle
    by_frequency = weights(circle, regularizer, level)

    def rejects(size: int, rng: np.random.Generator) -> bool:
        nulls = circle.uniform_counts(size // 2, rng, 2, RESAMPLES)
        x, y = np.concatenate([alternative.counts(size, rng)[:, None], nulls], axis=1)
        values = counts.known_covariance(by_frequency, x, y)
        return bool(np.mean(values >= values[0]) <= ALPHA)

    return rejects


def split_and_permute(
    alternative: Alternative,
    grams: Sequence[Floats],
    size: int,
    split_size: int,
    resamples: int,
    rng: np.random.Generator,
) -> list[Components]:
    """Each kernel's terms on one draw, of which ``split_size`` rows a sample are set aside.

    A fair coin between X and Y gives a draw from (P + Q)/2, so Z is uniform.
    """
    z = alternative.circle.uniform_counts(split_size, rng)
    tested = alternative.counts(size - 2 * split_size, rng)
    tallies = counts.Tallies.permuted(tested, resamples, rng)
    return [counts.estimated_covariance(gram, z, tallies) for gram in grams]


def rows_set_aside(size: int, share: float = SPLIT_SHARE) -> int:
    return max(2, round(share * size))


def permutation(
    alternative: Alternative, regularizer: Regularizer, level: float, share: float = SPLIT_SHARE
) -> Rejects:
    """The library's test at one λ, with the circle's kernel and s = ``share`` · ν."""
    grams, levels = [alternative.circle.gram], np.array([level])

    def rejects(size: int, rng: np.random.Generator) -> bool:
        split_size = rows_set_aside(size, share)
        (terms,) = split_and_permute(alternative, grams, size, split_size, RESAMPLES, rng)
        return decisions.single(terms.regularized(regularizer, levels)).pvalue <= ALPHA

    return rejects


def default_kernels(circle: Circle) -> list[Gaussian]:
    """The library's nine kernels, around the median distance between two distinct points."""
    gaps = np.abs(circle.positions[:, None] - circle.positions)
    median = float(np.median(gaps[gaps > 0]))
    return [Gaussian(factor * median**2) for factor in _BANDWIDTH_FACTORS]


def defaults(alternative: Alternative, resamples: int) -> Rejects:
    """`spectral_test` with its defaults, but for the resamples and the population's median."""
    circle, levels = alternative.circle, np.array(_LAMBDAS)
    grams = [kernel(circle.positions, circle.positions) for kernel in default_kernels(circle)]

    def rejects(size: int, rng: np.random.Generator) -> bool:
        split_size = splitting.choose_split_size(None, size // 2, checks.MAX_ROWS)
        parts = split_and_permute(alternative, grams, size, split_size, resamples, rng)
        grid = Statistics.stack([part.regularized(showalter, levels) for part in parts])
        return decisions.fuse(grid).pvalue <= ALPHA

    return rejects
