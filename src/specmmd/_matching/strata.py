"""Cutting rows into small strata: by their propensity first, and then by the covariates."""

import numpy as np

from specmmd._core.execution import jit
from specmmd._core.types import Array, Floats

_ROWS_PER_GROUP, _LARGEST = 6, 64
_ROWS_FOR_SPREAD = 64


def matched_strata(
    logits: Floats, coordinates: Array, groups: Array, strata: Array, order: Array
) -> Array:
    """Each row's stratum, which lies within one of ``strata``.

    ``logits`` and ``coordinates`` are by variable and row, and ``order`` is random.
    """
    counts = np.bincount(groups)
    # Large enough for the smallest group to be in most strata.
    size = max(_ROWS_PER_GROUP * len(counts), min(2 * len(groups) // counts.min(), _LARGEST))
    # The bias that strata of width w leave is about w²√n/12 standard errors.
    width = 1.5 * np.sqrt(len(logits)) * (counts.min() * (1 - counts.min() / len(groups))) ** -0.25
    order = order[np.argsort(strata[order], kind="stable")]
    points = np.ascontiguousarray(np.vstack([logits, coordinates]).T, np.float32)
    ends = np.cumsum(np.bincount(strata))
    return _split(points, len(logits), order, ends, int(size), float(width))


@jit()
def _split(points: Array, logits: int, order: Array, ends: Array, size: int, width: float) -> Array:
    """Halve runs of ``order`` until each has about ``size`` rows and logits within ``width``.

    Runs are cut at multiples of ``size``, since strata of equal sizes are quick to permute.
    """
    found, count = np.empty(len(order), np.int64), 0
    runs = [(ends[k - 1] if k else 0, ends[k]) for k in range(len(ends))]
    while runs:
        start, stop = runs.pop()
        rows = order[start:stop]
        axis, widest, middle = -1, width, 0.0
        for j in range(logits):
            low = high = points[rows[0], j]
            for row in rows:
                low, high = min(low, points[row, j]), max(high, points[row, j])
            if high - low > widest:
                axis, widest, middle = j, high - low, (low + high) / 2
        large = 2 * len(rows) >= 3 * size
        if axis < 0 and not large:
            for row in rows:
                found[row] = count
            count += 1
            continue
        if axis < 0:
            axis = _most_spread(points, rows, logits)
        keys, moved = np.empty(len(rows), np.float32), rows.copy()
        for i in range(len(rows)):
            keys[i] = points[rows[i], axis]
        below = 0
        for i, place in enumerate(np.argsort(keys)):
            rows[i] = moved[place]
            below += keys[place] <= middle
        cut = size * max(1, (len(rows) + size) // (2 * size)) if large else below
        runs.append((start, start + cut))
        runs.append((start + cut, stop))
    return found


@jit()
def _most_spread(points: Array, rows: Array, first: int) -> int:
    """The coordinate, from ``first`` on, with the largest variance among some of these rows."""
    best, largest, step = first, 0.0, 1 + len(rows) // _ROWS_FOR_SPREAD
    for j in range(first, points.shape[1]):
        count, total, squares = 0, 0.0, 0.0
        for i in range(0, len(rows), step):
            value = points[rows[i], j]
            count, total, squares = count + 1, total + value, squares + value * value
        if squares - total * total / count > largest:
            best, largest = j, squares - total * total / count
    return best
