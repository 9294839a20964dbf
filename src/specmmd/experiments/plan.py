"""From settings to the cells to simulate, and the jobs that they are dealt into."""

import hashlib
import importlib.util
import math
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

from specmmd.experiments import catalogue  # noqa: F401
from specmmd.experiments.mnist import Mnist
from specmmd.experiments.settings import Settings, require_known, validate
from specmmd.experiments.units import Measurement, Method, Problem, Unit

Kind = TypeVar("Kind", bound=Unit)
_LARGE = 1500
RULE_COLUMNS = ("rule", "main", "repetitions", "rejections", "power", "low", "high")


@dataclass
class Cell:
    """A problem, with the number of repetitions wanted of each method."""

    problem: Problem
    wanted: dict[Method, int]


@dataclass
class Series:
    """A measurement, with the number of repetitions wanted."""

    measurement: Measurement
    count: int


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:10]


def slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9.]+", "-", text).strip("-")[:120]


class Plan:
    """The cells of each experiment. Making a plan checks every setting and does no work."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        for path in settings.plugins:
            if not path.is_file():
                raise ValueError(f"plugins: there is no file {path}")
            _load_plugin(path.resolve())
        self.experiments = {name: self.cells(name) for name in settings.selected}
        self.measurements = {name: self.series(name) for name in settings.selected}
        self.all_cells, self.all_series = self._merged_cells(), self._merged_series()
        self.jobs: dict[str, list[Cell | Series]] = {}
        everything: list[Cell | Series] = [*self.all_cells, *self.all_series]
        for work in everything:
            self.jobs.setdefault(_job(work), []).append(work)

    def jobs_of(self, name: str) -> list[str]:
        return sorted({*map(_job, self.experiments[name]), *map(_job, self.measurements[name])})

    def fingerprint(self, job: str) -> str:
        """Changes whenever the job has something new to compute."""
        work: list[tuple[str, str, int]] = []
        for part in self.jobs[job]:
            if isinstance(part, Series):
                work.append((part.measurement.versioned_key, "", part.count))
            else:
                key = part.problem.versioned_key
                work += [(key, method.versioned_key, n) for method, n in part.wanted.items()]
        return digest(self.settings.seed, sorted(work))

    def figure_fingerprint(self, name: str) -> str:
        """Changes whenever the experiment's table or figure would."""
        settings = self.settings
        cells = [(cell.problem.key, list(cell.wanted.values())) for cell in self.experiments[name]]
        counts = [series.count for series in self.measurements[name]]
        return digest(settings.seed, settings.full_size, settings.experiments[name], cells, counts)

    def notebook(self, name: str, folder: Path) -> Path:
        return folder / f"{self.settings.experiments[name].notebook}.ipynb"

    def require_notebooks(self, folder: Path) -> None:
        known = sorted(path.stem for path in folder.glob("*.ipynb"))
        for name in self.experiments:
            require_known(f"experiments.{name}.notebook", [self.notebook(name, folder).stem], known)

    def _merged_cells(self) -> list[Cell]:
        """Experiments that use one problem share its samples and its methods' outcomes."""
        merged: dict[str, Cell] = {}
        for cell in (cell for cells in self.experiments.values() for cell in cells):
            wanted = merged.setdefault(cell.problem.key, Cell(cell.problem, {})).wanted
            for method, count in cell.wanted.items():
                wanted[method] = max(count, wanted.get(method, 0))
        return list(merged.values())

    def _merged_series(self) -> list[Series]:
        every = (series for listed in self.measurements.values() for series in listed)
        longest_last = sorted(every, key=lambda series: series.count)
        return list({series.measurement.key: series for series in longest_last}.values())

    def series(self, name: str) -> list[Series]:
        found = {
            measurement.key: Series(measurement, self._repetitions(name, large=False))
            for index, entry in enumerate(self.settings.experiments[name].measurements)
            for measurement in expand(
                Measurement, entry, f"experiments.{name}.measurements.{index}"
            )
        }
        return list(found.values())

    def cells(self, name: str) -> list[Cell]:
        settings, experiment = self.settings, self.settings.experiments[name]
        found = {}
        for index, entry in enumerate(experiment.problems):
            if entry.get("name") == Mnist.name:
                entry = {"source": settings.mnist_source, "folder": settings.mnist_folder, **entry}
            for problem in expand(Problem, entry, f"experiments.{name}.problems.{index}"):
                found[problem.key] = Cell(problem, {})
        for index, entry in enumerate(experiment.methods):
            where = f"experiments.{name}.methods.{index}"
            cells = _matching(list(found.values()), entry.get("where", {}), f"{where}.where")
            methods = expand(Method, {k: v for k, v in entry.items() if k != "where"}, where)
            for cell, method in product(cells, methods):
                _check_pair(cell.problem, method, where)
                cell.wanted[method] = self._repetitions(name, large=cell.problem.size >= _LARGE)
        return [cell for cell in found.values() if cell.wanted]

    def _repetitions(self, name: str, *, large: bool) -> int:
        settings = self.settings
        full = settings.experiments[name].repetitions
        count = settings.repetitions.get(name, full * settings.share)
        if large:
            count *= settings.large_share
        return max(1, math.ceil(count - 1e-9))


@cache
def _load_plugin(path: Path) -> None:
    """Import the file as a module of its own; defining its units registers them."""
    name = f"specmmd_plugin_{digest(path)}"
    specification = importlib.util.spec_from_file_location(name, path)
    if specification is None or specification.loader is None:
        raise ValueError(f"plugins: {path} is not a Python file")
    sys.modules[name] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(sys.modules[name])


def expand(kind: type[Kind], entry: Mapping[str, Any], where: str) -> list[Kind]:
    """The units that an entry stands for: one for each combination of its lists' values."""
    require_known(f"{where}.name", [entry.get("name")], kind.registry)
    choices = {
        key: value if isinstance(value, list) else [value]
        for key, value in entry.items()
        if key != "name"
    }
    for key, values in choices.items():
        if not values:
            raise ValueError(f"{where}.{key}: the list is empty; give at least one value")
    unit = kind.registry[entry["name"]]
    return [
        validate(unit, dict(zip(choices, values, strict=True)), where)
        for values in product(*choices.values())
    ]


def _matching(cells: list[Cell], conditions: Any, where: str) -> list[Cell]:
    if not isinstance(conditions, Mapping):
        raise ValueError(f"{where}: give problem settings, such as {{dimension: 1}}")
    matching = [
        cell
        for cell in cells
        if all(getattr(cell.problem, key, None) == value for key, value in conditions.items())
    ]
    if not matching:
        raise ValueError(f"{where}: none of the experiment's problems has {dict(conditions)}")
    return matching


def _check_pair(problem: Problem, method: Method, where: str) -> None:
    names = ["problem", "method", "label", *RULE_COLUMNS]
    names += [*type(problem).model_fields, *type(method).model_fields]
    if repeated := {name for name in names if names.count(name) > 1}:
        raise ValueError(
            f"{where}: {min(repeated)!r} would name two columns of the table of {method.name} "
            f"on {problem.name}; rename that setting"
        )
    try:
        method.check(problem)
    except ValueError as error:
        raise ValueError(f"{where}: on {problem.key}, {error}") from None


def _job(work: Cell | Series) -> str:
    """Cells that differ in their level alone make one job, and so do measurements of one name."""
    if isinstance(work, Series):
        return slug(f"measure {work.measurement.name}")
    problem = work.problem
    settings = problem.model_dump(
        exclude_defaults=True, exclude={problem.level, *problem._in_one_job}
    )
    return slug(f"{problem.name} {' '.join(f'{key} {value}' for key, value in settings.items())}")
