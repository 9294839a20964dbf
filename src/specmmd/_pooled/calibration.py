"""The third stage: scale the statistics, combine them, and rank the observed labeling."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from specmmd._core.design import Design
from specmmd._core.progress import counted, tracked
from specmmd._core.stopping import anytime_valid, besag_clifford
from specmmd._core.types import Array, Floats
from specmmd._pooled.family import BinnedFeatures, Statistic
from specmmd._pooled.permutations import BinLabelings, Resampling
from specmmd._pooled.procedures import Procedure

# Scores closer than this count as tied.
_TOLERANCE = 1e-5
# exp(3t) is the likelihood ratio of a normal score t for an effect that is just detectable.
_SHARPNESS = 3.0
# As a smallest p-value, this asks for more labelings than anyone will draw.
_UNREACHABLE = 2.0**-60


class Calibration(NamedTuple):
    """The combined statistic, and for each of its parts the normal score and unadjusted p-value.

    ``drawn`` labelings beside the observed one gave ``pvalue``, which more of them may lower unless
    it is ``final``. The other fields rest on the first ``n_resamples`` of them.
    """

    pvalue: float
    drawn: int
    final: bool
    statistic: float
    null_distribution: Floats
    statistics: list[Statistic]
    scores: Floats
    pvalues: Floats


class Evaluator:
    """Every statistic of some components, as a fixed function of a labeling."""

    def __init__(self, components: Sequence[BinnedFeatures]) -> None:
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
        """The statistics' values, by labeling and statistic."""
        count = self._squares.shape[1]
        values = np.full((len(labelings), len(self.statistics)), -np.inf)
        values[:, :count] = -labelings.diagonals(self._squares)
        found = tracked("Statistics", partial(_evaluate, labelings), self._components)
        for (totals, peaks), part in zip(found, self._components, strict=True):
            values[:, [self._places[one] for one in part.totals]] += totals
            for one, peak in zip(part.peaks, peaks, strict=True):
                values[:, self._places[one]] = np.logaddexp(values[:, self._places[one]], peak)
        return values


class _Tally:
    """The combined statistic under the first ``n_resamples`` labelings, and its parts' counts."""

    def __init__(self, weights: Floats, n_resamples: int) -> None:
        self._log_weights, self._seen = np.log(weights), 0
        self.combined, self.reached = np.empty(n_resamples + 1), np.zeros(len(weights))

    def exceedances(self, scores: Floats) -> Array:
        """Count in the next chunk, and say which of its labelings reach the observed statistic."""
        combined = log_sum_exp(_SHARPNESS * scores + self._log_weights) / _SHARPNESS
        start, self._seen = self._seen, self._seen + len(scores)
        if start == 0:
            self.observed = scores[0]
        kept = max(len(self.combined) - start, 0)
        self.combined[start : self._seen] = combined[:kept]
        self.reached += (scores[:kept] >= self.observed - _TOLERANCE).sum(axis=0)
        others = combined[1:] if start == 0 else combined
        return others >= self.combined[0] - _TOLERANCE


def calibrate(
    components: Sequence[BinnedFeatures],
    weigh: Callable[[Sequence[Statistic]], Floats],
    resampling: Resampling,
    procedure: Procedure,
    smallest_p: float | None = None,
) -> Calibration:
    """The weighted soft maximum of the statistics' normal scores, and its p-value."""
    evaluator, scheme, count = Evaluator(components), resampling.scheme, resampling.n_resamples
    stop = besag_clifford
    chunks: Iterable[Floats]
    if _is_enumerated(scheme.design, procedure):
        values = evaluator(BinLabelings(scheme, scheme.design.every_labeling()))
        chunks, count = [learn_normal_scores(values)(values)], len(values) - 1
    else:
        longest = resampling.reaching(_UNREACHABLE if procedure.anytime else smallest_p)
        chunks = longest.scaled(evaluator, learn_normal_scores)
        chunks = counted("Permutations", chunks, longest.chunk_count)
        if procedure.anytime:
            stop = partial(anytime_valid, target=smallest_p or 1)
    tally = _Tally(weigh(evaluator.statistics), count)
    pvalue = stop(map(tally.exceedances, chunks), count)
    tally.combined.flags.writeable = False
    return Calibration(
        *pvalue,
        float(tally.combined[0]),
        tally.combined[1:],
        evaluator.statistics,
        tally.observed,
        tally.reached / (count + 1),
    )


def _is_enumerated(design: Design, procedure: Procedure) -> bool:
    if design.group_count > 2 or not procedure.most_enumerated:
        return False
    return design.labeling_count() <= procedure.most_enumerated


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
    """The log of the sum of each row's exponentials. The argument is overwritten."""
    largest = exponents.max(axis=1)
    exponents -= largest[:, None]
    return np.asarray(largest + np.log(np.exp(exponents, out=exponents).sum(axis=1)))


def _evaluate(labelings: BinLabelings, part: BinnedFeatures) -> tuple[Floats, list[Floats]]:
    """The weighted sums of a part's squared components, and their soft maxima, by labeling."""
    squared = labelings.squared_components(part.features)
    # A peak is the log of a sum of Bayes factors, one for each candidate.
    peaks = [log_sum_exp(0.4 * candidates(squared)) for candidates in part.peaks.values()]
    return squared @ _filters(part), peaks


def _filters(part: BinnedFeatures) -> Floats:
    """The weights of a part's sums, by feature and statistic."""
    return np.reshape(list(part.totals.values()), (-1, part.features.shape[1])).T
