"""Finding units by name: the built-in ones, and those of plugins."""

import hashlib
import importlib
import pkgutil
import sys
from collections.abc import Iterable, Mapping
from itertools import product
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from specmmd.experiments import measurements, methods, problems, studies
from specmmd.experiments._runner.settings import require_known, validate
from specmmd.experiments.units import Unit

Kind = TypeVar("Kind", bound=Unit)
PLUGINS: dict[str, ModuleType] = {}

# Defining a unit registers it, so a module is added or removed by its file alone.
for _package in (problems, methods, measurements, studies):
    for _module in pkgutil.iter_modules(_package.__path__, f"{_package.__name__}."):
        importlib.import_module(_module.name)


def load_plugins(paths: Iterable[Path]) -> None:
    """Make these files' units the ones that their names stand for, as the files are now."""
    homes: dict[tuple[int, str], Path] = {}
    for path in paths:
        if not path.is_file():
            raise ValueError(f"plugins: there is no file {path}")
        if path.suffix != ".py":
            raise ValueError(f"plugins: {path} is not a Python file")
        module = _plugin(path.resolve())
        for unit in vars(module).values():
            own = isinstance(unit, type) and unit.__module__ == module.__name__
            if own and issubclass(unit, Unit) and "name" in vars(unit):
                first = homes.setdefault((id(unit.registry), unit.name), path)
                if first.resolve() != path.resolve():
                    raise ValueError(f"plugins: {first} and {path} both define {unit.name!r}")
                unit._register()


def _plugin(path: Path) -> ModuleType:
    """The file as a module, which is run again whenever its text has changed."""
    source = path.read_bytes()
    name = f"specmmd_plugin_{hashlib.sha256(bytes(path) + source).hexdigest()[:10]}"
    if name not in PLUGINS:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        # Not by import, whose cache misses an edit of the same length within the same second.
        exec(compile(source, path, "exec"), vars(module))
        PLUGINS[name] = module
    return PLUGINS[name]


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
