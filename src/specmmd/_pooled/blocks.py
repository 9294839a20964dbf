"""Centring and scaling features within the blocks of bins that may be exchanged. No labels."""

import numpy as np

from specmmd._core.types import Array, Floats


class Blocks:
    """Each bin's block, in ascending order, and the number of subjects in all the bins."""

    def __init__(self, block_of_bin: Array, subjects: float) -> None:
        _, self.starts, self.of_bin, counts = np.unique(block_of_bin, True, True, True)
        self.subjects, self._counts = subjects, counts[:, None]
        self._variance_weights = (counts / (counts - 1))[self.of_bin] / subjects

    def centred(self, sums: Floats) -> Floats:
        """Sums by bin and feature, less the mean of their block."""
        if len(self.starts) == 1:
            return sums - sums.mean(axis=0)
        return sums - (np.add.reduceat(sums, self.starts) / self._counts)[self.of_bin]

    def standardised(self, sums: Floats, scale: float | None = None) -> Floats:
        """The sums centred, and scaled so that a squared component is about χ² over labelings.

        A feature that varies by rounding alone, at its own size or at ``scale``, becomes 0.
        """
        centred = self.centred(sums)
        spread = np.sqrt(self._variance_weights @ centred**2)
        varies = spread > 1e-10 * (scale or np.abs(sums).max(axis=0))
        centred *= 1 / np.where(varies, spread, np.inf)
        return centred

    def orthonormal(self, sums: Floats) -> Floats:
        """Sums by bin, column and shape, as standardised features by shape, bin and column.

        Each shape loses its part along those before it, so a binary column keeps the first alone.
        """
        shapes = sums.transpose(2, 0, 1).copy()
        norms: list[Floats] = []
        for shape in shapes:
            shape[:] = self.standardised(shape)
            for earlier, norm in zip(shapes, norms, strict=False):
                shape -= earlier * (np.einsum("ij,ij->j", earlier, shape) / norm)
            shape[:] = self.standardised(shape, scale=1e4)
            norms.append(np.maximum(np.einsum("ij,ij->j", shape, shape), 1e-300))
        return shapes


def centred_within(strata: Array, values: Floats) -> Floats:
    """Rows' values less their stratum's mean. Strata are numbered from 0, with no gaps."""
    if not strata.any():
        return values - values.mean(axis=0)
    counts = np.bincount(strata)
    totals = np.add.reduceat(values[np.argsort(strata, kind="stable")], np.cumsum(counts) - counts)
    return values - (totals / counts[:, None])[strata]
