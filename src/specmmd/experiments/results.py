"""Reading a folder of results as tidy tables."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from specmmd.experiments.intervals import mean, wilson
from specmmd.experiments.plan import RULE_COLUMNS, Plan
from specmmd.experiments.settings import require_known
from specmmd.experiments.store import Outcomes, Readings, read_settings, rounded
from specmmd.experiments.units import ALPHA


class Results:
    """The outcomes in a folder such as ``results/reference``, under the settings stored with them.

    Examples
    --------
    >>> table = Results("results/reference").table("figure-1a")
    >>> sorted(set(table["rule"]))
    ['as-published', 'bonferroni', 'fuse', 'single']
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.settings = read_settings(self.folder)
        self._plan = Plan(self.settings)
        self._outcomes: dict[str, pd.DataFrame] = {}

    @property
    def names(self) -> list[str]:
        """The experiments of the last run."""
        return list(self._plan.experiments)

    def title(self, name: str) -> str:
        return self.settings.experiments[name].title

    def table(self, name: str) -> pd.DataFrame:
        """A row for each problem, method and rule, with the power and its 95% Wilson interval.

        For measurements, a row for each of their quantities, with its mean and 95% interval.
        """
        return self.outcomes(name).iloc[:, :-1]

    def outcomes(self, name: str) -> pd.DataFrame:
        """The table, and in ``rejected`` or ``values`` an array with each repetition's outcome."""
        require_known("experiment", [name], self.settings.experiments)
        if name not in self._outcomes:
            measured = self.settings.experiments[name].measurements
            self._outcomes[name] = self._read_series(name) if measured else self._read_cells(name)
        return self._outcomes[name].copy()

    def _require(self, path: Path, key: str, found: int, count: int) -> None:
        if found < count:
            raise ValueError(
                f"{path} has {found} of {count} repetitions of {key}; delete "
                f"{self.folder / 'outcomes' / '.done'} and run make figures to complete it"
            )

    def _read_series(self, name: str) -> pd.DataFrame:
        settings, measures = [], []
        for series in self._plan.series(name):
            measurement, count = series.measurement, series.count
            stored = Readings(self.folder, self.settings.seed, measurement)
            self._require(stored.path, measurement.key, len(stored), count)
            about = {"measurement": measurement.name, **measurement.model_dump(mode="json")}
            for quantity, kept in stored.values.items():
                values = np.array(kept[:count])
                measures.append([quantity, count, *map(rounded, mean(values)(0.05)), values])
                settings.append(about)
        columns = ["quantity", "repetitions", "mean", "low", "high", "values"]
        return pd.concat([_columns(settings), pd.DataFrame(measures, columns=columns)], axis=1)

    def _read_cells(self, name: str) -> pd.DataFrame:
        problems, methods, measures = [], [], []
        for cell in self._plan.cells(name):
            problem = cell.problem
            stored = Outcomes(self.folder, self.settings.seed, problem)
            for method, count in cell.wanted.items():
                self._require(stored.path, method.key, stored.count(method), count)
                for rule, pvalues in stored.of(method).items():
                    rejected = np.array(pvalues[:count]) <= ALPHA
                    interval = np.round(wilson(rejected.mean(), count), 4)
                    main = rule == method.main_rule
                    measures.append([rule, main, count, rejected.sum(), *interval, rejected])
                    problems.append({"problem": problem.name, **problem.model_dump(mode="json")})
                    settings = method.model_dump(mode="json")
                    methods.append({"method": method.name, "label": method.label, **settings})
        measured = pd.DataFrame(measures, columns=[*RULE_COLUMNS, "rejected"])
        return pd.concat([_columns(problems), _columns(methods), measured], axis=1)


def _columns(records: list[dict[str, Any]]) -> pd.DataFrame:
    """A setting that some rows lack stays an object, so that its whole numbers stay whole."""
    table = pd.DataFrame(records, dtype=object).dropna(axis=1, how="all")
    return table.apply(lambda column: column if column.hasnans else column.infer_objects())


def select(table: pd.DataFrame, **conditions: Any) -> pd.DataFrame:
    """The rows whose columns have these values; a list allows any of its own.

    Examples
    --------
    >>> select(pd.DataFrame({"size": [1, 2, 3], "power": [0.1, 0.5, 0.9]}), size=[2, 3])
       size  power
    1     2    0.5
    2     3    0.9
    """
    for column, value in conditions.items():
        table = table[table[column].isin(value if isinstance(value, list) else [value])]
    return table


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which no text, such as a file's name, can be taken for a spreadsheet formula."""

    def as_text(value: Any) -> Any:
        risky = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
        return f"'{value}" if risky else value

    return str(table.astype(object).map(as_text).to_csv(index=False, lineterminator="\n"))
