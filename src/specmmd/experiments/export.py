"""Writing what a run yields: tables and figures, provenance, and the reference copy."""

import io
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from specmmd._files import write_atomically
from specmmd.experiments.plan import Plan
from specmmd.experiments.results import Results, to_csv
from specmmd.experiments.settings import Settings
from specmmd.experiments.store import Outcomes, Readings, write_settings


def save(folder: str | Path | None, name: str, table: pd.DataFrame, figure: Figure) -> Image.Image:
    """Write an experiment's table, and its figure as PDF and PNG; return the image, to be shown.

    With no folder nothing is written.

    Examples
    --------
    >>> save(None, "blank", pd.DataFrame(), Figure(figsize=(2, 1))).size
    (240, 120)
    """
    drawn, png, pdf = io.BytesIO(), io.BytesIO(), io.BytesIO()
    figure.savefig(drawn, format="png", dpi=120)
    # A palette makes the committed figures a third of the size.
    image = Image.open(drawn).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    if folder is not None:
        image.save(png, format="png", optimize=True)
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        write_atomically(Path(folder, "tables", f"{name}.csv"), to_csv(table))
        write_atomically(Path(folder, "figures", f"{name}.png"), png.getvalue())
        write_atomically(Path(folder, "figures", f"{name}.pdf"), pdf.getvalue())
    return image


def provenance(settings: Settings) -> dict[str, Any]:
    """The CPU time of a run's cells, summed over each commit and set of packages behind them."""
    totals: dict[str, dict[str, Any]] = {}
    for run in (run for outcomes in _stored(settings) for run in outcomes.runs):
        about = {key: value for key, value in run.items() if key != "cpu_seconds"}
        total = totals.setdefault(repr(about), {**about, "cpu_seconds": 0})
        total["cpu_seconds"] = round(total["cpu_seconds"] + run["cpu_seconds"], 2)
    return {"seed": settings.seed, "runs": list(totals.values())}


def publish(results: Results, target: Path) -> None:
    """Make ``target`` the committed copy of a full run, less its PDFs, notebooks and paths."""
    settings = results.settings
    if not settings.full_size or settings.only:
        raise ValueError(
            f"{results.folder} is not a full-size run of every experiment; "
            "run make figures PRESET=paper first"
        )
    names = [Path("claims.csv"), Path("provenance.json")]
    names += [Path("tables", f"{name}.csv") for name in results.names]
    names += [Path("figures", f"{name}.png") for name in results.names]
    names += [outcomes.path.relative_to(results.folder) for outcomes in _stored(settings)]
    for name, content in {name: (results.folder / name).read_bytes() for name in names}.items():
        write_atomically(target / name, content)
    local = {"results": None, "start_from": None, "mnist_folder": Path("data")}
    write_settings(target, settings.model_copy(update=local))
    for pattern in ("tables/*.csv", "figures/*.png", "outcomes/*.json.gz"):
        for path in target.glob(pattern):
            if path.relative_to(target) not in names:
                path.unlink()


def _stored(settings: Settings) -> list[Outcomes | Readings]:
    plan, place = Plan(settings), (settings.folder, settings.seed)
    return [
        *(Outcomes(*place, cell.problem) for cell in plan.all_cells),
        *(Readings(*place, series.measurement) for series in plan.all_series),
    ]
