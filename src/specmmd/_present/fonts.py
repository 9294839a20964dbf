"""Fonts for names in scripts that Matplotlib's own font lacks, such as Chinese and Japanese."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager

from specmmd._style import STYLE


def style_for(texts: Iterable[str], *, boxes: bool = False) -> Any:
    """Matplotlib's settings for a figure that shows these names.

    With ``boxes``, a character that no font has is measured as a box, and raises no warning.
    """
    own = {"text.usetex": False, "font.family": _families(texts, boxes)}
    return STYLE | own | {"axes.spines.top": False, "axes.spines.right": False}


def _families(texts: Iterable[str], boxes: bool) -> list[str]:
    """The usual font, and after it installed ones until every character is in one of them."""
    chosen = list(mpl.rcParams["font.family"])
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    lacking = {ord(letter) for text in texts for letter in text} - set(usual.get_charmap())
    # One of Matplotlib's own fonts has a box for everything.
    for entry in sorted(font_manager.fontManager.ttflist, key=_is_boxes):
        if lacking and (boxes or not _is_boxes(entry)):
            with suppress(OSError, RuntimeError):
                if covered := lacking & set(font_manager.get_font(entry.fname).get_charmap()):
                    chosen.append(entry.name)
                    lacking -= covered
    return chosen


def _is_boxes(entry: font_manager.FontEntry) -> bool:
    return entry.name.replace(" ", "").startswith("LastResort")
