"""The power of the adaptive rules and of each fixed λ, on the same draws and permutations."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from specmmd._core.types import Floats
from specmmd._gram import grid
from specmmd.experiments.units import ALPHA, Measurement
from specmmd.regularizers import showalter
from specmmd.theory import Alternative, Circle, trials

# The sizes tried, as values of νρ², and the fixed λ, as multiples of the wave's eigenvalue.
PRODUCTS = (11, 16, 23, 32, 45, 64, 90, 128)
MULTIPLES = (0.0625, 0.125, 0.25, 0.5, 1, 2)


def halving_grid(size: int) -> Floats:
    """From ‖Σ‖ = 1 down to 1/ν, which asks for no knowledge of β or θ."""
    return np.array([0.5**halvings for halvings in range(size.bit_length())])


class Adaptation(Measurement):
    """Showalter's permutation test against one wave, at several sizes.

    The sets of kernels double in size up to 2^``doublings``. The first kernel is the model's. Each
    further one has the same eigenvalues at higher frequencies and is blind to the wave, so that
    it adds to the price and nothing to the power.
    """

    name = "adaptation"
    labels: ClassVar = {
        "fixed": "power of fixed {of} at {at}",
        "bonferroni": "power of Bonferroni over {of} at {at}",
        "fuse": "power of fuse over {of} at {at}",
        "log_separation": "log10 separation",
    }
    decay: PositiveFloat = 2
    smoothness: PositiveFloat = 1
    frequency: PositiveInt
    doublings: int = Field(0, ge=0)
    draws: PositiveInt

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        shifts = self.frequency * np.arange(2**self.doublings)
        points = max(32, 8 * self.frequency, 2 * int(shifts[-1]) + 4)
        circle = Circle.polynomial(self.decay, points)
        wave, count = Alternative.on_edge(circle, self.frequency, self.smoothness), points // 2 - 1
        spectra = (np.pad(circle.eigenvalues, (shift, 0))[:count] for shift in shifts)
        grams = [Circle(spectrum, points).gram for spectrum in spectra]
        rejections: Counter[str] = Counter()
        for product in PRODUCTS:
            size = 2 * round(product / wave.separation / 2)
            for _ in range(self.draws):
                for rule, choice, pvalue in self._pvalues(wave, grams, size, rng):
                    quantity = self.quantity(rule, of=f"{choice:g}", at=product)
                    rejections[quantity] += bool(pvalue <= ALPHA)
        powers = {quantity: total / self.draws for quantity, total in rejections.items()}
        return {self.quantity("log_separation"): math.log10(wave.separation), **powers}

    def _pvalues(
        self, wave: Alternative, grams: list[Floats], size: int, rng: np.random.Generator
    ) -> Iterator[tuple[str, float, float]]:
        """Each rule, its multiple of the eigenvalue or its number of kernels, and its p-value."""
        lambdas, split_size = halving_grid(size), trials.rows_set_aside(size)
        resamples = trials.bonferroni_resamples(len(grams) * len(lambdas))
        parts = trials.split_and_permute(wave, grams, size, split_size, resamples, rng)
        near = wave.model.eigenvalue(self.frequency) * np.array(MULTIPLES)
        fixed = grid.regularize(parts[:1], showalter, near).pvalues()
        for multiple, pvalue in zip(MULTIPLES, fixed, strict=True):
            yield "fixed", multiple, pvalue
        for kernels in (2**doubling for doubling in range(self.doublings + 1)):
            statistics = grid.regularize(parts[:kernels], showalter, lambdas)
            for rule in ("bonferroni", "fuse"):
                yield rule, kernels, grid.pvalue(statistics, rule)
