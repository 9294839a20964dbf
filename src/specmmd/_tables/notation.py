"""How a table writes its numbers and dates: what the user says, and what its own cells show."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from specmmd._core.messages import InputError, Option, Phrase
from specmmd._tables.text import TEXT, matches

_ROWS_LOOKED_AT = 2000
# A mark is surely decimal if it could not group thousands, or if it follows marks that do.
_DECIMAL = r"-?(?:\d*[{0}](?:\d\d?|\d{{4,}})|(?:0|\d{{4,}})[{0}]\d+|\d+(?:[{1}]\d{{3}})+[{0}]\d+)"
_ABOVE_12 = "(?:1[3-9]|2[0-9]|3[01])"


@dataclass(frozen=True)
class Notation:
    """A column that can be read in two ways is read as the rest of its table is."""

    table: pd.DataFrame
    decimal: str | None = None
    thousands: str | None = None
    date_format: str | None = None
    na_values: Sequence[str] = ()

    @cached_property
    def shown_decimal(self) -> str | None:
        return self._only({".": _DECIMAL.format(".", ","), ",": _DECIMAL.format(",", ".")})

    @cached_property
    def shown_order(self) -> str | None:
        """Whether dates start with the day, ``dm``, or with the month, ``md``."""
        day, year = _ABOVE_12, r"[./-]\d{4}(?:[ T].*)?"
        return self._only({"dm": rf"{day}[./-]\d\d?{year}", "md": rf"\d\d?[./-]{day}{year}"})

    @property
    def semicolons(self) -> bool:
        """Files are separated by semicolons where the comma is the decimal mark."""
        return bool(self.table.attrs.get("separator") == ";")

    def _only(self, patterns: dict[str, str]) -> str | None:
        head = self.table.iloc[:_ROWS_LOOKED_AT, :500]
        texts = [one for _, one in head.items() if pd.api.types.infer_dtype(one) == "string"]
        if not texts:
            return None
        cells = pd.concat(texts).astype(TEXT)
        seen = [name for name, pattern in patterns.items() if matches(cells, pattern).any()]
        return seen[0] if len(seen) == 1 else None


def notations(
    frames: Sequence[pd.DataFrame], na_values: Any = (), **by_table: Any
) -> list[Notation]:
    """Each option but ``na_values`` is one string, or a list with one for each table."""
    words = na_values if pd.api.types.is_list_like(na_values) else [na_values]
    options: list[dict[str, Any]] = [{"na_values": tuple(map(str, words))} for _ in frames]
    for name, given in by_table.items():
        values = list(given) if isinstance(given, list | tuple) else [given]
        if len(values) not in (1, len(frames)):
            raise InputError(Phrase("give {} once, or once for each table", Option(name)))
        for index, own in enumerate(options):
            value = own[name] = values[index % len(values)]
            if name == "decimal" and value not in (None, ".", ","):
                raise InputError(Phrase("{decimal} is {!r}", value), "give a point or a comma")
            if not isinstance(value, str | None):
                raise InputError(Phrase("{} is {!r}", Option(name), value), "it must be a string")
    return [Notation(frame, **own) for frame, own in zip(frames, options, strict=True)]
