"""Evidence on a common scale, and p-values adjusted for having looked at many things."""

from collections.abc import Callable

import numpy as np

from specmmd._core.types import Array, Floats
from specmmd._pooled import BinLabelings, Resampling

LEVEL = 0.05
# A diagnosis that comes on top of another finding has to be this clear.
STRICT_LEVEL = 0.01


def z_score(squared: Floats, freedom: Floats | float) -> Floats:
    """A χ² statistic as about |z|, so that equal values are about as unlikely under the null
    whatever their degrees of freedom.
    """
    return np.sqrt(squared) - np.sqrt(np.maximum(freedom, 1)) + 1


def adjusted_pvalues(
    z_scores: Callable[[BinLabelings], Floats], resampling: Resampling, firsts: Array | None = None
) -> tuple[Floats, Floats, Floats]:
    """Each item's observed z-score, its p-value by Westfall and Young's step-down, and its own.

    ``z_scores`` gives an array by labeling and item. Each item is set against the largest of
    those that are not ahead of it. With ``firsts``, the unadjusted p-values are for the largest in
    each run of items that starts there.
    """
    observed, counts, own_counts = None, 0, 0
    for chunk in resampling.scaled(z_scores, _learn_clipping):
        own = chunk if firsts is None else np.maximum.reduceat(chunk, firsts, axis=1)
        if observed is None:
            own_observed = own[0].copy()
            observed, order = chunk[0].copy(), np.argsort(chunk[0], kind="stable")
        largest = np.maximum.accumulate(chunk[:, order], axis=1)
        counts += (largest >= observed[order] - 1e-5).sum(axis=0)
        own_counts += (own >= own_observed - 1e-5).sum(axis=0)
    assert observed is not None
    pvalues = np.empty(len(order))
    pvalues[order] = np.maximum.accumulate(np.flip(counts))[::-1] / (resampling.n_resamples + 1)
    return observed, pvalues, np.asarray(own_counts) / (resampling.n_resamples + 1)


def _learn_clipping(null: Floats) -> Callable[[Floats], Floats]:
    """A map that shrinks items with heavy null tails, which would otherwise mask the rest."""
    upper = np.quantile(null, min(0.99, 1 - 2 / (len(null) + 1)), axis=0, method="lower")
    return lambda z_scores: z_scores / np.maximum(upper / 3, 1)
