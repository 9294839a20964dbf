"""The standings as one compact table for a paper."""

import re
from collections.abc import Mapping, Sequence, Set
from typing import Any

import pandas as pd

from specmmd.experiments._analysis.export import escape_latex

_CAPTION = (
    "Mean power at level 0.05, with the half-width of its 95\\% interval. Under each suite is its "
    "number of problems. A rank, in parentheses, is 1 plus the number of methods that are "
    "significantly better on the same samples. Bold is rank 1 on a whole suite. The last columns "
    "give the mean place by power on the single problems, the worst shortfall in power against the "
    "best method, the type-I error, and the processor seconds of one test."
)
_PARTIAL = (
    "A power in italics is over only as many problems as its superscript says; two methods are "
    "compared on those that both ran."
)
_UNRANKED = "A method is not ranked unless it passes the nulls."
_TIMED_HERE = "$^*$Timed on another machine than the others."


def compact_table(
    table: pd.DataFrame,
    counts: Mapping[str, int],
    summary: str,
    order: Sequence[str],
    repetitions: Set[int],
) -> str:
    """A row for each method: its power and rank in each suite, then the ``summary`` suite's."""
    rows = {(row.method, row.suite): row for row in table.itertuples()}
    top = ["", *(_over_two(_text(suite.capitalize())) for suite in counts)]
    bottom = ["Method", *(_over_two(f"({count})") for count in counts.values())]
    lines = [
        r"\toprule",
        _line([*top, "Mean", "Short-", "Type-I", "Time"]),
        _line([*bottom, "rank", "fall", "error", "(s)"]),
        r"\midrule",
    ]
    is_long = table["label"].str.len().max() > 16
    for method in order:
        last = rows[method, summary]
        cells = [rf"\raggedright {_text(last.label)}" if is_long else _text(last.label)]
        for suite, count in counts.items():
            cells += _power_and_rank(rows[method, suite], count)
        cells += [_number(last.mean_rank, ".1f"), _number(last.shortfall, ".2f")]
        cells += [_number(last.size, ".3f"), _seconds(last.seconds, last.timed_here)]
        lines.append(_line(cells))
    extremes = " to ".join(map(str, sorted({min(repetitions), max(repetitions)})))
    caption = [_CAPTION, f"Repetitions of each problem: {extremes}."]
    if table["ran"].lt(table["suite"].map(counts)).any():
        caption.append(_PARTIAL)
    if (table["power"].notna() & table["rank"].isna()).any():
        caption.append(_UNRANKED)
    if summary == "all" and "held-out" in counts:
        caption.append("The last columns leave out the held-out problems.")
    if table["timed_here"].any():
        caption.append(_TIMED_HERE)
    columns = (
        "@{}"
        + (f"p{{{max(15 - 2 * len(counts), 7)}em}}" if is_long else "l")
        + "l@{\\,}r" * len(counts)
        + "rrrr@{}"
    )
    start = [r"% Needs \usepackage{booktabs}.", r"\begin{table}", r"\centering"]
    start += [rf"\caption{{{' '.join(caption)}}}", r"\label{tab:leaderboard}", r"\smallskip"]
    start += [r"\footnotesize" if len(counts) < 4 else r"\scriptsize"]
    start += [r"\setlength{\tabcolsep}{2.5pt}", r"\renewcommand{\arraystretch}{1.15}"]
    start += [rf"\begin{{tabular}}{{{columns}}}"]
    return "\n".join([*start, *lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])


def _power_and_rank(row: Any, count: int) -> list[str]:
    if not row.ran:
        return ["--", ""]
    power, superscript = _number(row.power, ".2f"), ""
    if row.ran < count:
        power, superscript = rf"\mathit{{{power}}}", f"^{{{row.ran}}}"
    elif row.rank == 1:
        power = rf"\mathbf{{{power}}}"
    radius = _number((row.high - row.low) / 2, ".2f")
    return [rf"${power}{superscript}_{{\pm{radius}}}$", f"({_number(row.rank, '.0f')})"]


def _seconds(seconds: float, timed_here: bool) -> str:
    text = "$<$.001" if seconds < 0.001 else _number(seconds, ".3f" if seconds < 0.1 else ".2f")
    return text + r"\rlap{$^*$}" if timed_here else text


def _number(value: float, layout: str) -> str:
    return "--" if pd.isna(value) else re.sub(r"^0\.", ".", format(value, layout))


def _text(words: str) -> str:
    """On one line, and with a question mark for what pdfLaTeX cannot set."""
    return re.sub("[^ -~À-ÏÑ-Ýß-ïñ-ýÿ–—‘’“”]", "?", escape_latex(" ".join(words.split())))


def _over_two(heading: str) -> str:
    return rf"\multicolumn{{2}}{{c}}{{{heading}}}"


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
