"""What a copy of the released ``pooled_designs.ipynb``, the manual's pattern, calls."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from specmmd.experiments._analysis import drawing
from specmmd.experiments._analysis.comparisons import select


def rates_by_case(
    outcomes: pd.DataFrame, title: str, panels: Sequence[tuple[str, dict[str, Any], float]]
) -> Figure:
    """Each panel is a heading, the conditions on its rows, and the height of its guide line."""
    figure, drawn = drawing.panels(title, len(panels), columns=1, size=(11, 3.6))
    for axes, (heading, conditions, guide) in zip(drawn, panels, strict=True):
        drawing.draw_dots(axes, select(outcomes, **conditions), "case", "quantity", guide=guide)
        axes.set(title=heading, ylabel="Rate")
    return figure
