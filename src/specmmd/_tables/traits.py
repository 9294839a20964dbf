"""What can still be compared about a column whose values are set aside.

A trait must stay the same when identifiers or times simply continue.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from specmmd._core.types import Array, Floats
from specmmd._tables.columns import CategoryColumn, Column, NumberColumn, RepeatsColumn, Trait
from specmmd._tables.text import TEXT, matches, replaced

_CHARACTERS = {"letters": r"\pL", "digits": r"\d", "markup": "[<>{}]", "non-ASCII": r"[^\x00-\x7f]"}


def missingness(column: Column) -> Column:
    return CategoryColumn(column.name, column.values * 0, ["present"], trait=Trait.MISSINGNESS)


def common_values(column: Column) -> Column:
    """The values that stand far out from the rest in number, such as `unknown` or a stuck clock."""
    codes = pd.factorize(column.values)[0]
    counts = np.bincount(codes[codes >= 0])
    common = np.flatnonzero(counts >= max(8, len(codes) / 200, 10 * np.median(counts)))[:20]
    kept = np.isin(codes, common)
    if not isinstance(column, CategoryColumn):
        kept &= len(counts) > counts.sum() / 4
    # The values stay as they are, so that they can be named; all the others become one.
    return replace(column, cells=np.where(kept, column.values, np.nan), trait=Trait.COMMON_VALUES)


def repeats(column: Column, groups: Array, shuffled: Array) -> Column:
    """Whether a row's value has occurred before, with the rows in the random order ``shuffled``.

    That needs no groups, and so keeps the test exact. But where the groups list the same things,
    as row numbers that start again do, only a repeat within a group says anything.
    """
    codes = pd.factorize(column.values)[0]
    within = codes * (groups.max() + 1) + groups
    keys = within if _shared_between_groups(codes, within, groups) else codes
    repeated = np.empty(len(codes))
    repeated[shuffled] = pd.Index(keys[shuffled]).duplicated()
    repeated *= codes >= 0
    return RepeatsColumn(column.name, repeated, ["no", "yes"], column.values, trait=Trait.REPEATS)


def of_identifiers(column: Column) -> Iterator[Column]:
    """The length, and the pattern, in which u00017 and x5 are both a9."""
    if not isinstance(column, CategoryColumn):
        digits = np.floor(np.log10(np.maximum(np.abs(column.values), 1))) + 1
        if (np.diff(np.unique(digits[~np.isnan(digits)])) > 1).any():
            yield NumberColumn(column.name, digits, trait=Trait.LENGTH)
        return
    text = pd.Series(column.categories, dtype=TEXT)
    patterns = replaced(replaced(text, r"\pL+", "a"), r"\d+", "9")
    # A hash mixes letters and digits at random, or by the time when it was made.
    hashed = matches(patterns, "(?s:.*(?:a9a|9a9).*)") | matches(text, "[0-9a-fA-F]{12,}")
    if hashed.mean() > 0.3:
        yield _of_text(column, Trait.LENGTH, text.str.len())
        yield _of_text(column, Trait.PATTERN, replaced(patterns, "[a9]+", "x"))
        return
    rest = replaced(text, r"\d+", "").str.len()
    if _grow_by_counting(text, (text.str.len() - rest).to_numpy(int)):
        yield _of_text(column, Trait.LENGTH_WITHOUT_DIGITS, rest)
    else:
        yield _of_text(column, Trait.LENGTH, text.str.len())
    yield _of_text(column, Trait.PATTERN, patterns)


def of_free_text(column: CategoryColumn) -> Iterator[Column]:
    """The length, and which kinds of character there are."""
    text = pd.Series(column.categories, dtype=TEXT)
    lengths, rest = text.str.len(), replaced(text, r"\d+", "").str.len()
    # In text made from a template, the width of a running number would be all that varies.
    if rest.nunique() < min(10, lengths.nunique()):
        yield _of_text(column, Trait.LENGTH_WITHOUT_DIGITS, rest)
    else:
        yield _of_text(column, Trait.LENGTH, lengths)
    has = [matches(text, f"(?s:.*{pattern}.*)") for pattern in _CHARACTERS.values()]
    names = [
        " + ".join(name for bit, name in enumerate(_CHARACTERS) if code >> bit & 1) or "signs"
        for code in range(2 ** len(has))
    ]
    codes = 2 ** np.arange(len(has)) @ np.array(has)
    yield CategoryColumn(column.name, _by_row(column, codes), names, trait=Trait.PATTERN)


def _of_text(column: CategoryColumn, trait: Trait, by_category: pd.Series) -> Column:
    if trait != Trait.PATTERN:
        return NumberColumn(column.name, _by_row(column, by_category), trait=trait)
    codes, patterns = pd.factorize(by_category, sort=True)
    return CategoryColumn(column.name, _by_row(column, codes), patterns.tolist(), trait=trait)


def _by_row(column: CategoryColumn, by_category: Array) -> Floats:
    return np.r_[np.asarray(by_category, float), np.nan][column.codes()]


def _grow_by_counting(text: pd.Series, digits: Array) -> bool:
    """Whether the numbers of digits could be a counter's: none is skipped, few are padded."""
    widths = np.unique(digits[digits > 0])
    if len(widths) < 2:
        return False
    padded = matches(text, r"(?s:(?:.*\D)?0\d+\D*)") & matches(text, r"(?s:\D*\d+\D*)")
    return bool((np.diff(widths) == 1).all() and (digits[padded] == widths[0]).all())


def _shared_between_groups(codes: Array, within: Array, groups: Array) -> bool:
    """Whether repeated values lie in several groups far more often than chance would have it."""
    present = codes >= 0
    counts = np.bincount(codes[present])
    spread = np.bincount(pd.unique(within[present]) // (groups.max() + 1))[counts > 1] > 1
    shares = np.bincount(groups[present]) / present.sum()
    sizes, places = np.unique(counts[counts > 1], return_inverse=True)
    chances = (1 - (shares ** sizes[:, None]).sum(axis=1))[places]
    return bool(spread.sum() - chances.sum() > 4 * np.sqrt(np.sum(chances * (1 - chances))))
