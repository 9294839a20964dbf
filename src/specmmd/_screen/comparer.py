"""The work on one comparison of a screen. Each has its own random stream and its own features."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from specmmd._core.messages import Note
from specmmd._core.rows import Subset
from specmmd._core.stopping import SequentialPvalue
from specmmd._explain import (
    LEVEL,
    MOST_CHECKED_COLUMNS,
    Folds,
    Witness,
    column_pvalues,
    doubts,
    most_scored,
    on_differing,
)
from specmmd._pooled import (
    FOR_SCREENS,
    PooledRun,
    feature_count,
    landmarks_for_table,
    permutation_test,
)
from specmmd._screen.comparisons import ComparisonKey, ScreenPlan
from specmmd._screen.encoding import Block, encode_blocks
from specmmd._tables import Column, Grouping, SelectedColumns

_MOST_NAMED, _NAMED_IF_UNCLEAR = 5, 3
# With four times its rows on the other side, a group's AUC is nearly as precise as it can be.
_SCORED_PER_ROW, _LEAST_SCORED = 5, 400
_MOST_COLUMNS_FOR_TREES = 1000
# A comparison holds about this many bytes for each feature. Together they keep to a gigabyte.
_BYTES_PER_FEATURE, _MOST_BYTES = 50_000, 2**30


class Finding(NamedTuple):
    """What one comparison found, but for its p-value."""

    auc: float
    auc_low: float
    auc_high: float
    columns: list[Any]
    notes: list[Note]


class Comparer:
    """Nothing is kept of a comparison but its answer: to go further, it is made anew."""

    def __init__(
        self,
        plan: ScreenPlan,
        selection: SelectedColumns,
        n_resamples: int,
        rng: np.random.Generator,
    ) -> None:
        self._plan, self._columns, self._n_resamples = plan, selection.columns, n_resamples
        self._blocks = encode_blocks(plan, selection)
        self._seed = int(rng.integers(2**63))

    @property
    def most_at_once(self) -> int:
        widest = max(block.encoded.columns for block in self._blocks)
        return max(1, _MOST_BYTES // _BYTES_PER_FEATURE // feature_count(widest, 128))

    def examine(self, pair: ComparisonKey, promising: float) -> tuple[SequentialPvalue, Finding]:
        """The p-value after the first permutations, the size, and where the difference lies.

        The slower parts are left out if the p-value is surely above ``promising``.
        """
        rng = np.random.default_rng([self._seed, *pair])
        block, grouping = self._blocks[pair.block], self._plan.grouping(pair, rng)
        run = self._test(block, grouping, None, rng)
        bound = _pvalue(run)
        if bound.final and bound.pvalue > promising:
            return bound, Finding(*self._size(block, grouping, False, rng), [], [])
        clear, leading = self._leading(block, grouping, run)
        del run
        found = list(self._notes(grouping, clear))
        if not clear and len(self._columns) > 1:
            found.append(Note("No column differs clearly on its own."))
        names = list(dict.fromkeys(column.name for column in clear or leading))
        return bound, Finding(*self._size(block, grouping, True, rng), names, found)

    def pursue(self, pair: ComparisonKey, target: float) -> SequentialPvalue:
        """The same test on the same permutations, and on more of them."""
        rng = np.random.default_rng([self._seed, *pair])
        block, grouping = self._blocks[pair.block], self._plan.grouping(pair, rng)
        return _pvalue(self._test(block, grouping, target, rng))

    def _test(
        self, block: Block, grouping: Grouping, target: float | None, rng: np.random.Generator
    ) -> PooledRun:
        rows = Subset(block.rows, grouping.positions)
        return permutation_test(
            rows,
            grouping.design,
            FOR_SCREENS,
            self._n_resamples,
            rng,
            smallest_p=target,
            n_landmarks=landmarks_for_table(grouping.design, rows.columns),
            indicators=block.indicators_at(grouping.positions).codings(),
        )

    def _leading(
        self, block: Block, grouping: Grouping, run: PooledRun
    ) -> tuple[list[Column], list[Column]]:
        """The first of the columns that differ, and the first few whether they do or not."""
        indicators = block.indicators_at(grouping.positions)
        evidence, pvalues = column_pvalues(self._columns, block.encoded.starts, indicators, run)
        order = np.argsort(-evidence, kind="stable")[:_MOST_NAMED].tolist()
        clear = [self._columns[index] for index in order if pvalues[index] <= LEVEL]
        return clear, [self._columns[index] for index in order[:_NAMED_IF_UNCLEAR]]

    def _size(
        self, block: Block, grouping: Grouping, with_trees: bool, rng: np.random.Generator
    ) -> tuple[float, float, float]:
        enough = max(_SCORED_PER_ROW * np.bincount(grouping.groups).min(), _LEAST_SCORED)
        folds = Folds.draw(grouping.design, min(enough, most_scored(block.rows)), rng)
        folds = replace(folds, rows=grouping.positions[folds.rows])
        with_trees = with_trees and len(self._columns) <= _MOST_COLUMNS_FOR_TREES
        witness = Witness(block.rows, self._columns if with_trees else [], folds)
        auc, interval = folds.auc(witness.scores)
        # Rounded, so that complete separations tie.
        return round(auc, 12), *interval

    def _notes(self, grouping: Grouping, clear: list[Column]) -> Iterator[Note]:
        # Several groups on one side are unlike each other, which would pass for dependence.
        if len(self._plan.references) == 1:
            some = self._columns[:MOST_CHECKED_COLUMNS]
            yield from doubts([one.at(grouping.positions) for one in some], grouping)
        yield from on_differing([one.at(grouping.positions) for one in clear], grouping)


def _pvalue(run: PooledRun) -> SequentialPvalue:
    return SequentialPvalue(run.calibration.pvalue, run.calibration.drawn, run.calibration.final)
