"""The third stage: scale the statistics, combine them, and rank the observed labeling."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from specmmd._core.progress import counted, tracked
from specmmd._core.types import Array, Floats
from specmmd._pooled.family import Components, Statistic
from specmmd._pooled.permutations import BinLabelings, Resampling

# Scores closer than this count as tied.
_TOLERANCE = 1e-5
# exp(3t) is the likelihood ratio of a normal score t for an effect that is just detectable.
_SHARPNESS = 3.0
# A p-value that this many labelings have reached is known to about a quarter of itself.
ENOUGH = 16


class Calibration(NamedTuple):
    """The combined statistic, and for each of its parts the normal score and unadjusted p-value.

    ``shares`` is each part's share of the combined statistic: it says what kind of difference
    was found. ``drawn`` random labelings gave ``pvalue``; the other fields rest on the first
    ``n_resamples`` of them.
    """

    statistic: float
    pvalue: float
    null_distribution: Floats
    statistics: list[Statistic]
    scores: Floats
    pvalues: Floats
    shares: Floats
    drawn: int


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
        found = tracked("Statistics", partial(_evaluate, labelings), self._components)
        for (totals, peaks), part in zip(found, self._components, strict=True):
            values[:, [self._places[one] for one in part.totals]] += totals
            for one, peak in zip(part.peaks, peaks, strict=True):
                values[:, self._places[one]] = np.logaddexp(values[:, self._places[one]], peak)
        return values


def calibrate(
    components: Sequence[Components],
    weigh: Callable[[Sequence[Statistic]], Floats],
    resampling: Resampling,
    smallest_p: float | None = None,
) -> Calibration:
    """The weighted soft maximum of the statistics' normal scores, and its p-value.

    With ``smallest_p``, a p-value that rests on few labelings is refined by Besag and Clifford's
    rule: go on until enough have reached the observed statistic, or 1/``smallest_p`` were drawn.
    """
    evaluator = Evaluator(components)
    log_weights = np.log(weigh(evaluator.statistics))
    fixed = resampling.n_resamples + 1
    longest = resampling.reaching(smallest_p)
    chunks = longest.scaled(evaluator, learn_normal_scores)
    values, parts_reached = np.empty(fixed), np.zeros(len(log_weights))
    # These count the observed labeling too.
    seen, reached, pvalue = 0, 0, None
    for scores in counted("Permutations", chunks, longest.chunk_count):
        combined = _combine(scores, log_weights)
        if not seen:
            observed, statistic = scores[0], float(combined[0])
        kept = max(fixed - seen, 0)
        values[seen : seen + len(scores)] = combined[:kept]
        parts_reached += (scores[:kept] >= observed - _TOLERANCE).sum(axis=0)
        counts = reached + np.cumsum(combined >= statistic - _TOLERANCE)
        drawn = seen + np.arange(len(scores))
        if (stops := np.flatnonzero((counts > ENOUGH) & (drawn >= fixed - 1))).size:
            reached, seen = int(counts[stops[0]]), int(drawn[stops[0]]) + 1
            pvalue = ENOUGH / (seen - 1) if seen > fixed else None
            break
        reached, seen = int(counts[-1]), seen + len(scores)
    values.flags.writeable = False
    return Calibration(
        statistic,
        pvalue or reached / seen,
        values[1:],
        evaluator.statistics,
        observed,
        parts_reached / fixed,
        np.exp(_SHARPNESS * (observed - statistic) + log_weights),
        seen - 1,
    )


def exceedances(
    components: Sequence[Components],
    weigh: Callable[[Sequence[Statistic]], Floats],
    resampling: Resampling,
) -> Iterator[Array]:
    """Chunk by chunk, whether each random labeling reaches the observed combined statistic."""
    evaluator = Evaluator(components)
    log_weights = np.log(weigh(evaluator.statistics))
    chunks = resampling.scaled(evaluator, learn_normal_scores)
    first = _combine(next(chunks), log_weights)
    least = first[0] - _TOLERANCE
    yield first[1:] >= least
    for scores in chunks:
        yield _combine(scores, log_weights) >= least


def exact_pvalue(
    components: Sequence[Components],
    weigh: Callable[[Sequence[Statistic]], Floats],
    labelings: BinLabelings,
) -> float:
    """The share of these labelings, the observed one first, that reach its combined statistic."""
    evaluator = Evaluator(components)
    values = evaluator(labelings)
    combined = _combine(learn_normal_scores(values)(values), np.log(weigh(evaluator.statistics)))
    return float(np.mean(combined >= combined[0] - _TOLERANCE))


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


def _combine(scores: Floats, log_weights: Floats) -> Floats:
    return log_sum_exp(_SHARPNESS * scores + log_weights) / _SHARPNESS


def _evaluate(labelings: BinLabelings, part: Components) -> tuple[Floats, list[Floats]]:
    squared = labelings.squared_components(part.features)
    # A peak is the log of a sum of Bayes factors, one for each candidate.
    peaks = [log_sum_exp(0.4 * candidates(squared)) for candidates in part.peaks.values()]
    return squared @ _filters(part), peaks


def _filters(part: Components) -> Floats:
    return np.reshape(list(part.totals.values()), (-1, part.features.shape[1])).T
