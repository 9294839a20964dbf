"""The spectral test as an experimental method, under three decision rules at once.

All its variants in a trial share one split, one set of permutations and one pass for each kernel.
Each gets exactly what `spectral_test` would return from the trial's "spectral" stream.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from specmmd import regularizers
from specmmd._core import checks, decisions, samples
from specmmd._core.decisions import Statistics
from specmmd._core.radial import RadialKernel
from specmmd._core.scales import Scales
from specmmd._gram import spectrum, splitting
from specmmd._gram.grid import BANDWIDTH_FACTORS as _BANDWIDTH_FACTORS
from specmmd._gram.grid import LAMBDAS as _LAMBDAS
from specmmd._selection import FAMILIES, Family
from specmmd.experiments.units import ALPHA, Permuted, Problem, Trial


def families() -> dict[str, Family]:
    """The kernels that settings can name: the built-in ones, and any subclass with a ``name``."""
    found, pending = dict(FAMILIES), [RadialKernel]
    while pending:
        family = pending.pop()
        pending += family.__subclasses__()
        if "name" in vars(family):
            found[vars(family)["name"]] = family
    return found


def _known_kernel(name: str) -> str:
    checks.one_of("kernel", name, families())
    return name


KernelName = Annotated[str, AfterValidator(_known_kernel)]


class Spectral(Permuted):
    """The paper's test, adaptive over its ten λ.

    ``bandwidth`` is a multiple of the median heuristic, a fixed value if ``relative`` is false, or
    ``adaptive`` for the paper's nine multiples together. The as-published rule reads the first
    ``as_published_resamples`` permutations; the authors' scripts have 60.
    """

    name = "spectral"

    kernel: KernelName = "gaussian"
    regularizer: Literal["tikhonov", "showalter", "cutoff"] = "showalter"
    bandwidth: PositiveFloat | Literal["adaptive"] = "adaptive"
    relative: bool = True
    split_size: int = Field(50, ge=2)
    as_published_resamples: int = Field(60, ge=1)

    @model_validator(mode="after")
    def _adapt_around_the_median(self) -> Self:
        if self.bandwidth == "adaptive" and not self.relative:
            raise ValueError("relative: false needs a number as the bandwidth")
        return self

    @property
    def label(self) -> str:
        return self.regularizer.capitalize()

    @property
    def main_rule(self) -> str:
        """The paper's rule where it can reject at all, and fuse where it cannot."""
        return "bonferroni" if self._grid_size / (self.resamples + 1) <= ALPHA else "fuse"

    @property
    def _grid_size(self) -> int:
        return len(_LAMBDAS) * (len(_BANDWIDTH_FACTORS) if self.bandwidth == "adaptive" else 1)

    def step(self, rule: str) -> float:
        resamples = self.resamples
        if rule == "as-published":
            resamples = min(resamples, self.as_published_resamples)
        return (1 if rule == "fuse" else self._grid_size) / resamples

    def check(self, problem: Problem) -> None:
        super().check(problem)
        splitting.choose_split_size(self.split_size, min(problem.sizes), checks.MAX_ROWS)

    def kernels(self, scales: Scales) -> list[RadialKernel]:
        family = families()[self.kernel]
        unit = scales.median(family.metric) if self.relative else 1.0
        factors = _BANDWIDTH_FACTORS if self.bandwidth == "adaptive" else [self.bandwidth]
        return [family(factor * unit) for factor in factors]

    def pvalues(self, trial: Trial) -> dict[str, float]:
        scales, components = trial.share(
            (Spectral, self.split_size), lambda: _decompose_for_all(trial, self.split_size)
        )
        regularizer, levels = regularizers._resolve(self.regularizer), np.array(_LAMBDAS)
        parts = [components[one].regularized(regularizer, levels) for one in self.kernels(scales)]
        grid = Statistics.stack([_first(part, self.resamples) for part in parts])
        return {
            "bonferroni": decisions.bonferroni_pvalue(grid),
            "fuse": decisions.fuse(grid).pvalue,
            "as-published": as_published(_first(grid, self.as_published_resamples)),
        }


def as_published(grid: Statistics) -> float:
    """The least α at which the authors' rule rejects. It is NOT a valid p-value, and can be 0.

    The rule rejects if some statistic reaches the ⌈(1 − α/G)B⌉-th smallest of its B permuted
    values, that is, if at most αB/G of them exceed it.
    """
    threshold = grid.values[:, 0] + grid.tolerance
    exceeding = (grid.values[:, 1:] > threshold[:, None]).sum(axis=1)
    return min(1.0, len(grid) * int(exceeding.min()) / (grid.values.shape[1] - 1))


def _first(grid: Statistics, resamples: int) -> Statistics:
    return Statistics(grid.values[:, : resamples + 1], grid.tolerance)


def _decompose_for_all(
    trial: Trial, split_size: int
) -> tuple[Scales, dict[RadialKernel, spectrum.Components]]:
    """Each kernel that some variant needs, with as many permutations as any of them asks for."""
    variants = [
        method
        for method in trial.methods
        if isinstance(method, Spectral) and method.split_size == split_size
    ]
    rows, sizes = samples.pool(
        {"x": trial.x, "y": trial.y}, numeric=True, least=4, max_rows=checks.MAX_ROWS
    )
    most = max(variant.resamples for variant in variants)
    parts = splitting.split(rows, sizes[0], split_size, most, trial.stream("spectral"))
    needs = {
        kernel: variant.resamples
        for variant in sorted(variants, key=lambda variant: variant.resamples)
        for kernel in variant.kernels(parts.scales)
    }
    batches = defaultdict(list)
    for kernel, resamples in needs.items():
        batches[resamples].append(kernel)
    components: dict[RadialKernel, spectrum.Components] = {}
    for resamples, kernels in batches.items():
        labelings = replace(parts.labelings, members=parts.labelings.members[: resamples + 1])
        found = spectrum.decompose(kernels, parts.rows, parts.z, labelings)
        components.update(zip(kernels, found, strict=True))
    return parts.scales, components
