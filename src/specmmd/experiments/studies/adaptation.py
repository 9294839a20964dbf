"""The power of the adaptive rules and of each fixed λ, on the same draws and permutations."""

import math
from collections import Counter

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from specmmd._core import decisions
from specmmd._core.decisions import Statistics
from specmmd._core.types import Floats
from specmmd.experiments.units import ALPHA, Measurement
from specmmd.regularizers import showalter
from specmmd.theory import Alternative, Circle, trials

# The sizes tried, as values of νρ², and the fixed levels, as multiples of the wave's eigenvalue.
RUNGS = (11, 16, 23, 32, 45, 64, 90, 128)
MULTIPLES = (0.0625, 0.125, 0.25, 0.5, 1, 2)


def fixed_rule(multiple: float) -> str:
    return f"fixed {multiple:g}"


def adaptive_rule(combination: str, kernels: int) -> str:
    return f"{combination} over {kernels}"


def power_of(rule: str, rung: int) -> str:
    return f"power of {rule} at {rung}"


def doubling_grid(size: int) -> Floats:
    """From ‖Σ‖ = 1 down to 1/ν, which asks for no knowledge of β or θ."""
    return np.array([0.5**halvings for halvings in range(size.bit_length())])


class Adaptation(Measurement):
    """Showalter's permutation test against one wave, on a ladder of sizes.

    The sets of kernels double in size up to 2^``doublings``. The first kernel is the model's. Each
    further one has the same eigenvalues at higher frequencies and is blind to the wave, so that
    it adds to the price and nothing to the power.
    """

    name = "adaptation"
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
        for rung in RUNGS:
            size = 2 * round(rung / wave.separation / 2)
            for _ in range(self.draws):
                for rule, pvalue in self._pvalues(wave, grams, size, rng).items():
                    rejections[power_of(rule, rung)] += bool(pvalue <= ALPHA)
        powers = {quantity: total / self.draws for quantity, total in rejections.items()}
        return {"log10 separation": math.log10(wave.separation), **powers}

    def _pvalues(
        self, wave: Alternative, grams: list[Floats], size: int, rng: np.random.Generator
    ) -> dict[str, float]:
        levels = doubling_grid(size)
        # As in the library, enough for Bonferroni's rule to reach half the level.
        resamples = round(2 * len(grams) * len(levels) / ALPHA) - 1
        split_size = trials.rows_set_aside(size)
        parts = trials.split_and_permute(wave, grams, size, split_size, resamples, rng)
        near = wave.circle.eigenvalue(self.frequency) * np.array(MULTIPLES)
        fixed = parts[0].regularized(showalter, near).pvalues()
        pvalues = dict(zip(map(fixed_rule, MULTIPLES), fixed.tolist(), strict=True))
        grids = [part.regularized(showalter, levels) for part in parts]
        for kernels in (2**doubling for doubling in range(self.doublings + 1)):
            grid = Statistics.stack(grids[:kernels])
            pvalues[adaptive_rule("Bonferroni", kernels)] = decisions.bonferroni_pvalue(grid)
            pvalues[adaptive_rule("fuse", kernels)] = decisions.fuse(grid).pvalue
        return pvalues
