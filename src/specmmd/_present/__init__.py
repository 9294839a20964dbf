"""Text, JSON, plots and pages, from a finished comparison or screen.

Matplotlib and Jinja are slow to import, so they wait until a plot or a page is asked for.
"""

from typing import TYPE_CHECKING

from specmmd._explain import Findings
from specmmd._present.comparison_text import as_dict, as_text
from specmmd._present.screen_text import ScreenReport

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["ScreenReport", "as_dict", "as_figure", "as_page", "as_text", "screen_as_page"]


def as_figure(found: Findings) -> "Figure":
    from specmmd._present.comparison_plots import figure

    return figure(found)


def as_page(found: Findings, *, whole: bool) -> str:
    from specmmd._present.comparison_page import page

    return page(found, whole=whole)


def screen_as_page(report: ScreenReport) -> str:
    from specmmd._present.screen_page import page

    return page(report)
