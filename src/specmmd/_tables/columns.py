"""A column as the comparison sees it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from specmmd._core.types import Array, Floats
from specmmd._tables.sparse import SparseCells


class Trait(StrEnum):
    """What is compared about a column whose values are set aside."""

    MISSINGNESS = "missingness"
    REPEATS = "repeats"
    COMMON_VALUES = "common values"
    LENGTH = "length"
    LENGTH_WITHOUT_DIGITS = "length without digits"
    PATTERN = "pattern"


@dataclass(frozen=True)
class Column:
    """``values`` are numbers, seconds since 1970 or indices of ``categories``; NaN is missing.

    ``kind`` is number, date, category or embedding. An embedding has ``vectors``, and its values
    are their first principal component. Where a column's values are set aside, ``trait`` names
    what stands in for them, such as their length, and several of these share the column's name.
    A trait whose figures need the values themselves keeps them as ``source``.
    """

    name: Any
    kind: str
    cells: Floats | SparseCells
    categories: Sequence[str] = ()
    unit: str = ""
    trait: str = ""
    source: Floats | None = None
    vectors: Array | None = None

    @property
    def values(self) -> Floats:
        """A sparse column is unpacked anew each time, so that few are ever held."""
        return self.cells.unpacked() if isinstance(self.cells, SparseCells) else self.cells

    def at(self, positions: Array) -> "Column":
        """These rows, with the categories that they have, the most frequent first."""
        values = self.values[positions]
        if self.kind != "category":
            vectors = None if self.vectors is None else self.vectors[positions]
            return replace(self, cells=values, vectors=vectors)
        present = ~np.isnan(values)
        counts = np.bincount(values[present].astype(int), minlength=len(self.categories))
        order = np.argsort(-counts, kind="stable")
        values[present] = np.argsort(order)[values[present].astype(int)]
        kept = order[: np.count_nonzero(counts)].tolist()
        return replace(self, cells=values, categories=[self.categories[i] for i in kept])

    def codes(self) -> Array:
        """Each row's category, and −1 where it is missing."""
        return np.nan_to_num(self.values, nan=-1).astype(int)

    def indicator(self, value: float) -> Floats:
        return np.where(np.isnan(self.values), np.nan, self.values == value)

    def indicators(self, most: int) -> list[Floats]:
        """Of the first categories, and missing where the value is."""
        return list(map(self.indicator, range(min(most, len(self.categories)))))


def owners(columns: Sequence[Column]) -> tuple[list[Any], Array]:
    """The names of the user's columns, and which of them each of these belongs to."""
    numbers: dict[Any, int] = {}
    found = [numbers.setdefault(column.name, len(numbers)) for column in columns]
    return list(numbers), np.array(found)
