"""Comparing people's own tables: whether the groups differ, how much, and where."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from specmmd import pooled
from specmmd._compare.explain import dependence, group_pairs, margins, notes, witness
from specmmd._compare.explain.findings import Findings, Glimpse
from specmmd._compare.explain.folds import Folds
from specmmd._compare.explain.layout import Layout
from specmmd._compare.present import plain
from specmmd._compare.tables import screening
from specmmd._compare.tables.columns import Column
from specmmd._compare.tables.encoding import Encoded
from specmmd._compare.tables.frames import Tables
from specmmd._compare.tables.study import Study, arrange
from specmmd._core import checks
from specmmd._core.execution import serial_blas
from specmmd._core.types import Floats, Seed
from specmmd._pooled.run import Run, default_landmarks, run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Comparison", "compare"]

_MOST_SCORED = 20_000
_TYPICAL = 5
# Rows × features × landmarks. Indicators make a table wide, and gain little from more landmarks.
_MOST_WORK = 3 * 10**10


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Findings):
    """What `compare` found. Print it, or show it in Jupyter.

    Attributes
    ----------
    pvalue
        The one overall p-value, which is exact for the columns that were compared.
    sizes
        Each group's number of rows.
    auc, auc_interval
        How often the witness function ranks a group's row above another's, on rows that it was not
        fitted to, and a 95% interval. 0.5 is chance and 1 is complete separation.
    columns
        By column, the most different first: ``pvalue``, adjusted over the columns; ``evidence``,
        about a z-score; ``kind``; and for those that differ, ``difference`` and ``detail``.
    dependence
        Pairs of columns, ``first`` and ``second``, by how much their dependence differs, with
        ``evidence`` and an approximate ``pvalue`` that is adjusted over the pairs.
    group_pairs
        The same for pairs of groups, when there are three or more.
    typical
        For each group, those of your rows that the witness finds most typical of it.
    witness
        By your own index, each scored row's ``group``, and how far it looks ``like`` each group.
    set_aside, left_out
        The columns that took no part, with the reason; the rows that took none, counted by reason.
    notes
        Cautions, as sentences.
    result
        The pooled test's own `Result`.

    Examples
    --------
    >>> found = compare({"age": range(0, 90, 3)}, {"age": range(60, 120, 2)}, rng=0)
    >>> found.sizes, found.columns.loc["age", "detail"]
    ({'a': 30, 'b': 30}, 'median 43.5 vs 89')
    >>> found.to_dict()["pvalue"], found.to_html()[:15], len(found.plot().axes)
    (0.001, '<!doctype html>', 5)
    """

    def __repr__(self) -> str:
        return plain.text(self)

    def to_dict(self) -> dict[str, Any]:
        """The findings as strings, numbers, lists and dictionaries, ready for JSON."""
        return plain.record(self)

    def to_html(self) -> str:
        """A whole page with the plots inside it, which needs no other file and no network."""
        from specmmd._compare.present.page import page

        return page(self, whole=True)

    def plot(self) -> "Figure":
        """The null distribution, the evidence by scale, the witness, and the leading columns."""
        from specmmd._compare.present.plots import figure

        return figure(self)

    def _repr_html_(self) -> str:
        from specmmd._compare.present.page import page

        return page(self, whole=False)


@serial_blas()
def compare(
    a: Any,
    b: Any = None,
    *more: Any,
    by: Any = None,
    groups: Sequence[Any] | None = None,
    strata: Any = None,
    clusters: Any = None,
    ignore: Any = (),
    keep: Any = (),
    categorical: Any = (),
    n_resamples: int | None = 999,
    rng: Seed = None,
) -> Comparison:
    """Compare two or more tables, or the groups of one, and say where they differ.

    Columns are matched by name. Numbers, categories, booleans, dates and missing values all take
    part; constants, identifiers and free text are set aside and listed. The rows must be
    independent, apart from what ``strata`` and ``clusters`` declare.

    Parameters
    ----------
    a, b, *more
        pandas or Polars frames, or arrays. With ``by``, one table.
    by
        The column that gives each row's group. Like ``strata`` and ``clusters``, it may also be a
        list of columns, or an array with a label for each row.
    groups
        With ``by``, the groups to compare, in this order. Otherwise, names for the tables.
    strata
        The column of batches or pairs. Groups are compared within each.
    clusters
        The column of donors, or of whatever else the rows come from and lies in one group.
    ignore
        Columns to leave out.
    keep
        Columns to compare although they look like identifiers, row numbers or free text.
    categorical
        Columns to treat as categories, whatever they look like.
    n_resamples
        The number of permutations B; the smallest p-value is 1/(B + 1).
    rng
        A seed or a NumPy ``Generator``.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> table = pd.DataFrame({"arm": ["control", "treated"] * 100, "age": rng.normal(50, 9, 200)})
    >>> table["pain"] = rng.normal(5 - (table["arm"] == "treated"), 1)
    >>> found = compare(table, by="arm", rng=0)
    >>> found.pvalue, found.columns["difference"].to_dict()
    (0.001, {'pain': 'location', 'age': ''})
    """
    count, generator = checks.resample_count(n_resamples), checks.generator(rng)
    given = [a] if b is None and not more else [a, b, *more]
    tables = Tables(given, _titles(len(given), by, groups))
    study = arrange(tables, by, groups, strata, clusters)
    columns, set_aside = screening.choose(tables, study, ignore, keep, categorical)
    rows = Encoded(columns)
    affordable = max(128, _MOST_WORK // (len(study.positions) * rows.columns))
    done = run(
        rows, study.design, count, min(default_landmarks(study.design), affordable), generator
    )
    if complaint := done.resampling.too_coarse("clusters" if study.clustered else "rows"):
        warnings.warn(complaint, stacklevel=3)

    layout = Layout(study.design)
    ranked = margins.rank_columns(columns, rows.starts, list(study.sizes), layout, done)
    order = np.argsort(-ranked["evidence"].to_numpy(), kind="stable")
    pairs = dependence.rank_pairs(columns, layout, done)
    folds = Folds.draw(study.design, min(_MOST_SCORED, 2**23 // rows.columns), generator)
    scores = witness.held_out_scores(rows, folds)
    auc, interval = folds.auc(scores)
    return Comparison(
        done.calibration.pvalue,
        study.sizes,
        auc,
        interval,
        columns=ranked.iloc[order],
        dependence=pairs,
        group_pairs=group_pairs.compare_pairs(rows, study, count, generator),
        typical=_typical(tables, study, folds, scores),
        witness=_witness_table(tables, study, folds, scores),
        set_aside=set_aside,
        left_out=study.left_out,
        notes=(
            *notes.on_rows(study, done, len(folds.rows), interval[1]),
            *notes.on_columns(columns, ranked["pvalue"], set_aside, study),
        ),
        result=pooled._result(done, study.design, list(study.sizes.values())),
        _glimpse=_glimpse([columns[index] for index in order], pairs, folds, done),
    )


def _titles(count: int, by: Any, groups: Sequence[Any] | None) -> list[Any]:
    if (by is None) == (count == 1):
        raise ValueError("give two or more tables, or else one and its column of groups as by=")
    if by is not None:
        return ["the table"]
    if groups is None:
        return list(ascii_lowercase[:count]) if count <= 26 else list(range(1, count + 1))
    if not isinstance(groups, list | tuple) or not len(groups) == len(set(groups)) == count:
        raise ValueError(f"without by=, groups= names the tables; list {count} different names")
    return list(groups)


def _glimpse(ranked: list[Column], pairs: pd.DataFrame, folds: Folds, done: Run) -> Glimpse:
    names = [*pairs["first"][:1], *pairs["second"][:1]]
    pair = [column.at(folds.rows) for column in ranked if column.name in names]
    leading = [column.at(folds.rows) for column in ranked[:6]]
    return Glimpse(folds.groups, leading, pair, done.calibration.statistics)


def _typical(tables: Tables, study: Study, folds: Folds, scores: Floats) -> dict[Any, pd.DataFrame]:
    typical = {}
    for group, name in enumerate(study.sizes):
        own = np.flatnonzero(folds.groups == group)
        best = own[np.argsort(-scores[own, group], kind="stable")[:_TYPICAL]]
        typical[name] = tables.rows(study.positions[folds.rows[best]])
    return typical


def _witness_table(tables: Tables, study: Study, folds: Folds, scores: Floats) -> pd.DataFrame:
    positions, names = study.positions[folds.rows], list(study.sizes)
    table = pd.DataFrame(scores, tables.index(positions), [f"like {name}" for name in names])
    table.insert(0, "group", pd.Index(names, tupleize_cols=False)[folds.groups].to_numpy())
    return table.iloc[np.argsort(positions)]
