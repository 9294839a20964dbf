"""A finished run, as the result that users read."""

from collections.abc import Sequence

from specmmd._core.result import GridPoint, Result
from specmmd._core.types import Kernel
from specmmd._pooled.design import Design
from specmmd._pooled.family import Statistic
from specmmd._pooled.run import Run
from specmmd.kernels import Gaussian


def result_of(done: Run, design: Design, sizes: Sequence[int]) -> Result:
    about = [f"{done.n_landmarks} landmarks"]
    if design.strata.any():
        about.append(f"{design.strata.max() + 1:,} strata")
    if len(design.groups) < len(design.subjects):
        about.append(f"{len(design.groups):,} clusters")
    found = done.calibration
    if found.drawn > done.resampling.n_resamples:
        about.append(f"continued to {found.drawn:,} resamples")
    parts = zip(found.statistics, found.scores.tolist(), found.pvalues.tolist(), strict=True)
    grid = tuple(GridPoint(_describe(one), one.regularization, *rest) for one, *rest in parts)
    method = f"Pooled test ({', '.join(about)})"
    return Result(
        found.statistic, found.pvalue, found.null_distribution, grid, method, tuple(sizes)
    )


def _describe(statistic: Statistic) -> Kernel | str:
    if statistic.kernel is not None:
        kernel = statistic.kernel.kernel
    elif statistic.bandwidth is not None:
        kernel = Gaussian(statistic.bandwidth)
    else:
        return statistic.kind
    if statistic.regularization is None:
        return f"one of the first {statistic.rank} eigenfunctions of {kernel}"
    return kernel if statistic.kind == "values" else f"{kernel} on normal scores"
