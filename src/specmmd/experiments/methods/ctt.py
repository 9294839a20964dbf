"""MMD tests on samples that kernel thinning has compressed. Needs the extra ``leaderboard``."""

from importlib.util import find_spec

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from specmmd._core import decisions
from specmmd._core.labelings import Labelings
from specmmd._core.scales import Scales
from specmmd._core.types import Array, Floats
from specmmd._gram import ustatistic
from specmmd.experiments.units import Permuted, pooled_rows
from specmmd.kernels import Gaussian

_LEAST_BINS = 16


class CompressThenTest(Permuted):
    """Aggregated Compress Then Test (Domingo-Enrich, Dwivedi and Mackey, arXiv 2301.05974).

    Its package, goodpoints, thins each bin of b rows to 2^g √b if that is fewer, where g is
    ``oversampling``, and whole bins are permuted. The Gaussian kernels have five widths, halving
    from the median distance of the unscaled rows. The package's ``actt`` gives a decision and no
    p-value, so we compute the coresets' MMDs ourselves and rank their smallest p-value. We also
    pick the number of bins so that few rows are dropped. Checked against ``actt``.
    """

    name = "ctt"

    oversampling: NonNegativeInt = 2
    # The smallest of five p-values ties too often among 199.
    resamples: PositiveInt = 499

    @property
    def label(self) -> str:
        return "CTT"

    def missing(self) -> str | None:
        if find_spec("goodpoints") is None:
            return "ctt needs the package goodpoints: pip install 'specmmd[leaderboard]'"
        return None

    def pvalue(self, x: Array, y: Array, rng: np.random.Generator) -> float:
        if reason := self.missing():
            raise ValueError(reason)
        rows, sizes = pooled_rows(x, y)
        squared_widths = Scales(rows, rng).median("sqeuclidean") / 4.0 ** np.arange(5)
        size = bin_size(min(sizes))
        of_x, of_y = (
            rng.permutation(side)[: len(side) // size * size].reshape(-1, size, rows.shape[1])
            for side in np.split(rows, sizes[:1])
        )
        order = rng.permutation(len(of_x) + len(of_y))
        coresets = self.compress(np.concatenate([of_x, of_y])[order], squared_widths, rng)
        labelings = Labelings.observed(order < len(of_x)).resampled(self.resamples, rng)
        return decisions.min_p(coreset_mmds(coresets, squared_widths, labelings)).pvalue

    def compress(self, bins: Floats, squared_widths: Floats, rng: np.random.Generator) -> Floats:
        """Each bin's coreset for the sum of the kernels. Both are indexed by bin, row, column."""
        from goodpoints.compress import compress_kt

        rows = bins.reshape(-1, bins.shape[2])
        options = {"g": self.oversampling, "num_bins": len(bins), "seed": int(rng.integers(2**31))}
        kept = compress_kt(rows, b"gaussian", squared_widths, **options)
        return rows[kept.reshape(len(bins), -1)]


def bin_size(smaller: int) -> int:
    """The largest power of four that gives the smaller sample the package's default of 16 bins.

    The package cuts any other size down to a power of four, losing up to three rows in four.
    """
    size = 1
    while 4 * size * _LEAST_BINS <= smaller:
        size *= 4
    return size


def coreset_mmds(coresets: Floats, squared_widths: Floats, bins: Labelings) -> decisions.Statistics:
    """Each kernel's MMD under labelings of whole coresets."""
    _, size, columns = coresets.shape
    n, m = bins.sizes
    labelings = Labelings(np.repeat(bins.members, size, axis=1), (n * size, m * size))
    kernels = list(map(Gaussian, squared_widths / 2))
    return ustatistic.of_kernels(kernels, coresets.reshape(-1, columns), labelings, coarse=True)
