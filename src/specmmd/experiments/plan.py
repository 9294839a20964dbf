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

from specmmd.experiments import baseline_methods, files, problems, spectral_method  # noqa: F401
from specmmd.experiments.mnist import Mnist
from specmmd.experiments.settings import Settings, require_known, validate
from specmmd.experiments.units import Method, Problem, Unit

Kind = TypeVar("Kind", bound=Unit)
_LARGE = 1500
RULE_COLUMNS = ("rule", "main", "repetitions", "rejections", "power", "low", "high")


@dataclass
class Cell:
    """A problem, with the number of repetitions wanted of each method."""

    problem: Problem
    wanted: dict[Method, int]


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
        self.jobs: dict[str, list[Cell]] = {}
        for cell in self._merged_cells():
            self.jobs.setdefault(_series(cell.problem), []).append(cell)

    def jobs_of(self, experiment: str) -> list[str]:
        return sorted({_series(cell.problem) for cell in self.experiments[experiment]})

    def fingerprint(self, job: str) -> str:
        """Changes whenever the job has something new to compute."""
        work = [
            (cell.problem.versioned_key, method.versioned_key, count)
            for cell in self.jobs[job]
            for method, count in cell.wanted.items()
        ]
        return digest(self.settings.seed, sorted(work))

    def figure_fingerprint(self, name: str) -> str:
        """Changes whenever the experiment's table or figure would."""
        settings = self.settings
        cells = [(cell.problem.key, list(cell.wanted.values())) for cell in self.experiments[name]]
        return digest(settings.seed, settings.full_size, settings.experiments[name], cells)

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
                cell.wanted[method] = self._repetitions(name, cell.problem)
        return [cell for cell in found.values() if cell.wanted]

    def _repetitions(self, name: str, problem: Problem) -> int:
        settings = self.settings
        full = settings.experiments[name].repetitions
        count = settings.repetitions.get(name, full * settings.share)
        if problem.size >= _LARGE:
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


def _series(problem: Problem) -> str:
    """Cells that differ in their level alone make one job."""
    settings = problem.model_dump(exclude_defaults=True, exclude={problem.level})
    return slug(f"{problem.name} {' '.join(f'{key} {value}' for key, value in settings.items())}")
