"""A comparison's findings as sentences and small tables, for text and HTML alike."""

from typing import Any, NamedTuple

import pandas as pd

from specmmd._explain import LEVEL, STRICT_LEVEL, Findings
from specmmd._tables import listing, shorten


class Section(NamedTuple):
    sentence: str
    header: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()


def differs(found: Findings) -> bool:
    return found.pvalue <= LEVEL


def schema(found: Findings, most: int) -> list[str]:
    """The schema changes, which come before everything else."""
    lines = [f"Schema change: {change}." for change in found.schema_changes[:most]]
    more = len(found.schema_changes) - most
    return [*lines, f"And {counting(more, 'more schema change')}."] if more > 0 else lines


def headline(found: Findings) -> str:
    sizes = [f"{shorten(name)} ({size:,} rows)" for name, size in found.sizes.items()]
    groups = f"{', '.join(sizes[:-1])} and {sizes[-1]}"
    groups = groups if len(sizes) <= 6 else f"the {len(sizes)} groups"
    if not differs(found):
        covered, total = found.coverage
        return (
            f"There is no evidence of a difference between {groups} in the {covered:,} of "
            f"{counting(total, 'column')} whose values were compared: p = {found.pvalue:.3g}."
        )
    sentence = f"There is evidence of a difference between {groups}: p = {found.pvalue:.3g}."
    count = found._drawn
    if found.pvalue * (count + 1) < 1.5:
        continued = count > len(found.result.null_distribution)
        remedy = "going on for longer" if continued else "more resamples"
        sentence += f" That is the smallest p of {count:,} resamples; {remedy} could go lower."
    return sentence


def size(found: Findings) -> str:
    low, high = found.auc_interval
    return (
        f"Size: AUC {found.auc:.2f} (95% interval {low:.2f} to {high:.2f}), the chance of telling "
        "which of two unseen rows is from which group; 0.5 is guessing and 1 is certainty."
    )


def dependent_pairs(found: Findings) -> pd.DataFrame:
    """The pairs worth naming. Beside a difference in the columns, they must be clearer."""
    level = STRICT_LEVEL if (found.columns["pvalue"] <= LEVEL).any() else LEVEL
    return found.dependence[(found.dependence["pvalue"] <= level) & differs(found)]


def sections(found: Findings, most: int) -> list[Section]:
    """The findings as sentences, each with a table of up to ``most`` rows."""
    parts = [_columns(found, most)]
    if len(pairs := dependent_pairs(found)):
        sentence = f"The dependence differs in {counting(len(pairs), 'pair')} of columns"
        parts.append(_pairs(f"{sentence} (approximate)", pairs, most))
    if len(found.interaction) > (2 if len(pairs) else 0):
        names = listing(found.interaction)
        parts.insert(1, Section(f"The groups differ in how these columns combine: {names}."))
    if len(found.group_pairs) and differs(found):
        clear = found.group_pairs["pvalue"] <= LEVEL
        sentence = f"Pairs of groups that differ: {clear.sum()} of {len(clear)}"
        parts.append(_pairs(sentence, found.group_pairs, most))
    if found.set_aside:
        rows = [(shorten(name), shorten(why, 90)) for name, why in found.set_aside.items()]
        sentence = "Columns whose values are set aside"
        if any(name in found.columns.index for name in found.set_aside):
            sentence += " (traits such as missingness, repeats and length still count)"
        parts.append(_table(sentence, ("column", "reason"), rows, max(most, 50)))
    if found.left_out:
        reasons = ", ".join(f"{count:,} with {why}" for why, count in found.left_out.items())
        parts.append(Section(f"Rows left out: {reasons}."))
    return parts


def typical(found: Findings) -> dict[Any, pd.DataFrame]:
    """The typical rows, or none without evidence of a difference, since then they are noise."""
    return found.typical if differs(found) else {}


def _columns(found: Findings, most: int) -> Section:
    clear, total = found.columns[found.columns["pvalue"] <= LEVEL], len(found.columns)
    if clear.empty:
        sentence = f"No column differs detectably on its own ({total:,} compared)."
        if len(dependent_pairs(found)) or found.interaction:
            sentence += " Only the dependence between columns was found to differ."
        elif differs(found) and total > 1:
            sentence += " The difference is spread over many, or lies in how several combine."
        return Section(sentence)
    sentence = f"Columns that differ: {len(clear):,} of {total:,}, with adjusted p-values"
    if not differs(found):
        sentence += ". The overall test does not confirm them, so take them as leads"
    rows = [
        (
            shorten(row.Index),
            f"{row.pvalue:.3g}",
            f"{row.evidence:.1f}",
            row.difference,
            row.detail.replace("); ", ")\n"),
        )
        for row in clear.itertuples()
    ]
    return _table(sentence, ("column", "p", "evidence", "difference", "detail"), rows, most)


def _pairs(sentence: str, pairs: pd.DataFrame, most: int) -> Section:
    rows = [
        (shorten(first), shorten(second), "no shared stratum" if pd.isna(p) else f"{p:.3g}")
        for first, second, p in pairs[["first", "second", "pvalue"]].to_numpy(object)
    ]
    return _table(sentence, ("first", "second", "adjusted p"), rows, most)


def _table(sentence: str, header: tuple[str, ...], rows: list[Any], most: int) -> Section:
    cut = f"; the first {most}" if len(rows) > most else ""
    return Section(f"{sentence}{cut}:", header, tuple(rows[:most]))


def counting(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
