"""A user's own pair of data files as a problem."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field, NonNegativeInt, model_validator

from specmmd._core import checks
from specmmd._core.samples import as_matrix
from specmmd._core.types import Array, Floats
from specmmd.experiments.units import Problem

_LARGEST_FILE = 2**30


class Files(Problem):
    """Rows drawn without replacement from two numeric tables: ``.npy``, or text with a header.

    Naming one file twice draws disjoint rows from it, which makes the null hypothesis true.
    """

    name = "files"

    first: Path
    second: Path
    separator: str = Field(",", min_length=1, max_length=1)
    decimal: str = Field(".", min_length=1, max_length=1)
    skip_rows: NonNegativeInt = 0
    encoding: str = "utf-8"

    @model_validator(mode="after")
    def _have_enough_rows(self) -> Self:
        first, second = self._tables()
        needed = [sum(self.sizes)] * 2 if self._one_file else self.sizes
        for path, rows, count in zip((self.first, self.second), (first, second), needed, strict=True):
            if len(rows) < count:
                raise ValueError(f"size needs {count} rows of {path}, which has {len(rows)}")
        return self

    @property
    def _one_file(self) -> bool:
        first, second = self._tables()
        return np.array_equal(first, second)

    @property
    def key(self) -> str:
        """Follows the numbers, not the files' names, so that edited data are simulated anew."""
        content = hashlib.sha256()
        for table in self._tables():
            content.update(repr(table.shape).encode() + table.tobytes())
        return f"files(data={content.hexdigest()[:12]},sizes={self.sizes})"

    def sample(self, rng: np.random.Generator) -> tuple[Array, Array]:
        (first, second), (n, m) = self._tables(), self.sizes
        if self._one_file:
            rows = rng.choice(first, n + m, replace=False)
            return rows[:n], rows[n:]
        return rng.choice(first, n, replace=False), rng.choice(second, m, replace=False)

    def _tables(self) -> tuple[Floats, Floats]:
        raise NotImplementedError
