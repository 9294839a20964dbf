"""From files to frames, typed columns and a design. Nothing here tests anything."""

from specmmd._tables.columns import (
    CategoryColumn,
    Column,
    DateColumn,
    EmbeddingColumn,
    NumberColumn,
    RepeatsColumn,
    Trait,
    categories_of,
    owners,
    unit_of,
)
from specmmd._tables.encoding import Encoded, encode, scaled
from specmmd._tables.frames import ROW_NAMES, Tables
from specmmd._tables.grouping import Grouping, RowLabels, arrange, label_rows, lay_out, name_groups
from specmmd._tables.indicators import Indicators, find_spikes, is_multiple, rounding_steps
from specmmd._tables.labels import as_labels
from specmmd._tables.limits import MOST_COMPARISONS
from specmmd._tables.numbers import CLOCK
from specmmd._tables.reading import Dialect, read, share_names
from specmmd._tables.roles import is_sorted, looks_like_time
from specmmd._tables.selection import SelectedColumns, select
from specmmd._tables.sparse import SparseCells
from specmmd._tables.text import listing, shorten, tidy_name

__all__ = [
    "CLOCK",
    "MOST_COMPARISONS",
    "ROW_NAMES",
    "CategoryColumn",
    "Column",
    "DateColumn",
    "Dialect",
    "EmbeddingColumn",
    "Encoded",
    "Grouping",
    "Indicators",
    "NumberColumn",
    "RepeatsColumn",
    "RowLabels",
    "SelectedColumns",
    "SparseCells",
    "Tables",
    "Trait",
    "arrange",
    "as_labels",
    "categories_of",
    "encode",
    "find_spikes",
    "is_multiple",
    "is_sorted",
    "label_rows",
    "lay_out",
    "listing",
    "looks_like_time",
    "name_groups",
    "owners",
    "read",
    "rounding_steps",
    "scaled",
    "select",
    "share_names",
    "shorten",
    "tidy_name",
    "unit_of",
]
