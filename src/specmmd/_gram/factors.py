"""Low-rank factors, accurate to a given error, of wide Gaussian kernels in one or two dimensions.

The kernel is a product over coordinates, and on a line its spectrum falls so fast that a few dozen
Cholesky columns reproduce it to rounding. Products of those columns are features of the whole.
"""

import math
from dataclasses import dataclass

import numpy as np

from specmmd._core.execution import jit
from specmmd._core.types import Array, Floats

# Below this many rows a feature, tiles are as quick.
_ROWS_PER_FEATURE = 8
_MOST_COLUMNS = 200


@dataclass(frozen=True)
class Factors:
    """Each coordinate's Cholesky columns, and the combinations of them that matter."""

    columns: list[Floats]
    combinations: tuple[Array, ...]

    def features(self, block: slice) -> Floats:
        """Rows whose inner products are the kernel."""
        pairs = zip(self.columns, self.combinations, strict=True)
        first, *others = (columns[chosen, block] for columns, chosen in pairs)
        for other in others:
            first *= other
        return first.T


def factorise(rows: Floats, variance: float, error: float) -> Factors | None:
    """The factors, or None where there would be too many to save time."""
    if rows.shape[1] > 2:
        return None
    budget = len(rows) // _ROWS_PER_FEATURE
    # The rank is about the Nyquist rate of the kernel's spectrum, cut off at the error.
    rate = math.sqrt(-2 * math.log(error) / variance) / math.pi
    forecast = np.ptp(rows, axis=0) * rate + 6
    if forecast.max() > _MOST_COLUMNS or forecast.prod() * 0.7 ** (len(forecast) - 1) > budget:
        return None
    limit = 2 * int(forecast.max())
    columns = [_cholesky(line.copy(), variance, error, limit) for line in rows.T]
    if max(map(len, columns)) == limit:
        return None
    peaks = [(factor**2).max(axis=1) for factor in columns]
    sizes = peaks[0] if len(peaks) == 1 else np.outer(*peaks)
    return Factors(columns, np.nonzero(sizes > error))


@jit(fastmath={"contract"})
def _cholesky(points: Floats, variance: float, error: float, limit: int) -> Floats:
    """Pivot on the worst-represented point until none is off by more than ``error``."""
    factor = np.empty((limit, len(points)))
    residual = np.ones(len(points))
    for rank in range(limit):
        pivot = residual.argmax()
        if residual[pivot] <= error:
            return factor[:rank]
        column, centre = factor[rank], points[pivot]
        for i in range(len(points)):
            column[i] = math.exp(-((points[i] - centre) ** 2) / (2 * variance))
        for k in range(rank):
            earlier, weight = factor[k], factor[k, pivot]
            for i in range(len(points)):
                column[i] -= weight * earlier[i]
        scale = 1 / math.sqrt(residual[pivot])
        for i in range(len(points)):
            column[i] *= scale
            residual[i] -= column[i] ** 2
        residual[pivot] = 0.0
    return factor
