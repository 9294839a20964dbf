"""A comparison as HTML. Names and values from the data are always escaped."""

import base64
import io
import warnings
from typing import Any

import jinja2
import matplotlib as mpl
import pandas as pd

from specmmd import __version__
from specmmd._compare.explain.record import ComparisonRecord
from specmmd._compare.present import plots, words
from specmmd._compare.tables.text import shorten, tidy_name
from specmmd._style import STYLE

_MOST_CELLS_ACROSS = 8


def page(found: ComparisonRecord, *, whole: bool) -> str:
    """A whole document, or a fragment for a notebook."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("specmmd._compare.present", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template("page.html").render(
        whole=whole,
        differs=words.differs(found),
        schema=words.schema(found, most=200 if whole else 20),
        headline=words.headline(found),
        size=words.size(found),
        notes=found.notes,
        sections=words.sections(found, most=200 if whole else 15),
        typical=[_rows(found, *group) for group in words.typical(found).items()],
        image=base64.b64encode(_image(found)).decode(),
        method=found.result.method,
        version=__version__,
    )


def _rows(found: ComparisonRecord, name: Any, rows: pd.DataFrame) -> words.Section:
    """Typical rows, cut to the first column, which is often their name, and the most different."""
    rank = {tidy_name(column).casefold(): place for place, column in enumerate(found.columns.index)}
    places = [rank.get(tidy_name(column).casefold(), len(rank)) for column in rows.columns]
    order = sorted(range(len(places)), key=lambda index: (index > 0, places[index]))
    rows = rows.iloc[:, order[:_MOST_CELLS_ACROSS]]
    cells = tuple(tuple(map(_cell, row)) for row in rows.itertuples(name=None))
    return words.Section(f"Most typical of {shorten(name)}", ("row", *map(shorten, rows)), cells)


def _cell(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else shorten(value)


def _image(found: ComparisonRecord) -> bytes:
    """SVG with its text as text, so that the browser's fonts show names in any script."""
    drawn = io.BytesIO()
    style: Any = {**STYLE, "svg.fonttype": "none", "svg.hashsalt": "specmmd"}
    with mpl.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        plots.figure(found).savefig(drawn, format="svg", dpi=150, metadata={"Date": None})
    return drawn.getvalue()
