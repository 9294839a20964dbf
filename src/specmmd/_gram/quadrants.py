"""Fasano and Franceschini's gaps in the plane, by a sweep in place of a scan for each centre."""

import numpy as np

from specmmd._core.execution import jit
from specmmd._core.types import Array, Floats


def largest_gaps(rows: Floats, by_row: Array, smaller: int) -> Floats:
    """The largest numerator of a gap around the centres in each group, by group and labeling."""
    order = np.argsort(rows[:, 0])
    heights = np.unique(rows[order, 1], return_inverse=True)[1] + 1
    # A row weighs ν·label − n, so that a set's total weight is its numerator cν − tn.
    weights = by_row[order] * float(len(rows)) - smaller
    return _sweep(rows[order, 0], heights, weights)


@jit(fastmath=True)
def _sweep(ordered: Floats, heights: Array, weights: Floats) -> Floats:
    """Move from left to right, with a Fenwick tree of the weights passed, by height."""
    total, count = weights.shape
    tree, below = np.zeros((heights.max() + 1, count)), np.zeros((heights.max() + 1, count))
    for i in range(total):
        below[heights[i]] += weights[i]
    for height in range(1, len(below)):
        below[height] += below[height - 1]
    largest, left, corner = np.zeros((2, count)), np.zeros(count), np.zeros(count)
    passed = 0
    for centre in range(total):
        while passed < total and ordered[passed] <= ordered[centre]:
            left += weights[passed]
            node = heights[passed]
            while node < len(tree):
                for b in range(count):
                    tree[node, b] += weights[passed, b]
                node += node & -node
            passed += 1
        corner[:] = 0
        node = heights[centre]
        while node > 0:
            corner += tree[node]
            node -= node & -node
        for b in range(count):
            above, beside = left[b] - corner[b], below[heights[centre], b] - corner[b]
            # All weights sum to 0, which gives the fourth quadrant.
            gap = max(abs(corner[b]), abs(above), abs(beside), abs(corner[b] + above + beside))
            group = int(weights[centre, b] > 0)
            largest[group, b] = max(largest[group, b], gap)
    return largest
