"""What a reader has to know before trusting a comparison."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from specmmd._core.messages import Note, Phrase
from specmmd._core.types import Array, Floats
from specmmd._explain import dependence, group_pairs
from specmmd._pooled import PooledRun
from specmmd._tables import (
    Column,
    Grouping,
    NumberColumn,
    SelectedColumns,
    Trait,
    is_sorted,
    listing,
    looks_like_time,
)


def on_differing(differing: Sequence[Column], grouping: Grouping) -> Iterator[Note]:
    doubtful: dict[str, list[Any]] = {}
    for column in differing:
        if column.trait in (None, Trait.PATTERN) and (reason := _caution(column, grouping)):
            doubtful.setdefault(reason, []).append(column.name)
    for reason, names in doubtful.items():
        yield Note(
            f"{listing(names)}{' each' if len(names) > 1 else ''} {reason}.",
            Phrase(
                "If it merely records how or when the groups were made, it is no finding: leave it "
                "out with {ignore}."
            ),
        )


def on_guesses(selection: SelectedColumns) -> Iterator[Note]:
    if selection.guessed:
        names = listing(selection.guessed, 4)
        yield Note("", Phrase("To compare the values of {} after all, use {keep}.", names))


def on_selection(selection: SelectedColumns) -> Iterator[Note]:
    yield from on_guesses(selection)
    if len(selection.columns) > dependence.MOST_COLUMNS:
        yield Note(f"Pairs of columns are examined only up to {dependence.MOST_COLUMNS} columns.")


def on_design(grouping: Grouping, run: PooledRun, highest_auc: float) -> Iterator[Note]:
    if complaint := run.too_coarse(grouping.subjects):
        yield Note(Phrase("{};", complaint.cause), Phrase("{}.", complaint.remedy))
    if highest_auc < 0.5:
        yield Note(
            "The AUC is below guessing.",
            Phrase(
                "That happens when the groups share rows or are matched; if so, remove the shared "
                "rows, or name the pairs with {strata}."
            ),
        )
    design = grouping.design
    if grouping.crossed:
        yield Note(
            f"{grouping.crossed:,} clusters occur in more than one group, so the groups are "
            f"compared within each. The {len(design.groups):,} samples count alike."
        )
    elif grouping.clustered or grouping.stratified:
        kinds = [f"strata ({design.strata.max() + 1:,})"] if grouping.stratified else []
        if grouping.clustered:
            kinds.append(f"clusters ({len(design.groups):,}, each counting alike)")
        yield Note(f"The test and the interval allow for {' and '.join(kinds)}.")
    if len(grouping.sizes) > group_pairs.MOST_GROUPS:
        yield Note(f"Pairs of groups are tested only up to {group_pairs.MOST_GROUPS} groups.")


def on_sampling(grouping: Grouping, run: PooledRun, scored: int) -> Iterator[Note]:
    """Notes on the rows that were drawn for the test, and the ``scored`` ones for the AUC."""
    groups, bins = grouping.groups, run.bins
    if run.equalised:
        yield Note(
            "The clusters' sizes differ by group, which would pass for a difference in the rows. "
            f"To even them out, the test drew {len(bins.rows):,} of the {len(groups):,} at random."
        )
    elif len(bins.rows) < 0.99 * len(groups):
        yield Note(
            f"The test drew {len(bins.rows):,} of the {len(groups):,} rows at random. The rest "
            "have no counterparts in other groups, and would add next to nothing."
        )
    if scored < len(groups):
        yield Note(
            f"The AUC, the typical rows and the plots rest on {scored:,} rows drawn at random."
        )


def _caution(column: Column, grouping: Grouping) -> str:
    """Why a difference in this column may come from how the groups were made, if it may."""
    present = ~np.isnan(column.values)
    values, groups = column.values[present], grouping.groups[present]
    if _hardly_mixed(values, groups, grouping.strata[present]):
        return "separates the groups completely, or nearly"
    if looks_like_time(column):
        return "looks like a time"
    in_order = isinstance(column, NumberColumn) and is_sorted(values, groups)
    return "follows the order of the rows" if in_order else ""


def _hardly_mixed(values: Floats, groups: Array, strata: Array) -> bool:
    """Whether, in order of value within strata, the group changes far less often than by chance."""
    shuffled = np.random.default_rng(0).permutation(len(values))[:100_000]
    values, groups, strata = values[shuffled], groups[shuffled], strata[shuffled]
    fewest = len(np.unique(strata * (groups.max(initial=0) + 1) + groups)) - len(np.unique(strata))
    by_value, by_chance = (
        np.sum((np.diff(groups[order]) != 0) & (np.diff(strata[order]) == 0)) - fewest
        for order in (np.lexsort((values, strata)), np.argsort(strata, kind="stable"))
    )
    return bool(by_value < 0.15 * by_chance)
