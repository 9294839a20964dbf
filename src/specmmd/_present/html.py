"""What the pages share. Names and values from the data are always escaped."""

import base64
import io
import warnings
from collections.abc import Callable
from typing import Any

import jinja2
import matplotlib as mpl
from matplotlib.figure import Figure

from specmmd import __version__
from specmmd._style import STYLE


def fill(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("specmmd._present", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template(template).render(version=__version__, **values)


def image(draw: Callable[[], Figure]) -> str:
    """SVG in base 64, its text as text, so that the browser's fonts show names in any script."""
    drawn = io.BytesIO()
    style: Any = {**STYLE, "svg.fonttype": "none", "svg.hashsalt": "specmmd"}
    with mpl.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        draw().savefig(drawn, format="svg", dpi=150, metadata={"Date": None})
    return base64.b64encode(drawn.getvalue()).decode()
