"""Counts of the edges within each sample, in a graph of nearest neighbours."""

import numpy as np
from pydantic import PositiveInt

from specmmd._core import decisions
from specmmd._core.distances import distances
from specmmd._core.execution import jit
from specmmd._core.labelings import Labelings, shuffle_and_label
from specmmd._core.types import Array, Floats
from specmmd.experiments.units import Permuted, pooled_rows

_TILE = 128


class EdgeCount(Permuted):
    """Chen and Friedman's generalized edge count, on the graph of Euclidean nearest neighbours.

    Their package, gTests, takes any undirected graph. Ours is directed, so that mutual neighbours
    count twice. We leave the columns unscaled, break ties at random and permute. Checked against
    a naive version that finds the counts' moments by listing every labeling.
    """

    name = "edge-count"

    neighbours: PositiveInt = 10
    resamples: PositiveInt = 199

    @property
    def label(self) -> str:
        return "Edge count"

    def pvalue(self, x: Array, y: Array, rng: np.random.Generator) -> float:
        rows, sizes = pooled_rows(x, y)
        rows, labelings = shuffle_and_label(rows, sizes[0], self.resamples, rng)
        # A graph that is nearly complete says nothing.
        edges = neighbour_graph(rows, min(self.neighbours, len(rows) // 4))
        values = generalized_count(edges, labelings)
        return decisions.single(decisions.Statistics(values[None], np.array([1e-9]))).pvalue


def neighbour_graph(rows: Floats, count: int) -> Array:
    """The pairs (i, j) in which j is among the ``count`` rows nearest to i."""
    size = len(rows)
    gaps, steps = np.full((size, count), np.inf), np.zeros((size, count), np.int64)
    for left in range(0, size, _TILE):
        tile = distances(rows[: left + _TILE], rows[left : left + _TILE], "sqeuclidean")
        _keep_nearest(tile, left, gaps, steps)
    starts = np.repeat(np.arange(size), count)
    return np.column_stack([starts, (starts + steps.ravel()) % size])


def generalized_count(edges: Array, labelings: Labelings) -> Floats:
    """The squared Mahalanobis distance of the two counts from their mean over all labelings.

    It is the sum of the squared scores of their difference and of a weighted mean, which are
    uncorrelated.
    """
    (n, m), total = labelings.sizes, len(edges)
    size = n + m
    degrees = np.bincount(edges.ravel(), minlength=size).astype(float)
    squares = degrees @ degrees
    first = _count_within(edges, np.ascontiguousarray(labelings.members.T))
    second = total + first - labelings.member_sums(degrees[None])[0]
    share = n * m / (size * (size - 1))
    inner = (n - 1) * (m - 1) / (size - 2)

    difference = first - second - total * (n - m) / size
    of_difference = share * (squares - 4 * total**2 / size)
    weighted = ((m - 1) * first + (n - 1) * second) / (size - 2) - total * inner / (size - 1)
    copies = np.unique(np.sort(edges) @ [size, 1], return_counts=True)[1]
    spread = copies @ copies - (squares - 2 * total**2 / (size - 1)) / (size - 2)
    of_weighted = share * inner / (size - 3) * spread
    # Where all degrees are equal the difference is constant, and 0/0 must count as 0.
    return difference**2 / max(of_difference, 1e-9) + weighted**2 / max(of_weighted, 1e-9)


@jit()
def _keep_nearest(tile: Floats, left: int, gaps: Floats, steps: Array) -> None:
    for i in range(len(tile)):
        for j in range(max(left, i + 1), left + tile.shape[1]):
            gap = tile[i, j - left]
            if gap <= gaps[i, -1]:
                _insert(gaps[i], steps[i], gap, j - i)
            if gap <= gaps[j, -1]:
                _insert(gaps[j], steps[j], gap, len(gaps) + i - j)


@jit()
def _insert(gaps: Floats, steps: Array, gap: float, step: int) -> None:
    """Ties go to the rows that follow soonest, cyclically, so repeated rows make no hubs."""
    for k in range(len(gaps)):
        if gap < gaps[k] or (gap == gaps[k] and step < steps[k]):
            gap, gaps[k] = gaps[k], gap
            step, steps[k] = steps[k], step


@jit()
def _count_within(edges: Array, by_row: Array) -> Array:
    counts = np.zeros(by_row.shape[1], np.int64)
    for edge in range(len(edges)):
        one, other = by_row[edges[edge, 0]], by_row[edges[edge, 1]]
        for b in range(len(counts)):
            counts[b] += one[b] & other[b]
    return counts
