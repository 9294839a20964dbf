"""Which columns differ, and in what way."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from specmmd._core.pooling.ranks import normal_quantiles
from specmmd._core.pooling.run import Run
from specmmd._core.pooling.scores import orthonormal
from specmmd._core.progress import tracked
from specmmd._core.types import Array, Floats
from specmmd._explain import evidence
from specmmd._explain.details import describe
from specmmd._tables.columns import Column
from specmmd._tables.study import Study

# Spread and shape are rarer findings than location, and start a little behind.
_HANDICAP = 0.25
_CHUNK = 128


def rank_columns(columns: Sequence[Column], starts: Array, study: Study, run: Run) -> pd.DataFrame:
    """A row for each column, in their order. ``starts`` says which features belong to each."""
    chunks = [starts[first : first + _CHUNK + 1] for first in range(0, len(columns), _CHUNK)]
    parts = tracked("Each column", lambda chunk: _strengths(chunk, run, len(study.sizes)), chunks)
    strengths = evidence.tamed(np.hstack(list(parts)))
    pvalues = evidence.adjusted_pvalues(strengths)
    diagnosis = _Diagnosis(study, run)

    def explain(index: int) -> tuple[str, str]:
        ways = diagnosis.ways(columns[index]) if pvalues[index] <= evidence.LEVEL else []
        details = (describe(columns[index], way, study) for way in ways)
        return ", ".join(ways), "; ".join(filter(None, details))

    ways, details = zip(*tracked("Diagnoses", explain, range(len(columns))), strict=True)
    table = {"pvalue": pvalues, "evidence": strengths[0], "kind": [one.kind for one in columns]}
    names = pd.Index([column.name for column in columns], name="column", tupleize_cols=False)
    return pd.DataFrame({**table, "difference": ways, "detail": details}, names)


def _strengths(starts: Array, run: Run, group_count: int) -> Floats:
    shapes = orthonormal(run.exchange, run.column_sums[:, starts[0] : starts[-1]])
    energies = np.array([run.exchange.energies(shape) for shape in shapes])
    freedom = np.asarray(shapes.any(axis=1)) * (group_count - 1)
    found = []
    for first, last in pairwise((starts - starts[0]).tolist()):
        own, counts = energies[:, :, first:last], freedom[:, first:last]
        aspects = [
            evidence.strength(own[0].sum(axis=1), counts[0].sum()),
            evidence.strength(own[0].max(axis=1), group_count - 1) - np.log(last - first) / 3,
            evidence.strength(own[1, :, 0], counts[1, 0]) - _HANDICAP,
            evidence.strength(own[1:, :, 0].sum(axis=0), counts[1:, 0].sum()) - _HANDICAP,
        ]
        found.append(np.max(aspects, axis=0))
    return np.column_stack(found)


class _Diagnosis:
    """Tests of one aspect each. They are approximate, since the groups do differ in some way."""

    def __init__(self, study: Study, run: Run) -> None:
        self._run, self._strata, self._cells = run, study.strata, study.cells
        self._freedom = len(study.sizes) - 1

    def ways(self, column: Column) -> list[str]:
        values = pd.Series(column.values)
        aspects = {"missingness": [values.isna().to_numpy(float)]} if values.hasnans else {}
        if column.kind == "category":
            aspects["category shares"] = column.indicators(12)
        else:
            aspects["location"] = [
                normal_quantiles((values.rank().to_numpy() - 0.5) / values.count())
            ]
            aspects["spread"] = [self._deviations(values)]
        tests = {way: self._test(features) for way, features in aspects.items()}
        ranked = sorted(tests, key=lambda way: -tests[way][1])
        levels_to_reach = [evidence.LEVEL] + [evidence.STRICT_LEVEL] * len(ranked)
        ways = [
            way for way, most in zip(ranked, levels_to_reach, strict=False) if tests[way][0] <= most
        ]
        return ways or ["category shares" if column.kind == "category" else "shape"]

    def _deviations(self, values: pd.Series) -> Floats:
        """From each group's own median, so that a shift is no change of spread."""
        finite = values.where(np.isfinite(values))
        by_cell = (finite := finite / max(finite.abs().max(), 1e-300)).groupby(self._cells)
        count = by_cell.transform("count")
        deviations = (finite - by_cell.transform("median")).abs() * np.sqrt(count / (count - 1))
        upper = deviations[deviations > 0].quantile(0.95)
        return deviations.clip(upper=upper).to_numpy()

    def _test(self, features: list[Floats]) -> tuple[float, float]:
        """The p-value and the strength. Missing values count as their stratum's mean."""
        bins, exchange, sums = self._run.bins, self._run.exchange, []
        for feature in features:
            centred = np.nan_to_num(feature - evidence.mean_within(self._strata, feature))
            sums.append(np.bincount(bins.bin_of_row, centred[bins.rows] * bins.weights))
        energies = exchange.energies(exchange.standardised(np.column_stack(sums))).sum(axis=1)
        strength = evidence.strength(energies[0], len(features) * self._freedom)
        return float(np.mean(energies >= energies[0] - 1e-5)), float(strength)
