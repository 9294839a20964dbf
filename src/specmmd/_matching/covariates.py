"""Covariates as users give them: an array, a list of rows, or named columns."""

from typing import Any, NamedTuple

import numpy as np

from specmmd._core.design import is_missing
from specmmd._core.messages import InputError, Phrase
from specmmd._core.types import Array, Floats

MOST_COVARIATES = 100


class Covariate(NamedTuple):
    """A number for each row, or the number of its category. NaN is missing."""

    name: Any
    values: Floats
    categorical: bool

    def at(self, rows: Array) -> "Covariate":
        return self._replace(values=self.values[rows])


def as_covariates(given: Any, count: int) -> list[Covariate]:
    """Text, and pandas' categorical type, are categories. Numbers and dates are quantities."""
    if isinstance(given, dict) or hasattr(given, "columns"):
        columns = [(name, given[name]) for name in getattr(given, "columns", given)]
    elif hasattr(given, "dtype") and np.ndim(given) == 1:
        name = getattr(given, "name", None)
        columns = [("covariate" if name is None else name, given)]
    else:
        rows = np.asarray(given, None if hasattr(given, "dtype") else object)
        _require_rows(rows, count, 2)
        columns = [(f"covariate {j}", one) for j, one in enumerate(rows.reshape(count, -1).T)]
    if not columns:
        raise InputError(Phrase("{covariates} is empty"))
    return [_covariate(name, column, count) for name, column in columns]


def _covariate(name: Any, column: Any, count: int) -> Covariate:
    values = np.asarray(column, object if isinstance(column, list | tuple) else None)
    _require_rows(values, count, 1)
    declared = str(getattr(column, "dtype", "")) == "category"
    if values.dtype.kind in "biufmM" and not declared:
        return Covariate(name, np.where(values == values, values.astype(float), np.nan), False)
    cells: list[Any] = [None if is_missing(cell) else cell for cell in values.tolist()]
    if not declared and not any(isinstance(cell, str | bytes) for cell in cells):
        try:
            numbers = [cell.timestamp() if hasattr(cell, "timestamp") else cell for cell in cells]
            return Covariate(name, np.array(numbers, float).reshape(count), False)
        except (TypeError, ValueError):
            raise InputError(f"covariate {name!r} must be one number or string a row") from None
    codes: dict[Any, float] = {None: np.nan}
    return Covariate(name, np.array([codes.setdefault(cell, len(codes)) for cell in cells]), True)


def _require_rows(values: Array, count: int, most_axes: int) -> None:
    if values.shape[:1] != (count,) or values.ndim > most_axes:
        found = f"has shape {values.shape}" if values.ndim else f"is {values.item()!r}"
        raise InputError(
            Phrase("{covariates} {}", found),
            f"give values for each of the {count:,} rows, in the order of the samples stacked",
        )
