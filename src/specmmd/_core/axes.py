"""The principal axes of some rows."""

from typing import NamedTuple

import numpy as np

from specmmd._core.types import Floats

# Time grows with the cube of the smaller of the numbers of rows and columns.
_MOST_AXES = 400


class Axes(NamedTuple):
    """Unit directions as columns, by falling variance, fitted on the first ``rows`` rows."""

    rows: int
    centre: Floats
    eigenvalues: Floats
    directions: Floats

    @classmethod
    def of(cls, values: Floats) -> "Axes":
        values = values[:_MOST_AXES] if values.shape[1] > _MOST_AXES else values
        centre = values.mean(axis=0)
        scaled = (values - centre) / len(values) ** 0.5
        wide = scaled.shape[1] > len(scaled)
        eigenvalues, vectors = np.linalg.eigh(scaled @ scaled.T if wide else scaled.T @ scaled)
        kept = np.flatnonzero(eigenvalues > max(1e-10 * eigenvalues[-1], 1e-20))[::-1]
        eigenvalues, vectors = eigenvalues[kept], vectors[:, kept]
        directions = scaled.T @ (vectors / eigenvalues**0.5) if wide else vectors
        return cls(len(values), centre, eigenvalues, directions)
