"""Measurements of the paper's identities, inequalities, assumptions and thresholds."""

import math
from typing import Literal

import numpy as np
from pydantic import PositiveInt

from specmmd import Laplace, regularizers, spectral_statistic
from specmmd._core.types import Floats
from specmmd.experiments.units import ALPHA, Measurement
from specmmd.theory import (
    Alternative,
    Circle,
    assumptions,
    operators,
    required_size,
    thresholds,
    trials,
)

RegularizerName = Literal["tikhonov", "showalter", "cutoff"]
LEVELS = tuple(10.0**power for power in range(0, -9, -1))
_CIRCLE = Circle.polynomial(2, 32)
_FREQUENCY = 4


def _random_pair(rng: np.random.Generator, points: int = 12) -> operators.Pair:
    """Random distributions on points in the plane, under a Laplace kernel, which has full rank."""
    places = rng.normal(size=(points, 2))
    p, q = rng.dirichlet(np.ones(points), 2)
    return operators.Pair(p, q, np.linalg.cholesky(Laplace(2.0)(places, places)).astype(float))


class Identities(Measurement):
    """Theorem 3, the limit of η_λ and (A1)–(A4) for one regularizer, on a random problem."""

    name = "identities"
    regularizer: RegularizerName

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        regularizer, level = regularizers._resolve(self.regularizer), 10 ** rng.uniform(-3, -1)
        # Z has fewer rows than there are features in about half of the draws.
        x, y, z = (rng.random(size) for size in rng.integers([4, 4, 4], [12, 12, 60]))
        (found,) = spectral_statistic(
            x, y, z, kernel=_CIRCLE.kernel, regularizer=regularizer, lambdas=[level]
        )
        explicit = operators.statistic(
            _CIRCLE.features(x), _CIRCLE.features(y), _CIRCLE.features(z), regularizer, level
        )
        values = {"error of Theorem 3": abs(found - explicit) / (1 + abs(explicit))}
        pair = _random_pair(rng)
        limit = 4 * float(operators.separation(pair.p, pair.q))
        for small in LEVELS:
            values[f"share of 4ρ² at λ = {small:g}"] = pair.discrepancy(regularizer, small) / limit
        return values | assumptions.constants(regularizer, level)


class Distances(Measurement):
    """Remark 4 on a random problem, and the range of ρ²/H² over near and far pairs."""

    name = "distances"
    pairs: PositiveInt = 1000

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        pair, level = _random_pair(rng), 10 ** rng.uniform(-4, 0)
        fisher, tikhonov = pair.fisher(level), pair.discrepancy(regularizers.tikhonov, level)
        # A small concentration gives nearly disjoint supports, and a large one nearly equal ones.
        concentrations = 10 ** rng.uniform(-1.5, 3, (self.pairs, 1))
        masses = rng.gamma(concentrations, size=(2, self.pairs, 8))
        p, q = masses / masses.sum(axis=2, keepdims=True)
        ratios = operators.separation(p, q) / operators.hellinger(p, q)
        return {
            "Fisher's F": fisher,
            "Tikhonov's η": tikhonov,
            "error of Remark 4": abs(fisher / (1 + fisher / 4) / tikhonov - 1),
            "least ρ²/H²": ratios.min(),
            "greatest ρ²/H²": ratios.max(),
        }


class Bias(Measurement):
    """The mean of `spectral_statistic` over fresh X and Y with one Z, relative to its target.

    The plug-in estimate, which keeps the diagonal terms, shows what a bias would look like.
    """

    name = "bias"
    draws: PositiveInt = 200

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        wave, level = Alternative(_CIRCLE, {1: 0.45, 3: 0.25}), 0.2
        z = rng.choice(_CIRCLE.positions, 20)
        covariance = np.cov(_CIRCLE.features(z).T)
        operator = operators.regularized(covariance, regularizers.showalter, level)

        def squared_norm(shift: Floats) -> float:
            return float(shift @ operator @ shift)

        estimates = []
        for _ in range(self.draws):
            x, y = wave.sample(60, rng)
            (found,) = spectral_statistic(x, y, z, kernel=_CIRCLE.kernel, lambdas=[level])
            shift = _CIRCLE.features(x).mean(axis=0) - _CIRCLE.features(y).mean(axis=0)
            estimates.append((found, squared_norm(shift)))
        p, q = wave.probabilities
        target = squared_norm((p - q) @ _CIRCLE.features(_CIRCLE.positions))
        ours, plug_in = np.mean(estimates, axis=0) / target - 1
        return {"relative bias": ours, "relative bias of the plug-in": plug_in}


class Blindness(Measurement):
    """The permutation test's power against equally large waves, with λ between e₄ and e₅."""

    name = "blindness"
    regularizer: RegularizerName
    size: PositiveInt = 20_000
    draws: PositiveInt = 10

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        regularizer, powers = regularizers._resolve(self.regularizer), {}
        level = math.sqrt(_CIRCLE.eigenvalue(_FREQUENCY) * _CIRCLE.eigenvalue(_FREQUENCY + 1))
        for frequency in (2, 3, 4, 5, 6, 8):
            rejects = trials.permutation(
                Alternative(_CIRCLE, {frequency: 0.06}), regularizer, level
            )
            rejections = sum(rejects(self.size, rng) for _ in range(self.draws))
            powers[f"power at k = {frequency}"] = rejections / self.draws
        return powers


class Thresholds(Measurement):
    """The test of Theorem 1 or 4, beside the same statistic at its simulated 95% quantile."""

    name = "thresholds"
    theorem: Literal[1, 4]
    size: PositiveInt = 10_000
    nulls: PositiveInt = 399

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        null = self._test(Alternative(_CIRCLE, {}))
        statistics = np.array([null.statistic(self.size, rng) for _ in range(self.nulls)])
        quantile = float(np.quantile(statistics, 1 - ALPHA, method="weibull"))
        proved = self._test(Alternative.on_edge(_CIRCLE, _FREQUENCY, smoothness=1))
        # Under the null, ν times the statistic has all but reached its limit at this size.
        calibrated = proved._replace(threshold=lambda size: quantile * self.size / size)
        sizes = [required_size(test.rejects, rng) for test in (proved, calibrated)]
        values = {
            "type-I error": float(np.mean(statistics >= null.threshold(self.size))),
            "log10 threshold over quantile": math.log10(null.threshold(self.size) / quantile),
            "log10 size over calibrated": math.log10(sizes[0] / sizes[1]),
        }
        if self.theorem == 4:
            values["rows set aside"] = thresholds.least_split_size(
                _CIRCLE, _CIRCLE.eigenvalue(_FREQUENCY)
            )
        return values

    def _test(self, alternative: Alternative) -> thresholds.ThresholdTest:
        if self.theorem == 1:
            return thresholds.mmd_test(alternative)
        level = _CIRCLE.eigenvalue(_FREQUENCY)
        return thresholds.oracle_test(alternative, regularizers.tikhonov, level)
