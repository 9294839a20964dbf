"""Nyström and random Fourier features against the exact regularized statistic: power and time."""

import time
from collections.abc import Callable
from functools import partial
from typing import ClassVar, Literal

import numpy as np
from numpy.random import Generator
from pydantic import PositiveInt

from specmmd._core import decisions
from specmmd._core.decisions import Statistics
from specmmd._core.labelings import Labelings, shuffle_and_label
from specmmd._core.scales import Scales
from specmmd._core.types import Floats
from specmmd._gram import ustatistic
from specmmd._gram.grid import LAMBDAS
from specmmd.experiments.problems.synthetic import CASES
from specmmd.experiments.units import ALPHA, Measurement
from specmmd.kernels import Gaussian
from specmmd.regularizers import showalter

FEATURE_COUNTS = (8, 16, 32, 64, 128, 256)
Spectrum = tuple[Floats, Floats]


def exact(kernel: Gaussian, rows: Floats) -> Spectrum:
    """The pooled covariance's eigenvalues, and its eigenfunctions of unit norm in the RKHS."""
    gram = kernel(rows, rows)
    gram -= gram.mean(axis=0)
    values, vectors = np.linalg.eigh(gram - gram.mean(axis=1, keepdims=True))
    values = np.maximum(values, 0)
    return values / len(rows), vectors * np.sqrt(values)


def nystrom(kernel: Gaussian, rows: Floats, count: int) -> Spectrum:
    """The same within the span of the first rows, which are in random order."""
    cross = kernel(rows, rows[:count])
    values, vectors = np.linalg.eigh(cross[:count])
    kept = values > 1e-10
    return _principal(cross @ (vectors[:, kept] / np.sqrt(values[kept])))


def fourier(kernel: Gaussian, rows: Floats, count: int, rng: Generator) -> Spectrum:
    """The same for the sines and cosines of ``count / 2`` random frequencies."""
    phases = rows @ rng.normal(scale=kernel.bandwidth**-0.5, size=(rows.shape[1], count // 2))
    return _principal(np.hstack([np.cos(phases), np.sin(phases)]) / np.sqrt(count // 2))


def _principal(features: Floats) -> Spectrum:
    features = features - features.mean(axis=0)
    values, vectors = np.linalg.eigh(features.T @ features / len(features))
    return np.maximum(values, 0), features @ vectors


def statistics(spectrum: Spectrum, labelings: Labelings) -> Statistics:
    """η̂_λ with Showalter's regularizer, for the paper's λ and every labeling."""
    eigenvalues, features = spectrum
    sums, squares = (labelings.block_sums(features**power, slice(None)) for power in (1, 2))
    totals = np.array([features.sum(axis=0), (features**2).sum(axis=0)])
    terms = ustatistic.of_features(sums, squares, totals, labelings.sizes)
    weights = np.array([showalter(eigenvalues, one) for one in LAMBDAS])
    return Statistics(weights @ terms.T, ustatistic.ROUNDING * weights @ eigenvalues)


class Approximations(Measurement):
    """Each approximation's decision and processor time, on the same samples and permutations."""

    name = "approximations"
    labels: ClassVar = {
        "exact_seconds": "seconds exact",
        "seconds": "seconds {of} {at}",
        "rejected": "{of} {at}",
    }

    case: Literal["correlated-10d", "blobs"]
    size: PositiveInt
    bandwidth: float
    resamples: PositiveInt = 199

    def measure(self, rng: Generator) -> dict[str, float]:
        rows = np.vstack([CASES[self.case](rng, self.size, changed) for changed in (False, True)])
        rows, labelings = shuffle_and_label(rows, self.size, self.resamples, rng)
        kernel = Gaussian(self.bandwidth * Scales(rows, rng).median(Gaussian.metric))
        kernel(rows[:2], rows[:2])  # Loads the compiled loops before any clock starts.
        found: dict[str, float] = {}

        def run(rejected: str, seconds: str, spectrum: Callable[[], Spectrum]) -> None:
            start = time.process_time()
            found[rejected] = decisions.fuse(statistics(spectrum(), labelings)).pvalue <= ALPHA
            found[seconds] = round(time.process_time() - start, 5)

        run("exact", self.quantity("exact_seconds"), partial(exact, kernel, rows))
        ways: dict[str, Callable[..., Spectrum]] = {
            "nystrom": nystrom,
            "fourier": partial(fourier, rng=rng),
        }
        for count in FEATURE_COUNTS:
            for way, approximate in ways.items():
                name = partial(self.quantity, of=way, at=count)
                run(name("rejected"), name("seconds"), partial(approximate, kernel, rows, count))
        return found
