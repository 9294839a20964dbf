"""Finding units by name: the built-in ones, and those of plugins."""

import importlib.util
import pkgutil
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import product
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from specmmd.experiments import measurements, methods, problems, studies
from specmmd.experiments._runner.settings import require_known, validate
from specmmd.experiments.units import Unit

Kind = TypeVar("Kind", bound=Unit)
PLUGINS: list[ModuleType] = []

# Defining a unit registers it, so a module is added or removed by its file alone.
for _package in (problems, methods, measurements, studies):
    for _module in pkgutil.iter_modules(_package.__path__, f"{_package.__name__}."):
        importlib.import_module(_module.name)


def load_plugins(paths: Iterable[Path]) -> None:
    for path in paths:
        if not path.is_file():
            raise ValueError(f"plugins: there is no file {path}")
        _load_plugin(path.resolve())


@cache
def _load_plugin(path: Path) -> None:
    name = f"specmmd_plugin_{len(PLUGINS)}"
    specification = importlib.util.spec_from_file_location(name, path)
    if specification is None or specification.loader is None:
        raise ValueError(f"plugins: {path} is not a Python file")
    sys.modules[name] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(sys.modules[name])
    PLUGINS.append(sys.modules[name])


def expand(
    kind: type[Kind], entry: Mapping[str, Any], where: str, parameters: Mapping[str, Any]
) -> list[Kind]:
    """The units that an entry stands for: one for each combination of its lists' values.

    ``parameters`` replace the entry's own values, if the unit has such settings.
    """
    require_known(f"{where}.name", [entry.get("name")], kind.registry)
    unit = kind.registry[entry["name"]]
    changes = {key: value for key, value in parameters.items() if key in unit.model_fields}
    choices = {}
    for key, value in {**entry, **changes}.items():
        value = value.tolist() if isinstance(value, np.ndarray) else value
        swept = isinstance(value, list)
        if swept and not value:
            raise ValueError(f"{where}.{key}: the list is empty; give at least one value")
        if swept and key in unit._lists:
            swept = any(isinstance(item, list) for item in value)
        choices[key] = value if swept else [value]
    del choices["name"]
    return [
        validate(unit, dict(zip(choices, values, strict=True)), where)
        for values in product(*choices.values())
    ]
