"""Clusters that are larger in one group than in another, as a large control's donors are.

The mean of few rows is noisier than that of many, and the test would find that difference.
"""

import numpy as np

from specmmd._core.design import Design, rank_within_group
from specmmd._core.types import Array
from specmmd._pooled.blocks import centred_within

_LEVEL = 0.01
_LEAST_RATIO = 1.25


def rows_of_equal_clusters(design: Design, rng: np.random.Generator) -> Array | None:
    """If the clusters' sizes differ by group, rows drawn at random so that they no longer do.

    Within a stratum, a cluster is cut down to the size that has its rank in any other group.
    """
    if not design.has_clusters:
        return None
    sizes = np.bincount(design.subjects)
    if not _differ(np.log(sizes), design):
        return None
    wanted, ends = sizes.copy(), np.cumsum(np.bincount(design.strata))
    for members in np.split(np.argsort(design.strata, kind="stable"), ends[:-1]):
        by_size = rng.permutation(members)
        by_size = by_size[np.argsort(sizes[by_size], kind="stable")]
        groups = [
            by_size[design.groups[by_size] == one] for one in np.unique(design.groups[members])
        ]
        for own in groups:
            shares = (np.arange(len(own)) + 0.5) / len(own)
            matches = [sizes[other[(shares * len(other)).astype(int)]] for other in groups]
            wanted[own] = np.min(matches, axis=0)
    rows = rng.permutation(len(design.subjects))
    subjects = design.subjects[rows]
    return np.sort(rows[rank_within_group(subjects) < wanted[subjects]])


def _differ(logarithms: Array, design: Design) -> bool:
    """Whether the groups' mean log sizes differ, by an analysis of variance within strata."""
    # Here, so that a test of arrays need not load SciPy.
    from scipy.special import fdtrc

    centred = centred_within(design.strata, logarithms[:, None])[:, 0]
    means = np.bincount(design.groups, centred) / np.bincount(design.groups)
    between = np.square(means[design.groups]).sum() / (len(means) - 1)
    freedom = max(len(centred) - design.strata.max() - len(means), 1)
    within = np.square(centred - means[design.groups]).sum() / freedom
    clear = fdtrc(len(means) - 1, freedom, between / max(within, 1e-300)) < _LEVEL
    return bool(clear and np.ptp(means) > np.log(_LEAST_RATIO))
