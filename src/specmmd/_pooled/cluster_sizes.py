"""Giving the clusters of every group the same sizes.

The mean of few rows is noisier than that of many, and a large cluster has more say in the fitted
features. Where sizes go with the groups, the test would find that difference.
"""

import numpy as np

from specmmd._core.design import Design, rank_within_group
from specmmd._core.types import Array

# Among many clusters, the smallest tenth stay as they are and do not set the size of the rest.
_IGNORED_SHARE = 0.1


def rows_of_equal_clusters(design: Design, rng: np.random.Generator) -> Array | None:
    """Rows drawn at random so that the groups' clusters match in size, or None to keep them all."""
    if not design.has_clusters:
        return None
    sizes = np.bincount(design.subjects)
    if np.array_equal(sizes, _least_within(design.strata, sizes)):
        return None
    wanted = matched_sizes(design, sizes, rng.permutation(len(sizes)))
    rows = rng.permutation(len(design.subjects))
    subjects = design.subjects[rows]
    kept = rank_within_group(subjects) < wanted[subjects]
    return None if kept.all() else np.sort(rows[kept])


def matched_sizes(design: Design, sizes: Array, tie_order: Array) -> Array:
    """The most rows that each cluster may keep.

    In a stratum, each group's clusters are ranked by size and split into as many equal classes as
    the smallest group has clusters. A class keeps the least size that it has in any group.
    """
    order = tie_order[np.argsort(sizes[tie_order], kind="stable")]
    strata, groups, ordered = design.strata[order], design.groups[order], sizes[order]
    class_counts = design.counts.min(axis=1, where=design.counts > 0, initial=len(sizes))
    ranks = rank_within_group(strata * design.group_count + groups)
    shares = (ranks + 0.5) / design.counts[strata, groups]
    firsts = np.cumsum(class_counts) - class_counts
    classes = firsts[strata] + (shares * class_counts[strata]).astype(int)
    cells = classes * design.group_count + groups
    ignored = rank_within_group(cells) + 1 <= _IGNORED_SHARE * np.bincount(cells)[cells]
    wanted = np.empty_like(sizes)
    wanted[order] = _least_within(classes, np.where(ignored, sizes.max(), ordered))
    return wanted


def _least_within(labels: Array, values: Array) -> Array:
    """For each value, the least of those with its label."""
    least = np.full(labels.max() + 1, values.max())
    np.minimum.at(least, labels, values)
    return least[labels]
