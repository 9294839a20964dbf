"""Making one value of a number and its single-precision copy, since ranks would tell them apart."""

import numpy as np

from specmmd._core.types import Array, Floats


def mixed_columns(ordered: Floats) -> Array:
    """The columns that hold some fraction in both precisions, and lose nothing else by rounding.

    ``ordered`` has each column's sorted values. No labels are needed to see this.
    """
    with np.errstate(over="ignore"):
        keys = ordered.astype(np.float32)
    columns, places = np.nonzero((keys[:, 1:] == keys[:, :-1]) & (ordered[:, 1:] > ordered[:, :-1]))
    low, high, key = ordered[columns, places], ordered[columns, places + 1], keys[columns, places]
    copies = ((low == key) & (high % 1 != 0)) | ((high == key) & (low % 1 != 0))
    return np.setdiff1d(columns[copies], columns[~copies])


def rounded(rows: Floats, columns: Array) -> Floats:
    """The rows, with these columns rounded in place to single precision if they fit in it."""
    if len(columns):
        values = rows[:, columns]
        with np.errstate(over="ignore"):
            single = values.astype(np.float32)
        rows[:, columns] = np.where(
            np.abs(single - values) <= 1e-7 * np.abs(values), single, values
        )
    return rows
