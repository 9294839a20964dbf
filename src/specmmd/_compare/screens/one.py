"""The work on one comparison of a screen. Each has its own random stream and its own features."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from specmmd._compare.analysis import affordable_landmarks, most_scored
from specmmd._compare.cluster_sizes import evened_rows
from specmmd._compare.explain import assumptions, margins, notes
from specmmd._compare.explain.evidence import LEVEL
from specmmd._compare.explain.folds import Folds
from specmmd._compare.explain.witness import Witness
from specmmd._compare.screens.blocks import Block, encode_blocks
from specmmd._compare.screens.plan import Pair, Plan
from specmmd._compare.tables.columns import Column
from specmmd._compare.tables.grouping import Grouping
from specmmd._compare.tables.selection import Selection
from specmmd._pooled.bins import deal
from specmmd._pooled.calibration import exact_pvalue, exceedances
from specmmd._pooled.permutations import PermutationScheme
from specmmd._pooled.run import Binned, feature_count, prepare
from specmmd._pooled.sequential import Bound, permute_until
from specmmd._pooled.stacked import Subset

_MOST_NAMED, _NAMED_IF_UNCLEAR = 5, 3
# With four times its rows on the other side, a group's AUC is nearly as precise as it can be.
_SCORED_PER_ROW, _LEAST_SCORED = 5, 400
_MOST_COLUMNS_FOR_TREES = 1000
# A comparison holds about this many bytes for each feature. Together they keep to a gigabyte.
_BYTES_PER_FEATURE, _MOST_BYTES = 50_000, 2**30
# With so few labelings, a p-value at its floor must not be left to chance.
_MOST_ENUMERATED = 4096


class Finding(NamedTuple):
    """What one comparison found, but for its p-value."""

    auc: float
    auc_low: float
    auc_high: float
    columns: list[Any]
    notes: list[str]


class Comparer:
    """Nothing is kept of a comparison but its answer: to go further, it is made anew."""

    def __init__(
        self, plan: Plan, selection: Selection, n_resamples: int, rng: np.random.Generator
    ) -> None:
        self._plan, self._columns, self._n_resamples = plan, selection.columns, n_resamples
        self._blocks = encode_blocks(plan, selection)
        self._seed = int(rng.integers(2**63))

    @property
    def most_at_once(self) -> int:
        widest = max(block.encoded.columns for block in self._blocks)
        return max(1, _MOST_BYTES // _BYTES_PER_FEATURE // feature_count(widest, 128))

    def examine(self, pair: Pair, promising: float) -> tuple[Bound, Finding]:
        """The p-value after the first permutations, the size, and where the difference lies.

        The slower parts are left out if the p-value is surely above ``promising``.
        """
        rng = np.random.default_rng([self._seed, *pair])
        block, grouping = self._blocks[pair.block], self._plan.grouping(pair, rng)
        binned, bound = self._test(block, grouping, 1, rng)
        if bound.final and bound.pvalue > promising:
            return bound, Finding(*self._size(block, grouping, False, rng), [], [])
        clear, leading = self._leading(block, grouping, binned)
        del binned
        found = list(self._notes(grouping, clear))
        if not clear and len(self._columns) > 1:
            found.append("No column differs clearly on its own.")
        names = list(dict.fromkeys(column.name for column in clear or leading))
        return bound, Finding(*self._size(block, grouping, True, rng), names, found)

    def pursue(self, pair: Pair, target: float) -> Bound:
        """The same test on the same permutations, and on more of them."""
        rng = np.random.default_rng([self._seed, *pair])
        return self._test(self._blocks[pair.block], self._plan.grouping(pair, rng), target, rng)[1]

    def _test(
        self, block: Block, grouping: Grouping, target: float, rng: np.random.Generator
    ) -> tuple[Binned, Bound]:
        rows, design = Subset(block.rows, grouping.positions), grouping.design
        binned, components, features = prepare(
            rows,
            design,
            self._n_resamples,
            affordable_landmarks(design, rows),
            rng,
            block.indicators_at(grouping.positions).sums,
            kept=evened_rows(design, rng),
        )
        if (scheme := binned.resampling.scheme).partitions() <= _MOST_ENUMERATED:
            return binned, Bound(exact_pvalue(components, features.weigh, scheme.every()), True)
        draws = exceedances(components, features.weigh, binned.resampling.unending())
        return binned, permute_until(draws, self._n_resamples, target)

    def _leading(
        self, block: Block, grouping: Grouping, binned: Binned
    ) -> tuple[list[Column], list[Column]]:
        """The first of the columns that differ, and the first few whether they do or not."""
        indicators = block.indicators_at(grouping.positions)
        evidence, pvalues = margins.column_pvalues(
            self._columns, block.encoded.starts, indicators, binned
        )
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

    def _notes(self, grouping: Grouping, clear: list[Column]) -> Iterator[str]:
        # Several groups on one side are unlike each other, which would pass for dependence.
        if len(self._plan.references) == 1:
            some = self._columns[: assumptions.MOST_COLUMNS]
            yield from assumptions.doubts([one.at(grouping.positions) for one in some], grouping)
        yield from notes.on_differing([one.at(grouping.positions) for one in clear], grouping)


def smallest_pvalue(grouping: Grouping) -> float:
    """One over the number of labelings that the design allows."""
    design = grouping.design
    subjects = deal(design, len(design.groups), np.random.default_rng(0))
    return 1 / PermutationScheme(subjects).partitions()
