"""Which rows to compare, with their groups and design, and which are left out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from specmmd._compare.tables import limits
from specmmd._compare.tables.frames import Tables
from specmmd._compare.tables.labels import as_labels
from specmmd._compare.tables.text import listing, suggestion
from specmmd._core.types import Array
from specmmd._pooled.design import Design


@dataclass(frozen=True)
class Grouping:
    """The rows to compare, as positions in the stacked tables, sorted by group.

    ``crossed`` clusters were measured in several groups. Each is then a stratum of the design.
    """

    sizes: dict[Any, int]
    positions: Array
    design: Design
    design_keys: list[str]
    left_out: dict[str, int]
    stratified: bool
    clustered: bool
    crossed: int

    @cached_property
    def groups(self) -> Array:
        return self.design.row_groups

    @cached_property
    def strata(self) -> Array:
        return self.design.row_strata


def arrange(tables: Tables, by: Any, groups: Any, strata: Any, clusters: Any) -> Grouping:
    keys: list[str] = []
    left_out: dict[str, int] = {}
    kept = np.ones(sum(tables.lengths), bool)

    def leave_out(reason: str, rows: Any) -> None:
        if count := int(np.sum(kept & rows)):
            left_out[reason] = count
            kept[rows] = False

    if by is None:
        names, codes = tables.titles, np.repeat(np.arange(len(tables.frames)), tables.lengths)
    else:
        keys, labels = tables.labels("by", by)
        names, codes = _name_groups(labels, groups, tables.parts(keys[0]) if len(keys) == 1 else [])
        leave_out("no group", labels.isna().to_numpy())
        leave_out("a group that was not chosen", codes < 0)
    layout = {}
    for option, given, one in [("strata", strata, "stratum"), ("clusters", clusters, "cluster")]:
        if given is not None:
            more, labels = tables.labels(option, given)
            keys, layout[option] = keys + more, labels.to_numpy(object)
            leave_out(f"no {one}", labels.isna().to_numpy())
    crossed = _split_crossed_clusters(layout, codes, kept) if clusters is not None else 0

    def lay_out() -> tuple[Array, list[int], Design]:
        positions = np.flatnonzero(kept)[np.argsort(codes[kept], kind="stable")]
        sizes = np.bincount(codes[kept], minlength=len(names)).tolist()
        _require_enough(names, sizes, limits.LEAST_ROWS, "rows")
        return positions, sizes, Design.of(sizes, **{k: v[positions] for k, v in layout.items()})

    positions, sizes, design = lay_out()
    if (alone := ~design.mixed()[design.row_strata]).any():
        what = (
            "a cluster that has no counterpart"
            if crossed
            else "a stratum that holds one group only"
        )
        leave_out(what, np.isin(range(len(kept)), positions[alone]))
        positions, sizes, design = lay_out()
    _require_enough(names, np.bincount(design.groups).tolist(), 2, "clusters")
    named = dict(zip(names, sizes, strict=True))
    declared = strata is not None, clusters is not None
    return Grouping(named, positions, design, keys, left_out, *declared, crossed)


def _split_crossed_clusters(layout: dict[str, Array], groups: Array, kept: Array) -> int:
    """Make each donor that is in several groups a stratum, with its samples as the clusters.

    The other donors stay in their strata, where they are exchanged whole.
    """
    donors, names = pd.factorize(layout["clusters"])
    samples = donors * (groups.max() + 1) + groups
    spans = np.bincount(np.unique(samples[kept]) // (groups.max() + 1), minlength=len(names))
    if not (crossed := spans > 1).any():
        return 0
    strata = pd.factorize(layout["strata"])[0] if "strata" in layout else np.zeros(len(kept), int)
    if (straddling := pd.Series(strata[kept]).groupby(donors[kept]).nunique() > 1).any():
        raise ValueError(
            f"cluster {listing([names[straddling.idxmax()]])} has rows in more than one stratum; "
            "merge those strata, or leave out strata="
        )
    layout["strata"] = np.where(crossed[donors], strata.max() + 1 + donors, strata)
    layout["clusters"] = samples
    return int(crossed.sum())


def _name_groups(
    labels: pd.Series, chosen: Any, source: list[pd.Series]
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
                raise ValueError(
                    f"there is no group {text!r} for groups=; {suggestion(text, names)}"
                )
        wanted = list(dict.fromkeys(wanted))
    if len(wanted) < 2:
        option, only = "by" if chosen is None else "groups", f"a single group, {listing(wanted)}"
        raise ValueError(
            f"{option}= gives {only if wanted else 'no group'}; two or more are needed"
        )
    if len(wanted) > limits.MOST_GROUPS:
        raise ValueError(
            f"by= gives {len(wanted):,} groups, above the limit of {limits.MOST_GROUPS}; "
            "name another column, or choose some with groups="
        )
    return [names[text] for text in wanted], pd.Index(wanted).get_indexer(labels)


def _require_enough(names: list[Any], counts: list[int], least: int, what: str) -> None:
    for name, count in zip(names, counts, strict=True):
        if count < least:
            remedy = "; leave it out, as with groups=" * (len(names) > 2)
            raise ValueError(
                f"too few {what}: {str(name)!r} has {count} to compare, and needs {least}{remedy}"
            )
