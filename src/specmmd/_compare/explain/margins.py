"""Which columns differ, and in what way."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from specmmd._compare.explain import evidence
from specmmd._compare.explain.details import describe
from specmmd._compare.explain.diagnosis import diagnose
from specmmd._compare.explain.layout import Layout
from specmmd._compare.tables.columns import Column
from specmmd._core.progress import tracked
from specmmd._core.types import Array, Floats
from specmmd._pooled.permutations import BinLabelings
from specmmd._pooled.run import Run

# Spread and shape are rarer findings than location, and start a little behind.
_HANDICAP = 0.25
_CHUNK = 128


def rank_columns(
    columns: Sequence[Column], starts: Array, names: list[Any], layout: Layout, run: Run
) -> pd.DataFrame:
    """A row for each column, in their order. ``starts`` says which features belong to each."""
    chunks = [starts[first : first + _CHUNK + 1] for first in range(0, len(columns), _CHUNK)]

    def strengths(labelings: BinLabelings) -> Floats:
        parts = tracked(
            "Each column", lambda one: _strengths(one, run, labelings, len(names)), chunks
        )
        return np.hstack(list(parts))

    observed, pvalues = evidence.adjusted_pvalues(strengths, run.resampling)

    def explain(index: int) -> tuple[str, str]:
        ways = diagnose(columns[index], layout, run) if pvalues[index] <= evidence.LEVEL else []
        details = (describe(columns[index], way, layout, names) for way in ways)
        return ", ".join(ways), "; ".join(filter(None, details))

    ways, details = zip(*tracked("Diagnoses", explain, range(len(columns))), strict=True)
    table = {"pvalue": pvalues, "evidence": observed, "kind": [one.kind for one in columns]}
    index = pd.Index([column.name for column in columns], name="column", tupleize_cols=False)
    return pd.DataFrame({**table, "difference": ways, "detail": details}, index)


def _strengths(starts: Array, run: Run, labelings: BinLabelings, group_count: int) -> Floats:
    shapes = labelings.scheme.blocks.orthonormal(run.column_sums[:, starts[0] : starts[-1]])
    squared = np.array([labelings.squared_components(shape) for shape in shapes])
    freedom = np.asarray(shapes.any(axis=1)) * (group_count - 1)
    found = []
    for first, last in pairwise((starts - starts[0]).tolist()):
        own, counts = squared[:, :, first:last], freedom[:, first:last]
        aspects = [
            evidence.strength(own[0].sum(axis=1), counts[0].sum()),
            evidence.strength(own[0].max(axis=1), group_count - 1) - np.log(last - first) / 3,
            evidence.strength(own[1, :, 0], counts[1, 0]) - _HANDICAP,
            evidence.strength(own[1:, :, 0].sum(axis=0), counts[1:, 0].sum()) - _HANDICAP,
        ]
        found.append(np.max(aspects, axis=0))
    return np.column_stack(found)
