"""Each column's ranks among reference rows, and functions of them that no unit or outlier moves."""

import numpy as np

from specmmd._core.execution import jit
from specmmd._core.types import Array, Floats

SHAPES = 7


class Ranks:
    """``shapes`` has a row for each rank: the normal score, its square, and five cosines."""

    def __init__(self, reference: Floats) -> None:
        self._sorted = np.sort(np.ascontiguousarray(reference.T), axis=1)
        # Ranks are doubled, to keep mid-ranks whole.
        count = 2 * len(reference)
        self._shares = shares = np.clip(np.arange(count + 1), 0.5, count - 0.5) / count
        scores = normal_quantiles(shares)
        cosines = np.cos(np.pi * np.outer(shares, np.arange(2, SHAPES)))
        self.shapes = np.column_stack([scores, scores**2, cosines])
        self._ties = _tie_ranks(self._sorted)

    def of(self, rows: Floats) -> Array:
        ranks = np.empty(rows.shape, np.int32)
        _search(self._sorted, self._ties, np.ascontiguousarray(rows), ranks)
        return ranks

    def normal_scores(self, ranks: Array) -> Floats:
        return self.shapes[:, 0].take(ranks)

    def tail_scores(self, *, two_sided: bool) -> Floats:
        """By rank: the normal score, and −log of the tail's share and its fourth power.

        The last looks at the top few percent of the rows. It is level over the top ten reference
        rows, so that none decides alone.
        """
        above = 1 - self._shares
        tails = -np.log(2 * np.minimum(above, self._shares) if two_sided else above)
        most = max(np.log(self._sorted.shape[1] / 10), 4)
        return np.column_stack([self.shapes[:, 0], tails, np.minimum(tails, most) ** 4])


def normal_quantiles(shares: Floats) -> Floats:
    """Tukey's approximation, which is within 2% between the 0.1% and 99.9% points."""
    return 4.91 * (shares**0.14 - (1 - shares) ** 0.14)


@jit()
def _tie_ranks(ordered: Floats) -> Array:
    """At the first of each run of equal values, their doubled mid-rank."""
    ties = np.empty(ordered.shape, np.int32)
    for j in range(len(ordered)):
        end = ordered.shape[1]
        for i in range(end - 1, -1, -1):
            if ordered[j, i] != ordered[j, end - 1]:
                end = i + 1
            ties[j, i] = i + end
    return ties


@jit()
def _search(ordered: Floats, ties: Array, rows: Floats, ranks: Array) -> None:
    # All rows take each step of the bisection together, so that their loads overlap.
    places = np.empty(len(rows), np.uint64)
    for j in range(len(ordered)):
        column, values = ordered[j], rows[:, j].copy()
        places[:] = 0
        span = len(column)
        while span > 1:
            half = np.uint64(span // 2)
            before = column[span // 2 - 1 :]
            for i in range(len(values)):
                places[i] += half * np.uint64(before[places[i]] < values[i])
            span -= span // 2
        for i in range(len(values)):
            place = np.int64(places[i])
            between = 2 * (place + (column[place] < values[i]))
            ranks[i, j] = ties[j, place] if column[place] == values[i] else between


@jit()
def add_shapes(shapes: Floats, ranks: Array, bins: Array, weights: Floats, sums: Floats) -> None:
    """Add the ``shapes`` at each row's ranks to ``sums``, which is by bin, column and shape."""
    for i in range(len(ranks)):
        target, weight = sums[bins[i]], weights[i]
        for j in range(ranks.shape[1]):
            rank = np.uint64(ranks[i, j])
            for k in range(shapes.shape[1]):
                target[j, k] += weight * shapes[rank, k]


@jit(fastmath={"contract"})
def add_products(scores: Floats, bins: Array, weights: Floats, sums: Floats) -> None:
    """Add each row's products of two columns to its bin, in the order of ``np.tril_indices``."""
    for i in range(len(scores)):
        row, first = scores[i], 0
        for j in range(1, len(row)):
            target, factor = sums[bins[i], first : first + j], weights[i] * row[j]
            for k in range(j):
                target[k] += factor * row[k]
            first += j
