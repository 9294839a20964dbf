"""Reading a folder of results as tidy tables."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from specmmd._core.types import Array
from specmmd.experiments._analysis import captions, claims
from specmmd.experiments._analysis.estimates import Estimate, wilson
from specmmd.experiments._runner.identity import stored_key
from specmmd.experiments._runner.plan import RULE_COLUMNS, Cell, Plan
from specmmd.experiments._runner.records import read_settings, settings_path
from specmmd.experiments._runner.settings import Settings, require_known
from specmmd.experiments._runner.store import Stored, rounded
from specmmd.experiments.units import ALPHA, Measurement, Method, Quantity, Unit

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
        return title_of(Plan(self._settings_of(name)), self.settings.current_name(name))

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
        name = self.settings.current_name(name)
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
        name = results.settings.current_name(name)
    if has_first_format(results.folder):
        table = pd.read_csv(results.folder / "claims.csv")
        return table if name is None else table[table["experiment"] == name].reset_index(drop=True)
    checks = read_checks(results)
    if name is not None:
        checks = checks[checks["id"].isin(checks["id"][checks["experiment"] == name])]
    return claims.verdicts(checks)


def title_of(plan: Plan, name: str) -> str:
    changed = captions.describe(plan.parameters)
    title = plan.settings.experiments[name].title
    return f"{title} ({changed})" if changed else title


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
    """A row for each quantity of each track: its subject, its method if any, and its summary."""
    subjects, methods, summaries = [], [], []
    for cell, stored in zip(cells, stores, strict=True):
        kind = "measurement" if isinstance(cell.subject, Measurement) else "problem"
        subject = {kind: cell.subject.name, **cell.subject.model_dump(mode="json")}
        for unit, count in cell.wanted.items():
            for quantity, values in _values(stored, unit, count).items():
                subjects.append(subject)
                if isinstance(unit, Method):
                    method = {"method": unit.name, "label": unit.label}
                    methods.append(method | unit.model_dump(mode="json"))
                    summaries.append(_power(cell.subject, unit, quantity, values))
                else:
                    summaries.append(_mean(quantity, values))
    return pd.concat([_columns(subjects), _columns(methods), pd.DataFrame(summaries)], axis=1)


def _values(stored: Stored, unit: Unit, count: int) -> dict[Quantity, Array]:
    """Each quantity's values in the first ``count`` repetitions."""
    track = stored.latest(unit)
    if missing := track.missing(count):
        raise ValueError(
            f"{stored.path} has {count - len(missing)} of {count} repetitions of {unit.key}; "
            "delete the folder .done beside it, and run make figures to complete it"
        )
    if needs_rerun(stored, unit):
        warnings.warn(
            f"the stored outcomes of {unit.key} may not be those of the code as it is now, which "
            "has changed or was not recorded; run make figures to compute them anew",
            stacklevel=1,
        )
    return {name: np.array(values) for name, values in track.columns(range(count)).items()}


def needs_rerun(stored: Stored, unit: Unit) -> bool:
    """Whether a track depends on a user's code, and that code as it is now has left nothing."""
    pair = stored.subject, unit
    return not stored.of(unit).rows and any(stored_key(one) != one.versioned_key for one in pair)


def _power(problem: Any, method: Method, rule: str, pvalues: Array) -> dict[str, Any]:
    rejected, count = pvalues <= ALPHA, len(pvalues)
    rates = [count, rejected.sum(), *np.round(wilson(rejected.mean(), count), 4)]
    row = [str(rule), rule == method.main_rule, *rates]
    row += [problem.label, method.legend, pvalues, rejected]
    return dict(zip([*RULE_COLUMNS, *_OF_TESTS], row, strict=True))


def _mean(quantity: Quantity, values: Array) -> dict[str, Any]:
    mean, low, high = map(rounded, Estimate.mean(values)())
    row = {"quantity": str(quantity), "repetitions": len(values)}
    return row | {"mean": mean, "low": low, "high": high, **vars(quantity), "values": values}


def _columns(records: list[dict[str, Any]]) -> pd.DataFrame:
    """A setting that some rows lack stays an object, so that its whole numbers stay whole."""
    table = pd.DataFrame(records, dtype=object).dropna(axis=1, how="all")
    return table.apply(lambda column: column if column.hasnans else column.infer_objects())
