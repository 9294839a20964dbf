"""Evidence on a common scale, and p-values adjusted for having looked at many things."""

from collections.abc import Callable

import numpy as np

from specmmd._core.types import Floats
from specmmd._pooled import BinLabelings, Resampling

LEVEL = 0.05
# A diagnosis that comes on top of another finding has to be this clear.
STRICT_LEVEL = 0.01


def strength(squared: Floats, freedom: Floats | float) -> Floats:
    """About |z| for one degree of freedom, and as unlikely for the same value with more."""
    return np.sqrt(squared) - np.sqrt(np.maximum(freedom, 1)) + 1


def adjusted_pvalues(
    strengths: Callable[[BinLabelings], Floats], resampling: Resampling
) -> tuple[Floats, Floats]:
    """Each item's observed strength, and its p-value by Westfall and Young's step-down.

    ``strengths`` gives an array by labeling and item. Each item is set against the largest of
    those that are not ahead of it.
    """
    observed, counts = None, 0
    for chunk in resampling.scaled(strengths, _learn_clipping):
        if observed is None:
            observed, order = chunk[0].copy(), np.argsort(chunk[0], kind="stable")
        largest = np.maximum.accumulate(chunk[:, order], axis=1)
        counts += (largest >= observed[order] - 1e-5).sum(axis=0)
    assert observed is not None
    pvalues = np.empty(len(order))
    pvalues[order] = np.maximum.accumulate(np.flip(counts))[::-1] / (resampling.n_resamples + 1)
    return observed, pvalues


def _learn_clipping(null: Floats) -> Callable[[Floats], Floats]:
    """Shrink items with heavy null tails, as rare categories have, or they would mask the rest."""
    upper = np.quantile(null, min(0.99, 1 - 2 / (len(null) + 1)), axis=0, method="lower")
    return lambda strengths: strengths / np.maximum(upper / 3, 1)
