"""How large a comparison may be. docs/compare.md states these."""

MOST_ROWS = 20_000_000
MOST_COLUMNS = 25_000
MOST_CELLS = 250_000_000
MOST_CATEGORIES = 100_000
MOST_GROUPS = 100
LEAST_ROWS = 4


def require_within(name: str, rows: int, columns: int) -> None:
    for count, most, what in [
        (columns, MOST_COLUMNS, "columns"),
        (rows, MOST_ROWS, "rows"),
        (rows * columns, MOST_CELLS, "cells"),
    ]:
        if count > most:
            raise ValueError(f"{name}: more than the limit of {most:,} {what}; take a part")
