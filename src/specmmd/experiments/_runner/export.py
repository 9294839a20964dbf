"""What a run yields beyond its notebooks: the claims, the provenance, and the reference copy."""

import io
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from specmmd._files import write_atomically
from specmmd.experiments._analysis import claims, display, export
from specmmd.experiments._runner.plan import Plan
from specmmd.experiments._runner.results import Results, has_first_format, read_checks
from specmmd.experiments._runner.settings import require_writable
from specmmd.experiments._runner.store import Stored, write_record, write_settings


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
    totals: dict[str, dict[str, Any]] = {}
    for run in (run for stored in _stored(results) for run in stored.runs):
        about = {key: value for key, value in run.items() if key != "cpu_seconds"}
        total = totals.setdefault(repr(about), {**about, "cpu_seconds": 0})
        total["cpu_seconds"] = round(total["cpu_seconds"] + run["cpu_seconds"], 2)
    record = {"seed": results.settings.seed, "runs": list(totals.values())}
    write_record(results.folder / "provenance.json", record)


def publish(results: Results, target: Path) -> None:
    """Make ``target`` the committed copy of a full run, less its PDFs, notebooks and paths."""
    settings, folder = results.settings, results.folder
    if not settings.full_size or settings.only or settings.parameters or results._changed:
        raise ValueError(
            f"{folder} is not a full-size run of every experiment as it is configured; "
            "run make figures PRESET=paper first"
        )
    patterns = ["tables/*.csv", "tables/*.tex", "checks/*.csv", "checks/*.tex", "figures/*.png"]
    paths = [path for one in patterns for path in folder.glob(one) if path.stem in results.names]
    paths += [folder / name for name in ("claims.csv", "claims.tex", "provenance.json")]
    paths += [stored.path for stored in _stored(results) if stored.path]
    contents = {target / path.relative_to(folder): path.read_bytes() for path in paths}
    for path, content in contents.items():
        write_atomically(path, content)
    local = {"results": None, "start_from": None, "mnist_folder": Path("data")}
    write_settings(target, settings.model_copy(update=local))
    for pattern in [*patterns, "outcomes/*.json.gz"]:
        for path in set(target.glob(pattern)) - set(contents):
            path.unlink()


def _stored(results: Results) -> list[Stored]:
    every = [results.settings, *results._changed.values()]
    subjects = {(one.seed, cell.subject): None for one in every for cell in Plan(one).all_cells}
    return [Stored(results.folder, *identity) for identity in subjects]
