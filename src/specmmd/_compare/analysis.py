"""A comparison from end to end: the test, and then its explanation."""

from typing import Any

import numpy as np
import pandas as pd

from specmmd._compare.cluster_sizes import evened_rows
from specmmd._compare.explain import assumptions, dependence, group_pairs, margins, notes
from specmmd._compare.explain.evidence import LEVEL
from specmmd._compare.explain.folds import Folds
from specmmd._compare.explain.layout import Layout
from specmmd._compare.explain.record import ComparisonRecord, Preview
from specmmd._compare.explain.witness import Witness
from specmmd._compare.tables.columns import Column
from specmmd._compare.tables.encoding import encode
from specmmd._compare.tables.frames import Tables
from specmmd._compare.tables.grouping import Grouping
from specmmd._compare.tables.indicators import Indicators
from specmmd._compare.tables.selection import Selection
from specmmd._core.types import Floats
from specmmd._pooled.design import Design
from specmmd._pooled.run import Run, default_landmarks, run
from specmmd._pooled.stacked import Rows
from specmmd._pooled.summary import result_of

_MOST_SCORED = 20_000
_TYPICAL = 5
# Rows × features × landmarks. Indicators make a table wide, and gain little from more landmarks.
_MOST_WORK = 3 * 10**10
# A column with less evidence than this cannot account for a clear AUC.
_WEAK_EVIDENCE = 4


class Analysis:
    """The pooled test of the selected columns. `explain` adds everything else, at more cost."""

    def __init__(
        self,
        grouping: Grouping,
        selection: Selection,
        n_resamples: int,
        smallest_p: float | None,
        rng: np.random.Generator,
    ) -> None:
        self._grouping, self._selection, self._rng = grouping, selection, rng
        self._rows = encode(selection.columns)
        self._indicators = Indicators.of(selection.columns, selection.shuffled)
        kept = evened_rows(grouping.design, rng)
        self._evened = kept is not None
        self.test = run(
            self._rows,
            grouping.design,
            n_resamples,
            affordable_landmarks(grouping.design, self._rows),
            rng,
            categories=self._indicators.sums,
            kept=kept,
            smallest_p=smallest_p,
        )
        self.resampling = self.test.resampling.reaching(smallest_p)

    def explain(self, tables: Tables) -> ComparisonRecord:
        grouping, selection, test, rng = self._grouping, self._selection, self.test, self._rng
        columns, rows, layout = selection.columns, self._rows, Layout(grouping.design)
        ranked, leading = margins.rank_columns(
            columns, rows.starts, self._indicators, grouping, layout, test
        )
        differing = leading[: np.count_nonzero(ranked["pvalue"] <= LEVEL)]
        pairs = dependence.rank_pairs([one for one in columns if not one.trait], layout, test)
        folds = Folds.draw(grouping.design, most_scored(rows), rng)
        witness = Witness(rows, columns, folds)
        auc, interval = folds.auc(witness.scores)
        unexplained = interval[0] > 0.5 and ranked["evidence"].max() < _WEAK_EVIDENCE
        unexplained = unexplained and test.calibration.pvalue <= LEVEL
        return ComparisonRecord(
            test.calibration.pvalue,
            grouping.sizes,
            auc,
            interval,
            columns=ranked,
            dependence=pairs,
            group_pairs=group_pairs.compare_pairs(
                rows, self._indicators, grouping, test.resampling.n_resamples, rng
            ),
            typical=_typical(tables, grouping, folds, witness.scores),
            witness=_witness_table(tables, grouping, folds, witness.scores),
            set_aside=selection.set_aside,
            left_out=grouping.left_out,
            notes=(
                *assumptions.doubts(columns, grouping),
                *notes.on_design(grouping, self.resampling, interval[1]),
                *notes.on_sampling(grouping, test.bins, self._evened, len(folds.rows)),
                *notes.on_differing(differing, grouping),
                *notes.on_selection(selection),
            ),
            result=result_of(test, grouping.design, list(grouping.sizes.values())),
            _preview=_preview(leading, pairs, folds, test),
            _drawn=test.calibration.drawn,
            schema_changes=selection.schema_changes,
            coverage=(selection.covered, selection.total),
            interaction=witness.interacting(auc, rng) if unexplained else [],
        )


def affordable_landmarks(design: Design, rows: Rows) -> int:
    affordable = max(128, _MOST_WORK // (len(design.subjects) * rows.columns))
    return min(default_landmarks(design, rows.columns), affordable)


def most_scored(rows: Rows) -> int:
    """How many rows the witness is fitted to, at most."""
    return min(_MOST_SCORED, 2**23 // rows.columns)


def _preview(ranked: list[Column], pairs: pd.DataFrame, folds: Folds, test: Run) -> Preview:
    names = [*pairs["first"][:1], *pairs["second"][:1]]
    pair = [column.at(folds.rows) for column in ranked if column.name in names]
    leading = [column.at(folds.rows) for column in ranked[:6]]
    return Preview(folds.groups, leading, pair, test.calibration.statistics)


def _typical(
    tables: Tables, grouping: Grouping, folds: Folds, scores: Floats
) -> dict[Any, pd.DataFrame]:
    typical = {}
    for group, name in enumerate(grouping.sizes):
        own = np.flatnonzero(folds.groups == group)
        best = own[np.argsort(-scores[own, group], kind="stable")[:_TYPICAL]]
        typical[name] = tables.rows(grouping.positions[folds.rows[best]])
    return typical


def _witness_table(
    tables: Tables, grouping: Grouping, folds: Folds, scores: Floats
) -> pd.DataFrame:
    positions, names = grouping.positions[folds.rows], list(grouping.sizes)
    table = pd.DataFrame(scores, tables.index(positions), [f"like {name}" for name in names])
    table.insert(0, "group", pd.Index(names, tupleize_cols=False)[folds.groups].to_numpy())
    return table.iloc[np.argsort(positions)]
