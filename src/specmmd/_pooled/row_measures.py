"""What a finished test keeps of the families that measure how unusual each row is."""

from dataclasses import dataclass, replace

import numpy as np

from specmmd._core.rows import Rows
from specmmd._core.types import Array, Floats
from specmmd._pooled.families.density import Density
from specmmd._pooled.families.surprise import Surprise
from specmmd._pooled.features import BATCH_ENTRIES, Features, Sums


@dataclass(frozen=True)
class RowMeasures:
    """``tails`` has the sums of the measures' tail scores, by bin, measure and shape."""

    tails: Floats
    _family: Density | Surprise
    _features: Features

    @property
    def columns(self) -> Array:
        """For residuals, the column that each is of."""
        return self._family.columns if isinstance(self._family, Surprise) else np.empty(0, int)

    def of(self, rows: Rows, count: int, chosen: Array) -> Floats:
        """The chosen measures of the first ``count`` rows."""
        parts = []
        for numbers in np.array_split(np.arange(count), 1 + count * rows.columns // BATCH_ENTRIES):
            batch = self._features.batch(rows.take(numbers), 0 * numbers, np.ones(len(numbers)))
            parts.append(self._family.measures(batch.values, batch.scores)[:, chosen])
        return np.vstack(parts)


def row_measures(features: Features, sums: Sums) -> dict[str, RowMeasures]:
    """By the family's name. The other families are let go, since they hold far more memory."""
    return {
        name: RowMeasures(sums[name][0][:, :, 1:], family, replace(features, families={}))
        for name, family in features.families.items()
        if isinstance(family, Density | Surprise)
    }
