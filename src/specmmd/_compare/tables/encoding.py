"""Columns as rows of numbers for the pooled test. Nothing here sees the groups."""

from collections.abc import Sequence

import numpy as np

from specmmd._compare.tables.columns import Column
from specmmd._core.types import Array, Floats

# The most frequent categories get an indicator each, and the rest share some more.
_OWN, _SHARED = 48, 16


class Encoded:
    """Scaled numbers, and indicators that are spelt out only when rows are taken.

    ``starts`` has the first feature of each column, and last the number of features.
    """

    def __init__(self, columns: Sequence[Column]) -> None:
        codes = [indicator_codes(column) for column in columns]
        measured = np.array([column.kind != "category" for column in columns])
        counts = np.array([int(own.max()) + 1 for own in codes])
        self.starts = np.r_[0, np.cumsum(measured + counts)]
        self.columns = int(self.starts[-1])
        self._number_places = self.starts[:-1][measured]
        self._numbers = np.empty((len(codes[0]), measured.sum()), np.float32)
        for place, index in enumerate(np.flatnonzero(measured).tolist()):
            self._numbers[:, place] = np.nan_to_num(scaled(columns[index].values))
        self._code_places = (self.starts[:-1] + measured)[counts > 0]
        self._codes = np.empty((len(codes[0]), np.count_nonzero(counts)), np.int8)
        for place, index in enumerate(np.flatnonzero(counts).tolist()):
            self._codes[:, place] = codes[index]

    def take(self, numbers: Array) -> Floats:
        rows = np.zeros((len(numbers), self.columns))
        rows[:, self._number_places] = self._numbers[numbers]
        codes = self._codes[numbers]
        row, column = np.nonzero(codes >= 0)
        rows[row, self._code_places[column] + codes[row, column]] = 1
        return rows


def indicator_codes(column: Column) -> Array:
    """Which indicator each row sets, or −1. A missing value has one; two states need just one."""
    missing = np.isnan(column.values)
    if column.kind != "category":
        return missing.astype(np.int8) - 1
    codes = np.nan_to_num(column.values).astype(int)
    codes = np.where(codes < _OWN, codes, _OWN + (codes - _OWN) % _SHARED)
    codes[missing] = codes.max() + 1
    return (codes - (codes.max() == 1)).astype(np.int8)


def scaled(values: Floats) -> Floats:
    """In robust standard deviations from the median, with the tails drawn in beyond three."""
    finite = values[np.isfinite(values)] / 4
    centre = np.median(finite) if len(finite) else 0.0
    deviations = np.abs(finite - centre)
    spread = 1.4826 * np.median(deviations[deviations > 0]) if deviations.any() else 1.0
    with np.errstate(over="ignore"):
        return np.clip(3 * np.arcsinh((values / 4 - centre) / spread / 3), -30, 30)
