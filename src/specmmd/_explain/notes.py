"""What a reader has to know before trusting a comparison."""

from collections.abc import Iterator, Sequence

import pandas as pd

from specmmd._core.pooling.run import Run
from specmmd._explain import dependence, group_pairs
from specmmd._explain.evidence import LEVEL
from specmmd._tables.columns import Column
from specmmd._tables.screening import caution
from specmmd._tables.study import Study
from specmmd._tables.text import listing


def notes(
    columns: Sequence[Column], ranked: pd.DataFrame, study: Study, run: Run, scored: int
) -> Iterator[str]:
    """``ranked`` is in the order of ``columns``, and ``scored`` rows have a witness score."""
    if complaint := run.exchange.too_coarse("clusters" if study.clustered else "rows"):
        yield f"{complaint[0].upper()}{complaint[1:]}."
    doubtful: dict[str, list[str]] = {}
    groups = study.groups
    for column, pvalue in zip(columns, ranked["pvalue"], strict=True):
        if pvalue <= LEVEL and (reason := caution(column, groups)):
            doubtful.setdefault(reason, []).append(column.name)
    for reason, names in doubtful.items():
        yield (
            f"{listing(names)}{' each' * (len(names) > 1)} {reason}. If it merely records how or "
            "when the groups were made, it is no finding: leave it out with ignore=."
        )
    if study.clustered or study.stratified:
        kinds = [f"{study.design.strata.max() + 1:,} strata"] * study.stratified
        kinds += [f"{len(study.design.groups):,} whole clusters"] * study.clustered
        yield f"The test and the interval allow for {' and '.join(kinds)}."
    if len(run.bins.rows) < 0.99 * len(groups):
        yield (
            f"The test drew {len(run.bins.rows):,} of the {len(groups):,} rows at random. The rest "
            "have no counterparts in other groups, and would add next to nothing."
        )
    if scored < len(groups):
        yield f"The AUC, the typical rows and the plots rest on {scored:,} rows drawn at random."
    if len(columns) > dependence.MOST_COLUMNS:
        yield f"Pairs of columns are examined only up to {dependence.MOST_COLUMNS} columns."
    if len(study.sizes) > group_pairs.MOST_GROUPS:
        yield f"Pairs of groups are tested only up to {group_pairs.MOST_GROUPS} groups."
