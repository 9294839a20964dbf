"""Reading a folder of results as tidy tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from specmmd.experiments._analysis import captions, claims
from specmmd.experiments._analysis.estimates import Estimate, wilson
from specmmd.experiments._runner.plan import RULE_COLUMNS, Cell, Plan
from specmmd.experiments._runner.settings import Settings, require_known
from specmmd.experiments._runner.store import Stored, length, read_settings, rounded, settings_path
from specmmd.experiments.units import ALPHA, Measurement

# What outcomes have beyond the table.
_OF_TESTS = ["problem_label", "legend", "pvalues", "rejected"]
_OF_MEASUREMENTS = ["symbol", "of", "at", "values"]


class Results:
    """The outcomes in a folder of results, under the settings that are stored with them.

    Parameters
    ----------
    folder
        Such as ``results/reference``, or the ``output`` of a notebook with changed parameters.

    Raises
    ------
    ValueError
        If the folder holds no results, or a file in it is damaged.

    Examples
    --------
    >>> from specmmd.experiments import Results
    >>> table = Results("results/reference").table("figure-1a")
    >>> sorted(set(table["rule"]))
    ['as-published', 'bonferroni', 'fuse', 'single']
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        changed = sorted(
            path.stem for path in settings_path(self.folder, "*").parent.glob("*.json")
        )
        self._changed = {name: read_settings(self.folder, name) for name in changed}
        alone = changed and not settings_path(self.folder).exists()
        self.settings = self._changed[changed[0]] if alone else read_settings(self.folder)
        self._outcomes: dict[str, pd.DataFrame] = {}

    @property
    def names(self) -> list[str]:
        """The experiments of the last run."""
        return list(dict.fromkeys([*self.settings.selected, *self._changed]))

    def title(self, name: str) -> str:
        """The experiment's title, and the parameters that differ from its configuration."""
        return title_of(Plan(self._settings_of(name)), name)

    def table(self, name: str) -> pd.DataFrame:
        """A row for each problem, method and rule, with the power and its 95% Wilson interval.

        For measurements, a row for each of their quantities, with its mean and 95% interval.
        """
        return as_table(self.outcomes(name))

    def outcomes(self, name: str) -> pd.DataFrame:
        """The table, with every repetition's outcome in an array.

        For tests those are ``pvalues`` and ``rejected``, and ``problem_label`` and ``legend`` are
        short names for figures. For measurements they are ``values``, and ``symbol``, ``of`` and
        ``at`` are the parts of the quantity's name.
        """
        if name not in self._outcomes:
            settings = self._settings_of(name)
            cells = Plan(settings).all_cells
            stores = [Stored(self.folder, settings.seed, cell.subject) for cell in cells]
            self._outcomes[name] = tabulate(cells, stores)
        return self._outcomes[name].copy()

    def _settings_of(self, name: str) -> Settings:
        require_known("experiment", [name], [*self.settings.experiments, *self._changed])
        return self._changed.get(name) or self.settings.alone(name)


def claims_table(results: Results, name: str | None = None) -> pd.DataFrame:
    """The claims that the notebooks judged for a folder of results.

    Parameters
    ----------
    results
        The folder.
    name
        One experiment. By default, all of them.

    Returns
    -------
    pandas.DataFrame
        A row for each claim, with its ``place``, its leading ``quantity`` with an interval, and its
        ``verdict``; ``fair`` is the verdict in a fair comparison. Only a run at full size gives
        verdicts. A folder of format 1 gives the table that it stored, with a row for each check.

    Examples
    --------
    >>> from specmmd.experiments import Results, claims_table
    >>> claims_table(Results("results/reference"), "level-audit").set_index("id").verdict["rule-60"]
    'not reproduced'
    """
    if name is not None:
        results._settings_of(name)
    if has_first_format(results.folder):
        table = pd.read_csv(results.folder / "claims.csv")
        return table if name is None else table[table["experiment"] == name].reset_index(drop=True)
    checks = read_checks(results)
    if name is not None:
        checks = checks[checks["id"].isin(checks["id"][checks["experiment"] == name])]
    return claims.verdicts(checks)


def title_of(plan: Plan, name: str) -> str:
    changed = captions.describe(plan.parameters)
    return plan.settings.experiments[name].title + f" ({changed})" * bool(changed)


def units_of(plan: Plan, name: str) -> pd.DataFrame:
    counts = [{cell.subject: max(cell.wanted.values())} | cell.wanted for cell in plan.cells[name]]
    return captions.units_table(counts, plan.settings.experiments[name].guessed)


def has_first_format(folder: Path) -> bool:
    """Whether the claims there are of format 1, with no checks that they could be rebuilt from."""
    path = folder / "claims.csv"
    return path.exists() and not (folder / "checks").exists() and "id" not in pd.read_csv(path)


def read_checks(results: Results) -> pd.DataFrame:
    paths = [results.folder / "checks" / f"{name}.csv" for name in results.names]
    numbers = ["published", "estimate", "low", "high", "least", "most", "margin"]
    options: Any = {"keep_default_na": False, "na_values": {name: [""] for name in numbers}}
    # Checks that were stored before there were controls lack the last columns.
    blank = {"margin": np.nan, "control": "", "reason": ""}
    parts = [pd.DataFrame(blank | dict(pd.read_csv(p, **options))) for p in paths if p.exists()]
    checks = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    return checks.reindex(columns=claims.CHECK_COLUMNS)


def as_table(outcomes: pd.DataFrame) -> pd.DataFrame:
    extra = _OF_TESTS if outcomes.columns[-1] == _OF_TESTS[-1] else _OF_MEASUREMENTS
    return outcomes.iloc[:, : -len(extra)]


def tabulate(cells: Sequence[Cell], stores: Sequence[Stored]) -> pd.DataFrame:
    subjects, methods, measures = [], [], []
    for cell, stored in zip(cells, stores, strict=True):
        subject, about = cell.subject, cell.subject.model_dump(mode="json")
        for unit, count in cell.wanted.items():
            track = stored.of(unit) or stored.earlier(unit)
            if length(track) < count:
                raise ValueError(
                    f"{stored.path} has {length(track)} of {count} repetitions of {unit.key}; "
                    "delete the folder .done beside it, and run make figures to complete it"
                )
            method = {
                "method": unit.name,
                "label": getattr(unit, "label", ""),
                **unit.model_dump(mode="json"),
            }
            for name, kept in track.items():
                values = np.array(kept[:count])
                if isinstance(subject, Measurement):
                    subjects.append({"measurement": subject.name, **about})
                    interval = map(rounded, Estimate.mean(values)())
                    measures.append([name, count, *interval, *subject._parse(name), values])
                    continue
                rejected = values <= ALPHA
                subjects.append({"problem": subject.name, **about})
                methods.append(method)
                rates = [count, rejected.sum(), *np.round(wilson(rejected.mean(), count), 4)]
                extra = [subject.label, unit.legend, values, rejected]
                measures.append([name, name == unit.main_rule, *rates, *extra])
    columns = ["quantity", "repetitions", "mean", "low", "high", *_OF_MEASUREMENTS]
    measured = pd.DataFrame(measures, columns=[*RULE_COLUMNS, *_OF_TESTS] if methods else columns)
    return pd.concat([_columns(subjects), _columns(methods), measured], axis=1)


def _columns(records: list[dict[str, Any]]) -> pd.DataFrame:
    """A setting that some rows lack stays an object, so that its whole numbers stay whole."""
    table = pd.DataFrame(records, dtype=object).dropna(axis=1, how="all")
    return table.apply(lambda column: column if column.hasnans else column.infer_objects())
