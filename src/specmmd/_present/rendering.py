"""The way in to plots and pages. Matplotlib and Jinja are slow to import, so they wait for it."""

from threading import Lock
from typing import TYPE_CHECKING

from specmmd._explain import Findings
from specmmd._present.screen_text import ScreenReport

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Drawing sets and restores Matplotlib's settings and the warning filters, which threads share.
_ONE_AT_A_TIME = Lock()


def as_figure(found: Findings) -> "Figure":
    with _ONE_AT_A_TIME:
        from specmmd._present.comparison_plots import panels

        return panels(found).figure()


def as_page(found: Findings, *, whole: bool) -> str:
    with _ONE_AT_A_TIME:
        from specmmd._present.comparison_page import page

        return page(found, whole=whole)


def screen_as_figure(report: ScreenReport) -> "Figure":
    with _ONE_AT_A_TIME:
        from specmmd._present.screen_page import panels

        return panels(report).figure()


def screen_as_page(report: ScreenReport, most: int | None = None) -> str:
    """A whole document, or else a fragment for a notebook with up to ``most`` rows."""
    with _ONE_AT_A_TIME:
        from specmmd._present.screen_page import page

        return page(report, most)
