"""Fonts for names in scripts that Matplotlib's own font lacks, such as Chinese and Japanese."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager

from specmmd._style import STYLE


def style_for(texts: Iterable[str]) -> Any:
    """Matplotlib's settings for a figure that shows these names."""
    own = {"text.usetex": False, "font.family": _families(texts)}
    return STYLE | own | {"axes.spines.top": False, "axes.spines.right": False}


def _families(texts: Iterable[str]) -> list[str]:
    """The usual font, and after it installed ones until every character is in one of them."""
    chosen = list(mpl.rcParams["font.family"])
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    lacking = {ord(letter) for text in texts for letter in text} - set(usual.get_charmap())
    for entry in font_manager.fontManager.ttflist:
        # Among Matplotlib's own fonts is one that has a box for everything.
        if lacking and not Path(entry.fname).is_relative_to(mpl.get_data_path()):
            with suppress(OSError, RuntimeError):
                if covered := lacking & set(font_manager.get_font(entry.fname).get_charmap()):
                    chosen.append(entry.name)
                    lacking -= covered
    return chosen
