"""A comparison as HTML."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from specmmd._core.names import abbreviator
from specmmd._explain import Findings
from specmmd._present import comparison_plots as plots
from specmmd._present import comparison_words as words
from specmmd._present import html
from specmmd._tables import tidy_name

_MOST_CELLS_ACROSS = 8


def page(found: Findings, *, whole: bool) -> str:
    """A whole document, or a fragment for a notebook."""
    return html.fill(
        "comparison_page.html",
        whole=whole,
        differs=words.differs(found),
        schema=words.schema(found, most=200 if whole else 20),
        headline=words.headline(found),
        size=words.size(found),
        notes=found.notes,
        sections=words.sections(found, most=200 if whole else 15),
        typical=list(_listed_rows(found)),
        panels=plots.panels(found),
        method=found.result.method,
    )


def _listed_rows(found: Findings) -> Iterator[words.Section]:
    short, ranked = abbreviator(found.sizes), list(found.columns.index)
    if len(misplaced := found.out_of_place):
        sentence = f"The rows of {short(misplaced['group'].iloc[0])} that are most out of place"
        blamed = dict.fromkeys([*misplaced["column"].dropna(), *ranked])
        yield _rows(sentence, found._clearest_out_of_place, blamed)
    for name, rows in words.typical(found).items():
        yield _rows(f"The rows that most set {short(name)} apart", rows, ranked)


def _rows(sentence: str, rows: pd.DataFrame, ranked: Iterable[Any]) -> words.Section:
    """Some rows, cut to the first column, which is often their name, and the first ``ranked``."""
    rank = {tidy_name(column).casefold(): place for place, column in enumerate(ranked)}
    places = [rank.get(tidy_name(column).casefold(), len(rank)) for column in rows.columns]
    order = sorted(range(len(places)), key=lambda index: (index > 0, places[index]))
    headings, rows = rows.columns, rows.iloc[:, order[:_MOST_CELLS_ACROSS]]
    label, heading = abbreviator(rows.index), abbreviator(headings)
    columns = [map(label, rows.index), *(_cells(column) for _, column in rows.items())]
    if len(order) > _MOST_CELLS_ACROSS:
        sentence += f", in {_MOST_CELLS_ACROSS} of their {len(order):,} columns"
    return words.Section(sentence, ("row", *map(heading, rows)), tuple(zip(*columns, strict=True)))


def _cells(column: pd.Series) -> list[str]:
    texts = [f"{value:.6g}" if isinstance(value, float) else str(value) for value in column]
    return list(map(abbreviator(texts), texts))
