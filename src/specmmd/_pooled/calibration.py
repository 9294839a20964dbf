"""The third stage: scale the statistics, combine them, and rank the observed labeling."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from specmmd._core.progress import tracked
from specmmd._core.types import Floats
from specmmd._pooled.family import Components, Statistic
from specmmd._pooled.permutations import BinLabelings, Resampling
from specmmd._pooled.weights import weigh

# Scores closer than this count as tied.
_TOLERANCE = 1e-5
# exp(2.7t) is the likelihood ratio of a normal score t for an effect that is just detectable.
_SHARPNESS = 2.7


class Calibration(NamedTuple):
    """The combined statistic, and for each of its parts the normal score and unadjusted p-value.

    ``shares`` is each part's share of the combined statistic: it says what kind of difference
    was found.
    """

    statistic: float
    pvalue: float
    null_distribution: Floats
    statistics: list[Statistic]
    scores: Floats
    pvalues: Floats
    shares: Floats


class Evaluator:
    """Every statistic of some components, as a fixed function of a labeling."""

    def __init__(self, components: Sequence[Components]) -> None:
        self._components = components
        totals = list(dict.fromkeys(one for part in components for one in part.totals))
        peaks = list(dict.fromkeys(one for part in components for one in part.peaks))
        self.statistics = totals + peaks
        self._places = {one: place for place, one in enumerate(self.statistics)}
        self._squares = np.zeros((len(components[0].features), len(totals)))
        for part in components:
            if part.totals:
                places = [self._places[one] for one in part.totals]
                self._squares[:, places] += np.square(part.features, dtype=float) @ _filters(part)

    def __call__(self, labelings: BinLabelings) -> Floats:
        """By labeling and statistic."""
        count = self._squares.shape[1]
        values = np.full((len(labelings), len(self.statistics)), -np.inf)
        values[:, :count] = -labelings.diagonals(self._squares)
        found = tracked("Permutations", partial(_evaluate, labelings), self._components)
        for (totals, peaks), part in zip(found, self._components, strict=True):
            values[:, [self._places[one] for one in part.totals]] += totals
            for one, peak in zip(part.peaks, peaks, strict=True):
                values[:, self._places[one]] = np.logaddexp(values[:, self._places[one]], peak)
        return values


def calibrate(components: Sequence[Components], resampling: Resampling) -> Calibration:
    """The weighted soft maximum of the statistics' normal scores, and its p-value."""
    evaluator = Evaluator(components)
    log_weights = np.log(weigh(evaluator.statistics))
    combined: list[Floats] = []
    reached = np.zeros(len(log_weights))
    for scores in resampling.scaled(evaluator, learn_normal_scores):
        if not combined:
            observed = scores[0]
        combined.append(log_sum_exp(_SHARPNESS * scores + log_weights) / _SHARPNESS)
        reached += (scores >= observed - _TOLERANCE).sum(axis=0)
    values = np.concatenate(combined)
    values.flags.writeable = False
    return Calibration(
        float(values[0]),
        float(np.mean(values >= values[0] - _TOLERANCE)),
        values[1:],
        evaluator.statistics,
        observed,
        reached / len(values),
        np.exp(_SHARPNESS * (observed - values[0]) + log_weights),
    )


def learn_normal_scores(null: Floats) -> Callable[[Floats], Floats]:
    """The map to nearly standard normal values, by Wilson and Hilferty's cube root.

    ``null`` is by labeling and statistic. Its largest value is cut to the second largest, or an
    overwhelming observed value would hide behind its own spread.
    """
    trimmed = np.minimum(null, np.partition(null, -2, axis=0)[-2])
    centre = trimmed.mean(axis=0)
    trimmed -= centre
    squares = trimmed * trimmed
    # Statistics are of order 1. One that varies by rounding alone must not be amplified.
    spread = np.sqrt(squares.mean(axis=0)) + 1e-6 * (1 + np.abs(centre))
    skewness = np.clip((squares * trimmed).mean(axis=0) / spread**3, 0.05, 8)

    def normal_scores(values: Floats) -> Floats:
        cubes = np.maximum(1 + skewness / 2 * (values - centre) / spread, 1e-3)
        return np.asarray(6 / skewness * (np.cbrt(cubes) - 1) + skewness / 6)

    return normal_scores


def log_sum_exp(exponents: Floats) -> Floats:
    """Along each row. The argument is overwritten."""
    largest = exponents.max(axis=1)
    exponents -= largest[:, None]
    return np.asarray(largest + np.log(np.exp(exponents, out=exponents).sum(axis=1)))


def _evaluate(labelings: BinLabelings, part: Components) -> tuple[Floats, list[Floats]]:
    squared = labelings.squared_components(part.features)
    # A peak is the log of a sum of Bayes factors, one for each candidate.
    peaks = [log_sum_exp(0.4 * candidates(squared)) for candidates in part.peaks.values()]
    return squared @ _filters(part), peaks


def _filters(part: Components) -> Floats:
    return np.reshape(list(part.totals.values()), (-1, part.features.shape[1])).T
