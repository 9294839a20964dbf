"""Which rows to compare, with their groups and design, and which are left out."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from specmmd._core.design import Design
from specmmd._core.messages import InputError, Option, Phrase, Text
from specmmd._core.types import Array
from specmmd._tables import limits
from specmmd._tables.frames import Tables
from specmmd._tables.labels import as_labels
from specmmd._tables.text import listing, suggestion


@dataclass(frozen=True)
class Grouping:
    """The rows to compare, as positions in the stacked tables, sorted by group.

    ``crossed`` clusters were measured in several groups. Each is then a stratum of the design.
    """

    sizes: dict[Any, int]
    positions: Array
    design: Design
    design_keys: list[str]
    left_out: dict[Text, int]
    stratified: bool
    clustered: bool
    crossed: int

    @property
    def subjects(self) -> str:
        """What the test exchanges, in a word."""
        return "clusters" if self.clustered else "rows"

    @cached_property
    def groups(self) -> Array:
        return self.design.row_groups

    @cached_property
    def strata(self) -> Array:
        return self.design.row_strata


@dataclass(frozen=True)
class RowLabels:
    """Each row's group as its place in ``names``, or −1.

    ``design_labels`` has its stratum and cluster, if those were declared, and ``keys`` the columns
    that all these came from.
    """

    names: list[Any]
    codes: Array
    design_labels: dict[str, Array]
    keys: list[str]
    left_out: dict[Text, int]

    def without(self, reason: Text, rows: Array) -> "RowLabels":
        if not (count := int(np.sum((self.codes >= 0) & rows))):
            return self
        codes, left_out = np.where(rows, -1, self.codes), self.left_out | {reason: count}
        return replace(self, codes=codes, left_out=left_out)

    def sorted(self) -> tuple[Array, list[int]]:
        """The rows that have a group, in the order of the groups; and each group's size."""
        kept = np.flatnonzero(self.codes >= 0)
        sizes = np.bincount(self.codes[kept], minlength=len(self.names)).tolist()
        return kept[np.argsort(self.codes[kept], kind="stable")], sizes


def group_rows(tables: Tables, by: Any, groups: Any, strata: Any, clusters: Any) -> Grouping:
    labels = label_rows(tables, by, groups, strata, clusters)
    if by is not None and len(labels.names) > limits.MOST_GROUPS:
        raise InputError(
            Phrase(
                "{by} gives {:,} groups, above the limit of {}",
                len(labels.names),
                limits.MOST_GROUPS,
            ),
            Phrase("name another column, choose some with {groups}, or use screen"),
        )
    return make_grouping(labels)


def label_rows(tables: Tables, by: Any, groups: Any, strata: Any, clusters: Any) -> RowLabels:
    source = tables.annotations
    if by is None:
        codes = np.repeat(np.arange(len(tables.frames)), tables.lengths)
        found = RowLabels(tables.titles, codes, {}, [], {})
    else:
        keys, labels = source.labels("by", by)
        names, codes = name_groups(labels, groups, source.parts(keys[0]) if len(keys) == 1 else [])
        if len(names) < 2:
            given = f"a single group, {listing(names)}" if names else "no group"
            option = "by" if groups is None else "groups"
            raise InputError(Phrase("{} gives {}", Option(option), given), "two or more are needed")
        found = RowLabels(names, np.maximum(codes, 0), {}, keys, {})
        found = found.without("no group", labels.isna().to_numpy())
        found = found.without("a group that was not chosen", codes < 0)
    for option, given, one in [("strata", strata, "stratum"), ("clusters", clusters, "cluster")]:
        if given is not None:
            keys, labels = source.labels(option, given)
            design_labels = found.design_labels | {option: labels.to_numpy(object)}
            found = replace(found, design_labels=design_labels, keys=found.keys + keys)
            found = found.without(f"no {one}", labels.isna().to_numpy())
    return found if source is tables else replace(found, keys=[])


def make_grouping(labels: RowLabels) -> Grouping:
    """The rows that can be compared, with their design. Raises if the groups cannot be."""
    design_labels, names = dict(labels.design_labels), labels.names
    declared = "strata" in design_labels, "clusters" in design_labels
    crossed = (
        _split_crossed_clusters(design_labels, labels.codes) if "clusters" in design_labels else 0
    )

    def designed(labels: RowLabels) -> tuple[Array, list[int], Design]:
        positions, sizes = labels.sorted()
        _require_enough(names, sizes, limits.LEAST_ROWS, "rows")
        return (
            positions,
            sizes,
            Design.of(sizes, **{k: v[positions] for k, v in design_labels.items()}),
        )

    positions, sizes, design = designed(labels)
    if (alone := ~design.mixed()[design.row_strata]).any():
        what = (
            "a cluster that has no counterpart"
            if crossed
            else "a stratum that holds one group only"
        )
        labels = labels.without(what, np.isin(np.arange(len(labels.codes)), positions[alone]))
        positions, sizes, design = designed(labels)
    if design.has_clusters and design.labeling_count() < 2:
        _require_enough(names, np.bincount(design.groups).tolist(), 2, "clusters")
    named = dict(zip(names, sizes, strict=True))
    return Grouping(named, positions, design, labels.keys, labels.left_out, *declared, crossed)


def _split_crossed_clusters(design_labels: dict[str, Array], groups: Array) -> int:
    """Make each donor that is in several groups a stratum, and return their number.

    Its samples become the clusters.

    The other donors stay in their strata, where they are exchanged whole.
    """
    kept = groups >= 0
    donors, names = pd.factorize(design_labels["clusters"])
    samples = donors * (groups.max() + 1) + groups
    spans = np.bincount(np.unique(samples[kept]) // (groups.max() + 1), minlength=len(names))
    if not (crossed := spans > 1).any():
        return 0
    strata = (
        pd.factorize(design_labels["strata"])[0]
        if "strata" in design_labels
        else np.zeros(len(kept), int)
    )
    if (straddling := pd.Series(strata[kept]).groupby(donors[kept]).nunique() > 1).any():
        raise InputError(
            f"cluster {listing([names[straddling.idxmax()]])} has rows in more than one stratum",
            Phrase("merge those strata, or leave out {strata}"),
        )
    design_labels["strata"] = np.where(crossed[donors], strata.max() + 1 + donors, strata)
    design_labels["clusters"] = samples
    return int(crossed.sum())


def name_groups(
    labels: pd.Series, chosen: Any, source: list[pd.Series], option: str = "groups"
) -> tuple[list[Any], Array]:
    """The groups' names as the user has them, and each row's group, or −1."""
    found = labels.dropna().drop_duplicates()
    names = dict(zip(found, source[0].iloc[found.index].tolist() if source else found, strict=True))
    names = {text: text if isinstance(name, str) else name for text, name in names.items()}
    if chosen is None:
        values = pd.to_numeric(pd.Series(list(names), dtype=object), errors="coerce")
        wanted = sorted(names, key=str if values.hasnans else float)
    else:
        spelt = {str(name): text for text, name in names.items()}
        asked = as_labels(
            pd.Series([chosen] if isinstance(chosen, str) else list(chosen), dtype=object)
        )
        wanted = [text if text in names else spelt.get(text, text) for text in asked.fillna("")]
        for text in wanted:
            if text not in names:
                raise InputError(
                    Phrase("there is no group {!r} for {}", text, Option(option)),
                    suggestion(text, names),
                )
        wanted = list(dict.fromkeys(wanted))
    return [names[text] for text in wanted], pd.Index(wanted).get_indexer(labels)


def _require_enough(names: list[Any], counts: list[int], least: int, what: str) -> None:
    for name, count in zip(names, counts, strict=True):
        if count < least:
            raise InputError(
                f"too few {what}: {str(name)!r} has {count} to compare, and needs {least}",
                Phrase("leave it out, as with {groups}") if len(names) > 2 else "",
            )
