"""A screen's table in words, as text for a terminal, and as records for JSON."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from specmmd._core.adjustment import ADJUSTMENTS
from specmmd._present.comparison_text import aligned, wrap
from specmmd._present.comparison_words import Section, counting
from specmmd._tables import shorten

CAPTION = (
    "The AUC is the chance of telling which of two unseen rows is from the group; 0.5 is guessing. "
    "Its 95% interval is not adjusted. Permuting stops once a discovery is certain, so the "
    "smallest p-values are upper bounds."
)


@dataclass(frozen=True)
class ScreenReport:
    """What `specmmd.screen` returned, and what it was asked."""

    table: pd.DataFrame
    adjust: str
    level: float
    reference: str
    notes: list[str]

    @property
    def discoveries(self) -> pd.DataFrame:
        return self.table[self.table["adjusted"] <= self.level]

    @property
    def keys(self) -> pd.DataFrame:
        """The columns that say which comparison a row is."""
        return self.table.iloc[:, : list(self.table).index("rows")]

    def headline(self) -> str:
        tested, found = int(self.table["pvalue"].count()), len(self.discoveries)
        rate = f"{ADJUSTMENTS[self.adjust].title} of {self.level:g}"
        sentence = (
            f"{found:,} of {counting(tested, 'comparison')} with {self.reference} "
            f"{'shows' if found == 1 else 'show'} a difference, at a {rate}."
        )
        untested = len(self.table) - tested
        return f"{sentence} {untested:,} more could not be tested." if untested else sentence

    def section(self) -> Section:
        """The last cell has the leading columns, and the note on a line of its own."""
        header = (*map(shorten, self.keys), "rows", "p", "adjusted", "AUC", "interval", "columns")
        rows = [
            (*map(shorten, keys), f"{row['rows']:,}", *_figures(row), _remarks(row))
            for keys, row in zip(self.keys.to_numpy(object), self._rows(), strict=True)
        ]
        return Section(self.headline(), header, tuple(rows))

    def text(self) -> str:
        headline, header, rows = self.section()
        table = "\n  ".join([wrap(headline) + "\n", *aligned(header, rows)])
        notes = [f"Note: {note}" for note in self.notes]
        return "\n\n".join([table, *map(wrap, [CAPTION, *notes])])

    def records(self) -> list[dict[str, Any]]:
        def value(cell: Any) -> Any:
            if isinstance(cell, list):
                return list(map(str, cell))
            if isinstance(cell, float):
                return cell if np.isfinite(cell) else None
            return cell if isinstance(cell, int | str) else str(cell)

        return [{str(key): value(cell) for key, cell in row.items()} for row in self._rows()]

    def _rows(self) -> list[dict[Any, Any]]:
        return self.table.to_dict("records")


def _figures(row: dict[str, Any]) -> tuple[str, ...]:
    if np.isnan(row["pvalue"]):
        return ("",) * 4
    interval = f"{row['auc_low']:.2f} to {row['auc_high']:.2f}"
    return f"{row['pvalue']:.2g}", f"{row['adjusted']:.3g}", f"{row['auc']:.2f}", interval


def _remarks(row: dict[str, Any]) -> str:
    columns = ", ".join(shorten(name, 24) for name in row["columns"])
    return "\n".join(filter(None, [columns, shorten(row["note"], 2000)]))
