"""A comparison as text for a terminal, and as a record for JSON."""

import math
import textwrap
from typing import Any

import pandas as pd

from specmmd._compare.explain.findings import Findings
from specmmd._compare.present import words
from specmmd._compare.tables.text import shorten

_WIDTH = 100


def text(found: Findings) -> str:
    blocks = [f"{_wrap(words.headline(found))}\n{_wrap(words.size(found))}"]
    for sentence, header, rows in words.sections(found, most=12):
        widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in (header, *rows) if row]
        blocks.append("\n  ".join([_wrap(sentence), *lines]))
    if typical := words.typical(found):
        lines = [
            f"{shorten(name)}: {', '.join(shorten(label, 24) for label in rows.index)}"
            for name, rows in typical.items()
        ]
        blocks.append("\n  ".join(["Most typical rows:", *lines]))
    return "\n\n".join(blocks + [_wrap(f"Note: {note}") for note in found.notes])


def record(found: Findings) -> dict[str, Any]:
    columns = found.columns.rename(index=str).rename_axis("name").reset_index()
    return {
        "summary": words.headline(found),
        "pvalue": found.pvalue,
        "n_resamples": len(found.result.null_distribution),
        "sizes": {str(name): size for name, size in found.sizes.items()},
        "auc": found.auc,
        "auc_interval": list(found.auc_interval),
        "columns": _records(columns),
        "dependence": _records(words.dependent_pairs(found)),
        "group_pairs": _records(found.group_pairs),
        "typical": {
            str(name): [label if isinstance(label, int) else str(label) for label in rows.index]
            for name, rows in words.typical(found).items()
        },
        "set_aside": {str(name): reason for name, reason in found.set_aside.items()},
        "left_out": dict(found.left_out),
        "notes": list(found.notes),
    }


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    def plain(field: str, value: Any) -> Any:
        if field in ("pvalue", "evidence"):
            return float(value) if math.isfinite(value) else None
        return str(value)

    return [{k: plain(k, value) for k, value in row.items()} for row in table.to_dict("records")]


def _wrap(sentence: str) -> str:
    return textwrap.fill(sentence, _WIDTH, break_long_words=False, break_on_hyphens=False)
