"""The baselines as experimental methods."""

import warnings
from collections.abc import Callable
from typing import ClassVar, Literal

import numpy as np
from pydantic import PositiveInt

import specmmd
from specmmd._core.types import Array
from specmmd.experiments.methods.spectral import KernelName, families
from specmmd.experiments.units import Flag, Permuted


class Mmd(Permuted):
    """MMD at the median bandwidth."""

    name = "mmd"
    kernel: KernelName = "gaussian"

    @property
    def label(self) -> str:
        return "MMD"

    def pvalue(self, x: Array, y: Array, rng: np.random.Generator) -> float:
        family = families()[self.kernel]
        return specmmd.mmd_test(x, y, kernel=family, n_resamples=self.resamples, rng=rng).pvalue


class Energy(Permuted):
    name = "energy"

    @property
    def label(self) -> str:
        return "Energy"

    def pvalue(self, x: Array, y: Array, rng: np.random.Generator) -> float:
        return specmmd.energy_test(x, y, n_resamples=self.resamples, rng=rng).pvalue


class KolmogorovSmirnov(Permuted):
    name = "ks"

    @property
    def label(self) -> str:
        return "KS"

    def pvalue(self, x: Array, y: Array, rng: np.random.Generator) -> float:
        # That it has no power in many columns is what the experiments show.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return specmmd.ks_test(x, y, n_resamples=self.resamples, rng=rng).pvalue


class _Collection(Permuted):
    """A test over its default bandwidths, for one kernel or for ``both``.

    With ``as_published`` it follows its authors' package, and otherwise our exact version.
    """

    kernel: KernelName | Literal["both"] = "both"
    resamples: PositiveInt = 500
    as_published: Flag = None

    run: ClassVar[Callable[..., specmmd.Result]]
    title: ClassVar[str]

    @property
    def label(self) -> str:
        return f"{self.title} (package)" if self.as_published else self.title

    @property
    def legend(self) -> str:
        return f"{self.title} ({'as its package' if self.as_published else 'our version'})"

    def pvalue(self, x: Array, y: Array, rng: np.random.Generator) -> float:
        names = ["gaussian", "laplace"] if self.kernel == "both" else [self.kernel]
        kernel = [families()[name] for name in names]
        options = {"as_published": bool(self.as_published), "n_resamples": self.resamples}
        return type(self).run(x, y, kernel=kernel, rng=rng, **options).pvalue


class MmdAgg(_Collection):
    name = "mmdagg"
    title = "MMDAgg"
    run = specmmd.mmdagg_test

    @property
    def version(self) -> int:  # type: ignore[override]
        """Version 1 followed the package's NumPy file. Our own form has not changed."""
        return 2 if self.as_published else 1


class MmdFuse(_Collection):
    name = "mmdfuse"
    title = "MMD-FUSE"
    run = specmmd.mmdfuse_test
