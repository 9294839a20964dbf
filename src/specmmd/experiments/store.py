"""Stored outcomes: a file for each cell or measurement, with each repetition and its provenance."""

import gzip
import json
import platform
import subprocess
import zlib
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from specmmd._files import write_atomically
from specmmd.experiments.plan import digest, slug
from specmmd.experiments.settings import Settings, validate
from specmmd.experiments.units import Measurement, Method, Problem, Unit

FORMAT = 1
_PACKAGES = ("specmmd", "numpy", "numba", "scipy")


def read_record(path: Path) -> dict[str, Any]:
    """A stored JSON document, compressed if its name says so, of a format that this code reads."""
    try:
        content = path.read_bytes()
        record: dict[str, Any] = json.loads(
            gzip.decompress(content) if path.suffix == ".gz" else content
        )
        found = record["format"]
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged ({error}); delete it to compute it anew") from None
    if found != FORMAT:
        raise ValueError(f"{path} has format {found}, and this version reads {FORMAT}; upgrade")
    return record


def write_record(path: Path, record: dict[str, Any]) -> None:
    record = {"format": FORMAT, **record}
    if path.suffix == ".gz":
        text = json.dumps(record, separators=(",", ":"))
        write_atomically(path, gzip.compress(text.encode(), mtime=0))
    else:
        write_atomically(path, json.dumps(record, indent=1, ensure_ascii=False) + "\n")


def write_settings(folder: Path, settings: Settings) -> None:
    """Leave the settings beside the results, so that the folder can be read on its own."""
    write_record(folder / "settings.json", {"settings": settings.model_dump(mode="json")})


def read_settings(folder: Path) -> Settings:
    path = folder / "settings.json"
    if not path.is_file():
        raise ValueError(f"{folder} holds no results: it has no settings.json; run make figures")
    return validate(Settings, {**read_record(path)["settings"], "results": folder}, "")


def rounded(value: float) -> float:
    """Six significant digits, which tell apart the p-values of any practical B. Truths stay."""
    return bool(value) if isinstance(value, bool | np.bool_) else float(f"{value:.6g}")


@cache
def environment() -> dict[str, Any]:
    """What produced a result: the code's commit, the packages and the kind of machine."""
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    try:
        found = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True)
        commit = found.stdout.strip()
    except FileNotFoundError:
        commit = ""
    return {
        "date": datetime.now(UTC).date().isoformat(),
        "commit": commit or "unknown",
        "machine": f"{platform.system()} {platform.machine()}",
        "versions": {"python": platform.python_version(), **{p: version(p) for p in _PACKAGES}},
    }


def _path(folder: Path, seed: int, unit: Unit) -> Path:
    return folder / "outcomes" / f"{slug(unit.key)}-{digest(seed, unit.versioned_key)}.json.gz"


class Outcomes:
    """One cell's p-values, by method, rule and repetition."""

    def __init__(self, folder: Path, seed: int, problem: Problem) -> None:
        self.path = _path(folder, seed, problem)
        self._identity = {"seed": seed, "problem": problem.versioned_key}
        record = read_record(self.path) if self.path.exists() else {}
        self._pvalues: dict[str, dict[str, list[float]]] = record.get("pvalues", {})
        self.runs: list[dict[str, Any]] = record.get("runs", [])

    def of(self, method: Method) -> dict[str, list[float]]:
        return self._pvalues.get(method.versioned_key, {})

    def count(self, method: Method) -> int:
        return min(map(len, self.of(method).values()), default=0)

    def append(self, method: Method, pvalues: dict[str, float]) -> None:
        rules = self._pvalues.setdefault(method.versioned_key, {})
        for rule, pvalue in pvalues.items():
            rules.setdefault(rule, []).append(rounded(pvalue))

    def adopt(self, other: "Outcomes", methods: list[Method]) -> bool:
        """Take over the methods that ``other`` has run further; say whether there were any."""
        ahead = [method for method in methods if other.count(method) > self.count(method)]
        for method in ahead:
            self._pvalues[method.versioned_key] = other.of(method)
        if ahead:
            self.runs += [run for run in other.runs if run not in self.runs]
        return bool(ahead)

    def save(self) -> None:
        write_record(self.path, {**self._identity, "runs": self.runs, "pvalues": self._pvalues})


class Readings:
    """One measurement's values, by quantity and repetition."""

    def __init__(self, folder: Path, seed: int, measurement: Measurement) -> None:
        self.path = _path(folder, seed, measurement)
        self._identity = {"seed": seed, "measurement": measurement.versioned_key}
        record = read_record(self.path) if self.path.exists() else {}
        self.values: dict[str, list[float]] = record.get("values", {})
        self.runs: list[dict[str, Any]] = record.get("runs", [])

    def __len__(self) -> int:
        return min(map(len, self.values.values()), default=0)

    def append(self, values: Mapping[str, float]) -> None:
        if self.values and set(values) != set(self.values):
            raise ValueError(
                f"{self._identity['measurement']} gave {sorted(values)} after "
                f"{sorted(self.values)}; keep its quantities the same, or raise its version"
            )
        for quantity, value in values.items():
            self.values.setdefault(quantity, []).append(rounded(value))

    def adopt(self, other: "Readings") -> bool:
        """Take over ``other`` if it has run further, and say whether it has."""
        ahead = len(other) > len(self)
        if ahead:
            self.values, self.runs = other.values, other.runs
        return ahead

    def save(self) -> None:
        write_record(self.path, {**self._identity, "runs": self.runs, "values": self.values})
