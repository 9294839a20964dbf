"""Putting statistics of very different null distributions on one scale, and combining them."""

import numpy as np

from specmmd._core.decisions import Decision, Statistics, soft_maximum
from specmmd._core.types import Floats
from specmmd._pooled.exchange import Exchange

TOLERANCE = 1e-5
# exp(2.7t) is the likelihood ratio of a normal score t for an effect that is just detectable.
_SHARPNESS = 2.7


def normal_scores(values: Floats) -> Floats:
    """Each row's values as nearly standard normal ones, by Wilson and Hilferty's cube root.

    The moments come from all labelings alike. The largest value is cut to the second largest for
    them, or an overwhelming observed value would hide behind its own spread.
    """
    trimmed = np.minimum(values, np.partition(values, -2, axis=1)[:, -2:-1])
    centre = trimmed.mean(axis=1, keepdims=True)
    trimmed -= centre
    squares = trimmed * trimmed
    # Energies are of order 1. One that varies by rounding alone must not be amplified.
    spread = np.sqrt(squares.mean(axis=1, keepdims=True)) + 1e-6 * (1 + np.abs(centre))
    skewness = np.clip((squares * trimmed).mean(axis=1, keepdims=True) / spread**3, 0.05, 8)
    cubes = np.maximum(1 + skewness / 2 * (values - centre) / spread, 1e-3)
    return 6 / skewness * (np.cbrt(cubes) - 1) + skewness / 6


def combine(scores: Floats, weights: Floats) -> Decision:
    """The weighted soft maximum of normal scores, and its p-value."""
    exponents = _SHARPNESS * scores + np.log(weights / weights.sum())[:, None]
    values, pvalue = soft_maximum(Statistics(exponents, np.full(len(scores), TOLERANCE)))
    return Decision(values / _SHARPNESS, pvalue)


def peak(energies: Floats) -> Floats:
    """For each labeling, a soft maximum of the energies, as the log of a sum of Bayes factors."""
    exponents = 0.4 * energies
    largest = exponents.max(axis=1)
    exponents -= largest[:, None]
    return largest + np.log(np.exp(exponents, out=exponents).sum(axis=1))


def orthonormal(exchange: Exchange, sums: Floats) -> Floats:
    """Sums by bin, column and shape, as standardised features by shape, bin and column.

    Each shape loses its part along those before it, so a binary column keeps the first alone.
    """
    shapes = np.ascontiguousarray(sums.transpose(2, 0, 1))
    for index, shape in enumerate(shapes):
        shape[:] = exchange.standardised(shape)
        for earlier in shapes[:index]:
            norms = np.einsum("ij,ij->j", earlier, earlier)
            shape -= earlier * (np.einsum("ij,ij->j", earlier, shape) / np.maximum(norms, 1e-300))
        shape[:] = exchange.standardised(shape, scale=1e4)
    return shapes
