"""One self-contained HTML page from a folder's stored claims and figures."""

import base64
import os
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from specmmd._files import write_atomically
from specmmd.experiments._analysis import claims, display
from specmmd.experiments._runner.plan import Plan
from specmmd.experiments._runner.results import (
    Results,
    claims_table,
    read_checks,
    title_of,
    units_of,
)
from specmmd.experiments._runner.store import read_record

_KINDS = {
    "paper": "What the paper says of its experiments",
    "theory": "The paper's theorems",
    "record": "The published record: numbers, scripts and further comparisons",
    "extension": "Our own targets, which are not the paper's claims",
}


def write_report(folder: Path, output: Path, notebooks: Path) -> None:
    """Build the page. Links lead to the executed notebooks if the folder has them."""
    results = Results(folder)
    figures = {name: _figure(results, name, output, notebooks) for name in results.names}
    table, checks = claims_table(results), read_checks(results)
    stated = [_claim(row, checks) for row in table.to_dict("records")] if "id" in table else []
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("specmmd.experiments._runner", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = environment.get_template("report.html").render(
        settings=results.settings,
        kinds=_KINDS,
        verdicts=[claims.REPRODUCED, claims.NOT_REPRODUCED, claims.DEPENDS, claims.INCONCLUSIVE],
        claims=stated,
        earlier_claims=[] if "id" in table else table.astype(object).fillna("").to_dict("records"),
        figures=figures,
        headline=next((one for one in figures.values() if one["headline"] and stated), None),
        provenance=read_record(folder / "provenance.json"),
    )
    write_atomically(output, page)


def _claim(claim: dict[Any, Any], checks: pd.DataFrame) -> dict[str, Any]:
    own = checks[checks["id"] == claim["id"]].reset_index(drop=True)
    worded = pd.concat(
        [own, display.check_table(own).set_axis(["words", "interval", "range", "_"], axis=1)],
        axis=1,
    )
    return claim | {"checks": worded.to_dict("records")}


def _figure(results: Results, name: str, page: Path, notebooks: Path) -> dict[str, Any]:
    plan, folder = Plan(results._settings_of(name)), results.folder
    experiment, executed = plan.settings.experiments[name], folder / "notebooks" / f"{name}.ipynb"
    return {
        "name": name,
        "title": title_of(plan, name),
        "headline": experiment.headline,
        "guessed": experiment.guessed if isinstance(experiment.guessed, str) else "",
        "units": units_of(plan, name).to_dict("records"),
        "image": base64.b64encode((folder / "figures" / f"{name}.png").read_bytes()).decode(),
        "notebook": _link(executed if executed.exists() else plan.notebook(name, notebooks), page),
        "table": _link(folder / "tables" / f"{name}.csv", page),
    }


def _link(target: Path, page: Path) -> str:
    return Path(os.path.relpath(target, page.parent)).as_posix()
