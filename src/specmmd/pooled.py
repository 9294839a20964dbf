"""The pooled test: our extension of the paper's, which sets no rows aside and scales linearly."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from specmmd._core import checks
from specmmd._core.result import GridPoint, Result
from specmmd._core.types import Kernel, Seed
from specmmd._pooled.design import Design
from specmmd._pooled.family import Statistic
from specmmd._pooled.run import Run, run
from specmmd._pooled.stacked import Stacked
from specmmd.kernels import Gaussian

__all__ = ["pooled_test"]


def pooled_test(
    x: Any,
    y: Any,
    *more: Any,
    strata: Any = None,
    clusters: Any = None,
    n_resamples: int | None = 999,
    n_landmarks: int | None = None,
    rng: Seed = None,
) -> Result:
    """Test whether two or more samples come from one distribution. Start with this test.

    It combines spectral regularized statistics of Gaussian kernels, at all scales of the rows and
    of their ranks, with rank statistics of single columns and pairs. Everything is learnt from the
    pooled rows without their labels, so the permutation p-value is exact at any sample size. The
    paper's theorems on power do not cover it. Time is linear in the rows, and memory-mapped arrays
    are read piece by piece.

    Parameters
    ----------
    x, y, *more
        Rows are observations, and a 1-D array is one feature. They must be independent, apart
        from what ``strata`` and ``clusters`` declare.
    strata
        A label for each row, in the order of the samples stacked, such as its batch or its pair.
        Groups are compared within strata only.
    clusters
        A label for each row, such as its donor. A cluster lies in one group and one stratum, and
        is permuted whole. Each counts alike, whatever its size.
    n_resamples
        The number of permutations B; the smallest p-value is 1/(B + 1).
    n_landmarks
        The rank of the kernels' approximation. More resolve finer structure, and fewer are
        quicker. By default 128, rising to 512 at a million rows.
    rng
        A seed or a NumPy ``Generator``.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> before = rng.normal(size=(40, 3))
    >>> after = before + rng.normal(0.1, 0.1, size=(40, 3))
    >>> pooled_test(before, after, rng=0).pvalue > 0.05
    True
    >>> pooled_test(before, after, strata=np.tile(np.arange(40), 2), rng=0).pvalue
    0.001
    """
    others = {f"sample {number}": sample for number, sample in enumerate(more, 3)}
    count = checks.resample_count(n_resamples)
    generator = checks.generator(rng)
    rows = Stacked({"x": x, "y": y, **others})
    design = Design.of(rows.sizes, strata, clusters)
    compared = design.groups[design.mixed()[design.strata]]
    for number in set(range(len(rows.sizes))) - set(np.unique(compared).tolist()):
        message = f"sample {number + 1} shares no stratum with another, so it takes no part"
        warnings.warn(message, stacklevel=2)
    done = run(rows, design, count, n_landmarks, generator)
    if complaint := done.resampling.too_coarse("rows" if clusters is None else "clusters"):
        warnings.warn(complaint, stacklevel=2)
    return _result(done, design, rows.sizes)


def _result(done: Run, design: Design, sizes: Sequence[int]) -> Result:
    about = [f"{done.n_landmarks} landmarks"]
    if design.strata.any():
        about.append(f"{design.strata.max() + 1:,} strata")
    if len(design.groups) < len(design.subjects):
        about.append(f"{len(design.groups):,} clusters")
    found = done.calibration
    parts = zip(found.statistics, found.scores.tolist(), found.pvalues.tolist(), strict=True)
    grid = tuple(GridPoint(_describe(one), one.regularization, *rest) for one, *rest in parts)
    method = f"Pooled test ({', '.join(about)})"
    return Result(
        found.statistic, found.pvalue, found.null_distribution, grid, method, tuple(sizes)
    )


def _describe(statistic: Statistic) -> Kernel | str:
    if statistic.bandwidth is None:
        return statistic.kind
    kernel = Gaussian(statistic.bandwidth)
    if statistic.regularization is None:
        return f"one of the first {statistic.rank} eigenfunctions of {kernel}"
    return kernel if statistic.kind == "values" else f"{kernel} on normal scores"
