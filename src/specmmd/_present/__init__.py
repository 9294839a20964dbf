"""Text, JSON, plots and pages, from a finished comparison or screen."""

from specmmd._present.comparison_text import as_dict, as_text
from specmmd._present.rendering import as_figure, as_page, screen_as_page
from specmmd._present.screen_frame import ScreenFrame
from specmmd._present.screen_text import ScreenReport

__all__ = [
    "ScreenFrame",
    "ScreenReport",
    "as_dict",
    "as_figure",
    "as_page",
    "as_text",
    "screen_as_page",
]
