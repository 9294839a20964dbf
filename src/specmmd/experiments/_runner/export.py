"""What a run yields beyond its notebooks: tables and figures, the claims and the provenance."""

import io
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from specmmd.experiments._analysis import claims, display, export
from specmmd.experiments._runner import provenance
from specmmd.experiments._runner.plan import Plan
from specmmd.experiments._runner.records import write_record
from specmmd.experiments._runner.results import Results, has_first_format, read_checks
from specmmd.experiments._runner.settings import require_writable
from specmmd.experiments._runner.store import Stored


def save(folder: str | Path | None, name: str, table: pd.DataFrame, figure: Figure) -> Image.Image:
    """Write a table as CSV and LaTeX, and a figure as PDF and PNG.

    Parameters
    ----------
    folder
        They go into its folders ``tables`` and ``figures``. With None, nothing is written.
    name
        The files' name, without an ending.
    table, figure
        What to write.

    Returns
    -------
    PIL.Image.Image
        The figure, to be shown.

    Raises
    ------
    ValueError
        If the folder is the committed run.

    Examples
    --------
    >>> import pandas as pd
    >>> from matplotlib.figure import Figure
    >>> from specmmd.experiments import save
    >>> save(None, "blank", pd.DataFrame(), Figure(figsize=(2, 1))).size
    (240, 120)
    """
    if folder is not None:
        export.write_table(require_writable(Path(folder)) / "tables" / name, table)
        export.write_figure(Path(folder, "figures", name), figure)
    return Image.open(io.BytesIO(display.png(figure, export.DPI)))


def summarise(results: Results) -> None:
    """Gather the notebooks' claims, and the CPU time of each commit and set of packages."""
    if not has_first_format(results.folder):
        export.write_table(results.folder / "claims", claims.verdicts(read_checks(results)))
    every = [results.settings, *results._changed.values()]
    subjects = {(one.seed, cell.subject): None for one in every for cell in Plan(one).all_cells}
    runs = [run for identity in subjects for run in Stored(results.folder, *identity).runs]
    record = {"seed": results.settings.seed, "runs": provenance.merged(runs)}
    write_record(results.folder / "provenance.json", record)
