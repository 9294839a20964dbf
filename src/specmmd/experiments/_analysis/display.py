"""Tables and figures as a notebook's output: whole, and the same to the byte each time."""

import io
import math
from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from specmmd.experiments._analysis import claims
from specmmd.experiments._analysis.estimates import Estimate

_SCREEN_DPI = 80


@dataclass(frozen=True, repr=False)
class Shown:
    """One output, by MIME type."""

    forms: dict[str, Any]

    def __repr__(self) -> str:
        return str(self.forms["text/plain"])

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return self.forms


def show(thing: pd.DataFrame | Figure, digits: int = 3) -> Shown:
    """A table or a figure, to be the last line of a notebook's cell.

    Parameters
    ----------
    thing
        A table is shown with every row and all its text, and its index unless that only counts.
    digits
        The decimals of a table's numbers and estimates.

    Returns
    -------
    object
        What Jupyter displays.

    Examples
    --------
    >>> import pandas as pd
    >>> from specmmd.experiments import show
    >>> show(pd.DataFrame({"power": [0.12345]}), digits=2)
    power
     0.12
    """
    if isinstance(thing, Figure):
        return Shown({"text/plain": "<figure>", "image/png": png(thing, _SCREEN_DPI)})
    text = thing.astype(object).map(lambda cell: _text(cell, digits))
    index = any(thing.index.names) or not pd.api.types.is_integer_dtype(thing.index)
    page = text.to_html(index=index, border=0).replace("\n", "").replace("  ", "")
    return Shown({"text/plain": text.to_string(index=index), "text/html": page})


def show_verdicts(checks: pd.DataFrame) -> Shown:
    """Each claim with its verdict, and its checks underneath."""
    verdicts = claims.verdicts(checks).set_index("id")
    lines, page = [], []
    for identifier, own in checks.groupby("id", sort=False):
        heading = f"Further checks of the claim {identifier}"
        if identifier in verdicts.index:
            claim = verdicts.loc[identifier]
            heading = f"{claim['claim']} ({claim['place']}) Verdict: {verdict_words(claim)}."
        table = show(check_table(own)).forms
        lines += [heading, *(f"  {' | '.join(row)}" for row in check_table(own).to_numpy())]
        page += [f"<p><strong>{escape(heading)}</strong></p>", table["text/html"]]
    return Shown({"text/plain": "\n".join(lines), "text/html": "".join(page)})


def verdict_words(claim: Any) -> str:
    if claim["verdict"] == claims.NO_VERDICT:
        return "none, since the run is below full size, in its repetitions or its MNIST images"
    words = str(claim["verdict"])
    if claim["fair"]:
        words = f"as run, {words}; in a fair comparison, {claim['fair']}"
    return words + f". What we had to guess: {claim['guessed']}" * bool(claim["guessed"])


def check_table(checks: pd.DataFrame) -> pd.DataFrame:
    """Checks in words."""
    rows = [
        {
            "check": f"{check.role}: {check.quantity}"
            if check.role != "as run"
            else check.quantity,
            "estimate (95% interval)": _interval(check.estimate, check.low, check.high),
            "must be": _range(check.least, check.most),
            "result": check.result,
        }
        for check in checks.itertuples()
    ]
    return pd.DataFrame(rows)


def png(figure: Figure, dpi: int) -> bytes:
    from PIL import Image

    drawn, packed = io.BytesIO(), io.BytesIO()
    figure.savefig(drawn, format="png", dpi=dpi, pil_kwargs={"compress_level": 0})
    Image.open(drawn).convert("RGB").save(packed, format="png", optimize=True)
    return packed.getvalue()


def _interval(value: float, low: float, high: float) -> str:
    ends = f" ({low:.3f} to {high:.3f})" if low < high else ""
    return "" if math.isnan(value) else f"{value:.3f}{ends}".replace("-", "−")


def _range(least: float, most: float) -> str:
    ends = [f"above {least:.4g}"] * math.isfinite(least) + [f"below {most:.4g}"] * math.isfinite(
        most
    )
    return " and ".join(ends).replace("-", "−")


def _text(cell: Any, digits: int) -> str:
    if cell is None or cell is pd.NA or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    return format(cell, f".{digits}f") if isinstance(cell, float | Estimate) else str(cell)
