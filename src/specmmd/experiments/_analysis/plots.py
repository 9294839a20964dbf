"""Power curves from a tidy table."""

import math
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from specmmd._style import COLOURS
from specmmd.experiments._analysis import published as record
from specmmd.experiments._analysis.captions import caption, describe, heading
from specmmd.experiments._analysis.comparisons import select
from specmmd.experiments._analysis.drawing import GUIDE, STYLE
from specmmd.experiments.units import ALPHA, Problem

_RULES = {"bonferroni": ("o", ", Bonferroni"), "fuse": ("s", ", fuse"), "single": ("^", "")}
_RULES["as-published"] = ("x", ", the authors' rule")
_FLAT: Any = {"linestyle": "-.", "linewidth": 0.9}
# From here on nearly every row has an orthant to itself, whichever sample it is in.
_TOO_WIDE_FOR_KS = 50
Legend = dict[str, Any]


@mpl.rc_context({**STYLE, "text.parse_math": False})
def plot_power(
    table: pd.DataFrame,
    *,
    title: str = "",
    x: str | None = None,
    panels: Sequence[str] | None = None,
    colour: Sequence[str] | None = None,
    columns: int | None = None,
    rules: Sequence[str] = (),
    all_rules: bool = False,
    published: str | None = None,
    log_x: bool = False,
    y_label: str = "Power",
    y_limit: float = 1,
) -> Figure:
    """Draw power, with its 95% interval and the level, for each method in the table.

    Parameters
    ----------
    table
        From `run`, `Study.run` or `Results.table`.
    title
        Shown above the panels. The legend gives the shared settings and the repetitions.
    x
        The column on the x axis; by default each problem's difficulty. A method that
        lacks it is drawn as a horizontal line.
    panels
        The columns that split the figure; by default whatever else tells the problems apart. A
        method that lacks one of them appears in each panel.
    colour
        The columns that tell curves apart; by default the method and its remaining settings.
    columns
        How many panels stand side by side.
    rules, all_rules
        The decision rules to draw for the methods that have several, or else all of them. By
        default each method has its main rule.
    published
        The experiment whose published values to mark.
    log_x, y_label, y_limit
        The scale of the x axis, and the label and the upper end of the y axis.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from specmmd.experiments import Results, plot_power
    >>> len(plot_power(Results("results/reference").table("watson")).axes)
    2
    """
    if not all_rules:
        chosen = table["rule"].isin([*rules, "single"]) if rules else table["main"]
        table = table[chosen]
    table = table.assign(label=table["legend"]) if "legend" in table else table
    names = list(table.columns)
    axes_used = {x} if x else set(map(_difficulty, table["problem"]))
    if panels is None:
        panels = _varying(table, [n for n in names[: names.index("method")] if n not in axes_used])
    if colour is None:
        settings = names[names.index("label") + 1 : names.index("rule")]
        colour = ["label", *(n for n in settings if n not in {*panels, *axes_used})]
    table = table.assign(curve=_curve_names(table, colour, panels))
    # Curves that differ in their rule alone share a name; the legend adds the rule.
    keys = table["curve"] + (table["rule"] if all_rules else "")
    curves = keys.unique()
    ranks = keys.map({curve: rank for rank, curve in enumerate(curves)})
    # Curves are nudged apart by a point or so, or equal ones would hide each other.
    table = table.assign(
        colour=[COLOURS[rank % len(COLOURS)] for rank in ranks],
        nudge=(ranks - (len(curves) - 1) / 2) * min(1.6, 7 / len(curves)),
    )

    parts = _split(table, panels)
    columns = min(columns or (2 if len(parts) == 4 else 3), len(parts))
    rows = math.ceil(len(parts) / columns)
    width = max(3.3 * columns, 7.5)
    figure = Figure(figsize=(width, 2.6 * rows + 1.2), layout="constrained")
    legend: Legend = {}
    for index, (values, part) in enumerate(parts):
        axes = figure.add_subplot(rows, columns, index + 1, title=describe(values))
        across = x or _difficulty(part["problem"].iloc[0])
        _draw_curves(axes, part, across, legend)
        _draw_published(axes, part, across, published, legend)
        axes.axhline(ALPHA, **GUIDE)
        axes.set(xlabel=heading(across), ylim=(-0.03 * y_limit, 1.03 * y_limit))
        axes.set_ylabel(y_label if index % columns == 0 else "")
        _set_ticks(axes, part[across].dropna().astype(float).unique(), log_x)
    legend[f"level {ALPHA}"] = Line2D([], [], **GUIDE)
    legend = dict(sorted(legend.items(), key=lambda entry: entry[1].axes is None))
    figure.legend(
        legend.values(),
        legend,
        loc="outside lower center",
        ncols=int(width / 3.2),
        frameon=False,
        title=caption(table),
        title_fontsize=7.5,
    )
    if title:
        figure.suptitle(title)
    return figure


def _difficulty(problem: str) -> str:
    return Problem.registry[problem].difficulty


def _varying(table: pd.DataFrame, names: Sequence[str]) -> list[str]:
    return [name for name in names if table[name].nunique(dropna=False) > 1]


def _curve_names(table: pd.DataFrame, colour: Sequence[str], panels: Sequence[str]) -> pd.Series:
    """Name each curve by what sets it apart from the others of its method."""
    names = pd.Series("", index=table.index)
    for _, rows in table.groupby("label") if "label" in colour else [(None, table)]:
        parts = [part for _, part in _split(rows, panels)]
        shown = [n for n in colour if n == "label" or any(_varying(part, [n]) for part in parts)]
        records = rows[shown or list(colour)].to_dict("records")
        names[rows.index] = list(map(describe, records))
    return names


def _split(table: pd.DataFrame, panels: Sequence[str]) -> list[tuple[dict[str, Any], pd.DataFrame]]:
    parts: list[tuple[dict[str, Any], pd.DataFrame]] = [({}, table)]
    for name in panels:
        parts = [
            ({**values, name: value}, part[part[name].isna() | part[name].isin([value])])
            for values, part in parts
            for value in list(part[name].dropna().unique()) or [None]
        ]
    return parts


def _draw_curves(axes: Axes, table: pd.DataFrame, x: str, legend: Legend) -> None:
    for (curve, colour, label, rule), rows in table.groupby(
        ["curve", "colour", "label", "rule"], sort=False
    ):
        if rows[x].isna().all():
            for row in rows.itertuples():
                axes.axhline(row.power, color=colour, **_FLAT)
                axes.axhspan(row.low, row.high, color=colour, alpha=0.07, linewidth=0)
            legend[label] = Line2D([], [], color="0.3", **_FLAT)
            continue
        rows = rows.assign(at=rows[x].astype(float)).sort_values("at")
        nudged = offset_copy(
            axes.transData, axes.get_figure(root=True), rows["nudge"].iloc[0], 0, "points"
        )
        axes.update_datalim(rows[["at", "power"]].to_numpy(float))
        line: Any = {"color": colour, "transform": nudged}
        bars = rows["at"], rows["low"], rows["high"]
        marker, suffix = _RULES.get(rule, ("D", f", {rule}"))
        style: Any = {**line, "marker": marker, "markersize": 3.5, "linewidth": 1.3}
        if rule == "as-published":
            style |= {"linestyle": (0, (4, 2)), "linewidth": 0.9}
            if "as_published_resamples" in rows:
                suffix += f" at B = {rows[['resamples', 'as_published_resamples']].iloc[0].min()}"
        if _is_powerless(rows):
            line["color"] = style["color"] = "0.65"
            suffix += f": little or no power from d = {_TOO_WIDE_FOR_KS} on"
        (legend[curve + suffix],) = axes.plot(rows["at"], rows["power"], **style)
        axes.vlines(*bars, **line, linewidth=1)


def _is_powerless(rows: pd.DataFrame) -> bool:
    if "dimension" not in rows or set(rows["method"]) != {"ks"}:
        return False
    return bool((rows["dimension"].astype(float) >= _TOO_WIDE_FOR_KS).all())


def _draw_published(
    axes: Axes, table: pd.DataFrame, x: str, experiment: str | None, legend: Legend
) -> None:
    for number in record.published(experiment or "").itertuples():
        if set(number.where) <= set(table):
            for row in select(table, **number.where).to_dict("records"):
                marker = "x" if number.source.startswith("Schrab") else "+"
                style: Any = {"marker": marker, "linestyle": "", "markersize": 8}
                axes.plot(row[x], number.power, color=row["colour"], zorder=5, **style)
                name = f"{row['label'].partition(' (')[0]}, as {number.source} report it"
                legend[name] = Line2D([], [], color="0.3", **style)


def _set_ticks(axes: Axes, values: Any, log_x: bool) -> None:
    if log_x:
        axes.set_xscale("log")
    if len(values) <= (3 if log_x else 6) and all(value == round(value) for value in values):
        axes.set_xticks(values, [f"{value:g}" for value in values])
        axes.minorticks_off()
