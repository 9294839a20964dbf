"""Evidence on a common scale, and p-values adjusted for having looked at many things."""

import numpy as np

from specmmd._core.types import Floats

LEVEL = 0.05
# A diagnosis that comes on top of another finding has to be this clear.
STRICT_LEVEL = 0.01


def strength(energies: Floats, freedom: Floats | float) -> Floats:
    """About |z| for one degree of freedom, and as unlikely for the same value with more."""
    return np.sqrt(energies) - np.sqrt(np.maximum(freedom, 1)) + 1


def tamed(strengths: Floats) -> Floats:
    """Shrink those with heavy null tails, as rare categories have, or they would mask the rest.

    ``strengths`` is by labeling and item, and all labelings are treated alike.
    """
    upper = np.quantile(strengths, min(0.99, 1 - 2 / (len(strengths) + 1)), axis=0, method="lower")
    return strengths / np.maximum(upper / 3, 1)


def adjusted_pvalues(strengths: Floats) -> Floats:
    """Westfall and Young's step-down: each item against the largest of those not ahead of it."""
    order = np.argsort(strengths[0], kind="stable")
    largest = np.maximum.accumulate(strengths[:, order], axis=1)
    counts = (largest >= strengths[0, order] - 1e-5).mean(axis=0)
    pvalues = np.empty(len(order))
    pvalues[order] = np.maximum.accumulate(counts[::-1])[::-1]
    return pvalues
