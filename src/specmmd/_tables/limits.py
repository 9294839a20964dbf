"""How large a comparison may be. docs/compare.md states these."""

from specmmd._core.messages import InputError

MOST_ROWS = 20_000_000
MOST_COLUMNS = 25_000
MOST_SPARSE_COLUMNS = 65_000
MOST_CELLS = 250_000_000
MOST_CATEGORIES = 100_000
MOST_GROUPS = 100
MOST_COMPARISONS = 100_000
LONGEST_CELL = 2**27
LEAST_ROWS = 4


def require_within(name: str, rows: int, columns: int, stored: int | None = None) -> None:
    """Of a sparse table, only the ``stored`` cells count."""
    if stored is None:
        widest, cells, counted = MOST_COLUMNS, rows * columns, "cells"
    else:
        widest, cells, counted = MOST_SPARSE_COLUMNS, stored, "stored cells"
    for count, most, what in [
        (columns, widest, "columns"),
        (rows, MOST_ROWS, "rows"),
        (cells, MOST_CELLS, counted),
    ]:
        if count > most:
            raise InputError(f"{name}: more than the limit of {most:,} {what}", "take a part")
