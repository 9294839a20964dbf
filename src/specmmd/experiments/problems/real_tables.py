"""Problems made of the real tables that scikit-learn and mlxtend ship, in their own units."""

from functools import cache
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from specmmd._core.types import Array
from specmmd.experiments.units import Problem

Table = Literal["breast-cancer", "digits", "diabetes", "wine", "iris", "cars"]


class RealTable(Problem):
    """A table's rows are of two kinds. P draws from the first; Q takes a ``share`` from the second.

    The kinds are benign and malignant tumours; the digits but 8, and 8; patients of the two sexes;
    the other cultivars and the second; versicolor and virginica; cars up to 1976 and later ones.
    """

    name = "real-table"
    difficulty = "share"
    _in_one_job: ClassVar = ("table", "size")

    table: Table
    share: float = Field(ge=0, le=1)

    @property
    def label(self) -> str:
        return self.table

    def sample(self, rng: np.random.Generator) -> tuple[Array, Array]:
        (first, second), (n, m) = _kinds(self.table), self.sizes
        from_second = rng.random((m, 1)) < self.share
        return rng.choice(first, n), np.where(
            from_second, rng.choice(second, m), rng.choice(first, m)
        )


@cache
def _kinds(table: Table) -> tuple[Array, Array]:
    from mlxtend.data import autompg_data
    from sklearn import datasets

    if table == "cars":
        columns, mileage = autompg_data()
        rows, second = np.c_[columns[:, :5], mileage], columns[:, 5] > 76
    elif table == "diabetes":
        columns, progress = datasets.load_diabetes(return_X_y=True, scaled=False)
        rows, second = np.c_[np.delete(columns, 1, axis=1), progress], columns[:, 1] == 2
    else:
        rows, classes = getattr(datasets, f"load_{table.replace('-', '_')}")(return_X_y=True)
        if table == "iris":
            rows, classes = rows[classes > 0], classes[classes > 0]
        second = classes == {"breast-cancer": 0, "digits": 8, "wine": 1, "iris": 2}[table]
    return rows[~second], rows[second]
