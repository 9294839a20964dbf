"""What a reader has to know before trusting a comparison."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from specmmd._compare.explain import dependence, group_pairs
from specmmd._compare.explain.evidence import LEVEL
from specmmd._compare.tables.columns import Column
from specmmd._compare.tables.screening import caution, is_a_guess
from specmmd._compare.tables.study import Study
from specmmd._compare.tables.text import listing
from specmmd._pooled.run import Run


def on_columns(
    columns: Sequence[Column], pvalues: pd.Series, set_aside: dict[Any, str], study: Study
) -> Iterator[str]:
    doubtful: dict[str, list[str]] = {}
    for column, pvalue in zip(columns, pvalues, strict=True):
        if pvalue <= LEVEL and (reason := caution(column, study)):
            doubtful.setdefault(reason, []).append(column.name)
    for reason, names in doubtful.items():
        yield (
            f"{listing(names)}{' each' * (len(names) > 1)} {reason}. If it merely records how or "
            "when the groups were made, it is no finding: leave it out with ignore=."
        )
    if guessed := [name for name, reason in set_aside.items() if is_a_guess(reason)]:
        yield f"To compare {listing(guessed, 4)} after all, use keep=."
    if len(columns) > dependence.MOST_COLUMNS:
        yield f"Pairs of columns are examined only up to {dependence.MOST_COLUMNS} columns."


def on_rows(study: Study, run: Run, scored: int, highest_auc: float) -> Iterator[str]:
    """``scored`` rows have a witness score."""
    if complaint := run.resampling.too_coarse("clusters" if study.clustered else "rows"):
        yield f"{complaint[0].upper()}{complaint[1:]}."
    if highest_auc < 0.5:
        yield (
            "The AUC is below guessing. That happens when the groups share rows or are matched; "
            "if so, remove the shared rows, or name the pairs with strata=."
        )
    groups = study.groups
    if study.clustered or study.stratified:
        kinds = [f"strata ({study.design.strata.max() + 1:,})"] * study.stratified
        kinds += [f"clusters ({len(study.design.groups):,}, each counting alike)"] * study.clustered
        yield f"The test and the interval allow for {' and '.join(kinds)}."
    if len(run.bins.rows) < 0.99 * len(groups):
        yield (
            f"The test drew {len(run.bins.rows):,} of the {len(groups):,} rows at random. The rest "
            "have no counterparts in other groups, and would add next to nothing."
        )
    if scored < len(groups):
        yield f"The AUC, the typical rows and the plots rest on {scored:,} rows drawn at random."
    if len(study.sizes) > group_pairs.MOST_GROUPS:
        yield f"Pairs of groups are tested only up to {group_pairs.MOST_GROUPS} groups."
