"""One self-contained HTML page from a folder's stored claims and figures."""

import base64
import os
from pathlib import Path

import jinja2
import pandas as pd
import yaml

from specmmd._files import write_atomically
from specmmd.experiments._runner.store import read_record, read_settings

_UNITS = {"problems", "methods", "measurements"}


def write_report(folder: Path, output: Path, notebooks: Path) -> None:
    """Build the page. Links lead to the executed notebooks if the folder has them."""
    settings = read_settings(folder)
    claims = pd.read_csv(folder / "claims.csv")
    figures = []
    for name in settings.selected:
        experiment = settings.experiments[name]
        image = base64.b64encode((folder / "figures" / f"{name}.png").read_bytes()).decode()
        notebook = folder / "notebooks" / f"{name}.ipynb"
        if not notebook.exists():
            notebook = notebooks / f"{experiment.notebook}.ipynb"
        entries = experiment.model_dump(include=_UNITS, exclude_defaults=True)
        figures.append(
            {
                "name": name,
                "experiment": experiment,
                "image": image,
                "settings": yaml.safe_dump(entries, default_flow_style=None, sort_keys=False),
                "notebook": _link(notebook, output),
                "table": _link(folder / "tables" / f"{name}.csv", output),
            }
        )
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("specmmd.experiments", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = environment.get_template("report.html").render(
        settings=settings,
        claims=claims.to_dict("records"),
        figures=figures,
        provenance=read_record(folder / "provenance.json"),
    )
    write_atomically(output, page)


def _link(target: Path, page: Path) -> str:
    return Path(os.path.relpath(target, page.parent)).as_posix()
