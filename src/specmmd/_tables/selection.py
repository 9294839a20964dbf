"""Choosing what to compare about each column, with the reason for whatever is set aside."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from pyarrow import ArrowException

from specmmd._core.messages import InputError, Phrase
from specmmd._core.names import abbreviator
from specmmd._core.progress import tracked
from specmmd._core.types import Array
from specmmd._tables import embeddings, limits, roles, traits
from specmmd._tables.columns import (
    CategoryColumn,
    Column,
    EmbeddingColumn,
    NumberColumn,
    categories_of,
)
from specmmd._tables.frames import ROW_NAMES, Tables
from specmmd._tables.grouping import Grouping
from specmmd._tables.interpretation import interpret
from specmmd._tables.sparse import SparseCells
from specmmd._tables.text import listing, shorten


@dataclass(frozen=True)
class SelectedColumns:
    """``columns`` are in the order of their names, so that the tables' own order changes nothing.

    ``guessed`` names those set aside for how they look, where the user may know better. Of the
    ``total`` number of columns, ``covered`` have had their values compared. ``shuffled`` is a
    random order of the rows, for choices that must not depend on their groups.
    """

    columns: list[Column]
    set_aside: dict[Any, str]
    schema_changes: list[str]
    guessed: list[Any]
    covered: int
    total: int
    shuffled: Array


class _Choice(NamedTuple):
    columns: list[Column]
    reason: str = ""
    change: str = ""
    guessed: bool = False
    covered: bool = False


def select(
    tables: Tables,
    grouping: Grouping,
    ignore: Any,
    keep: Any,
    categorical: Any,
    rng: np.random.Generator,
) -> SelectedColumns:
    shuffled = rng.permutation(len(grouping.positions))
    ignored = set(tables.find("ignore", ignore))
    declared = set(tables.find("categorical", categorical))
    kept = declared | set(tables.find("keep", keep))
    keys = [key for key in tables.names if key not in grouping.design_keys]
    if len(tables.frames) > 1 and all(map(tables.lacking, keys)):
        headers = zip(tables.titles, tables.frames, strict=True)
        shown = "; ".join(f"{title} has {listing(frame.columns, 4)}" for title, frame in headers)
        raise InputError(f"the tables have no shared columns to compare: {shown}")
    if tables.sparse and declared:
        raise InputError(
            "a large sparse matrix holds numbers alone", Phrase("leave out {categorical}")
        )

    places = np.full(sum(tables.lengths), -1, np.int32)
    places[grouping.positions] = np.arange(len(shuffled))
    by_table = np.split(places, np.cumsum(tables.lengths)[:-1])

    def choose(key: str) -> _Choice:
        name = tables.names[key]
        if key in ignored:
            return _Choice([], "ignored on request")
        if lacking := tables.lacking(key):
            reason = f"not in {', '.join(map(shorten, lacking))}"
            # Whether a file has names for its rows is a matter of how it was saved.
            return _Choice([], reason, "" if name in ROW_NAMES else f"is {reason}")
        if tables.sparse:
            cells = SparseCells(tables.stored(key), by_table, len(shuffled))
            if not cells.varies():
                return _Choice([], "constant", covered=True)
            return _Choice([NumberColumn(name, cells)], covered=True)
        try:
            whole, change, comparable = interpret(
                name, tables.parts(key), tables.titles, tables.notations, key in declared
            )
        except (UnicodeError, ArrowException):
            return _Choice([], "neither numbers, dates nor text")
        column = whole.at(grouping.positions)
        if not comparable:
            return _Choice(_varying([traits.missingness(column)]), "its type differs", change)
        if not _varying([column]):
            reason = "empty" if np.isnan(column.values).all() else "constant"
            return _Choice([], reason, change, covered=True)
        measured = key in kept or isinstance(column, EmbeddingColumn)
        if not measured and (role := roles.role(column, whole.values, grouping.groups)):
            substitutes = _varying(_traits(column, role, grouping.groups, shuffled))
            flaw = embeddings.why_no_embedding(tables.parts(key))
            return _Choice(substitutes, flaw or role, change, guessed=not flaw)
        if (count := len(categories_of(column))) > limits.MOST_CATEGORIES:
            raise InputError(
                f"column {shorten(name)!r} has {count:,} categories, above "
                f"the limit of {limits.MOST_CATEGORIES:,}",
                Phrase("merge some, or pass it to {ignore}"),
            )
        return _Choice([column], "", change, covered=True)

    by_key = dict(zip(keys, tracked("Columns", choose, keys), strict=True))
    choices = {tables.names[key]: choice for key, choice in by_key.items()}
    short = abbreviator(choices)
    changes = [f"{short(name)!r} {one.change}" for name, one in choices.items() if one.change]
    columns = [column for key in sorted(by_key) for column in by_key[key].columns]
    if not columns:
        reasons = [f"{shorten(name)}: {one.change or one.reason}" for name, one in choices.items()]
        shown = "; ".join(reasons[:5]) or "there are none"
        raise InputError(f"no column is left to compare ({shown})")
    return SelectedColumns(
        columns,
        {name: one.reason for name, one in choices.items() if one.reason},
        changes,
        [name for name, one in choices.items() if one.guessed],
        sum(one.covered for one in choices.values()),
        len(choices),
        shuffled,
    )


def _traits(column: Column, role: str, groups: Array, shuffled: Array) -> list[Column]:
    found = [traits.missingness(column), traits.common_values(column)]
    # How often a time repeats depends on how many rows share a period.
    if role != roles.TIME and (role != roles.COUNTER or _unique_in_a_group(column, groups)):
        found.append(traits.repeats(column, groups, shuffled))
    # What stands in for a missing value has no length or pattern worth comparing.
    usual = replace(column, cells=np.where(np.isnan(found[1].values), column.values, np.nan))
    usual, shapes = usual.at(np.arange(len(groups))), []
    if role == roles.FREE_TEXT and isinstance(usual, CategoryColumn):
        shapes = list(traits.of_free_text(usual))
    elif role == roles.IDENTIFIER and column.name not in ROW_NAMES:
        shapes = list(traits.of_identifiers(usual))
    found += [one for one in shapes if np.nanmin(one.values) < np.nanmax(one.values)]
    return [trait.at(np.arange(len(groups))) for trait in found]


def _unique_in_a_group(column: Column, groups: Array) -> bool:
    parts = np.split(column.values, np.flatnonzero(np.diff(groups)) + 1)
    return any(len(np.unique(part, equal_nan=False)) == len(part) for part in parts)


def _varying(columns: list[Column]) -> list[Column]:
    def varies(values: Array) -> bool:
        missing = np.isnan(values)
        return not missing.all() and bool(missing.any() or (values != values[0]).any())

    return [column for column in columns if varies(column.values)]
