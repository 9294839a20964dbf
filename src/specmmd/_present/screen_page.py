"""A screen as one HTML page, with a ranked plot of the sizes."""

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from specmmd._present import fonts, html
from specmmd._present.screen_text import CAPTION, ScreenReport
from specmmd._style import COLOURS
from specmmd._tables import shorten

_MOST_NAMED = 40


def page(ranking: ScreenReport) -> str:
    return html.fill(
        "screen_page.html",
        whole=True,
        differs=bool(len(ranking.discoveries)),
        section=ranking.section(),
        caption=CAPTION,
        notes=ranking.notes,
        image=html.image(lambda: figure(ranking)),
    )


def figure(ranking: ScreenReport) -> Figure:
    """The discoveries and then the rest, each by size. Beyond the first, they go unnamed."""
    labels = [", ".join(shorten(key, 28) for key in keys) for keys in ranking.keys.to_numpy(object)]
    table = ranking.table[["auc", "auc_low", "auc_high"]].assign(
        label=labels, found=ranking.table["adjusted"] <= ranking.level
    )
    table = table.dropna(subset="auc").sort_values(["found", "auc"], ascending=False, kind="stable")
    named, more = table[:_MOST_NAMED], len(table) > _MOST_NAMED
    heights = [0.19 * len(named) + 0.6]
    if more:
        heights.append(2.2)
    with mpl.rc_context(fonts.style_for(named["label"])):
        drawn = Figure(figsize=(10.5, sum(heights) + 0.8), layout="constrained")
        first, *overview = drawn.subplots(len(heights), height_ratios=heights, squeeze=False)[:, 0]
        _intervals(first, named, 4)
        first.set_yticks(range(1, len(named) + 1), named["label"])
        title = f"The first {len(named)} comparisons" if more else "The comparisons"
        first.set_title(f"{title}: discoveries first, by size")
        first.legend(loc="lower right", frameon=False)
        for axes in overview:
            _intervals(axes, table, 1.5)
            axes.set(title=f"All {len(table):,}, in the same order", ylabel="Rank")
    return drawn


def _intervals(axes: Axes, table: pd.DataFrame, size: float) -> None:
    ranks, many = np.arange(1, len(table) + 1), len(table) > 1000
    for found, colour, label in [(True, COLOURS[1], "discovery"), (False, "0.55", "no discovery")]:
        chosen = (table["found"] == found).to_numpy()
        own, places = table[chosen], ranks[chosen]
        axes.hlines(places, own["auc_low"], own["auc_high"], colour, lw=size / 3, rasterized=many)
        marker = "o" if found else "s"
        axes.plot(own["auc"], places, marker, color=colour, ms=size, label=label, rasterized=many)
    axes.axvline(0.5, color="black", linewidth=0.6)
    axes.set(xlim=(min(0.4, table["auc_low"].min() - 0.01), 1.01), ylim=(len(table) + 0.8, 0.2))
    axes.set_xlabel("AUC, with its 95% interval")
