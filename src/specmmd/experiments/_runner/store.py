"""Stored outcomes: a file for each cell or measurement, with each repetition and its provenance."""

import gzip
import json
import os
import platform
import subprocess
import zlib
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from specmmd._files import write_atomically
from specmmd.experiments._runner.plan import digest, slug
from specmmd.experiments._runner.settings import Settings, validate
from specmmd.experiments.units import Measurement, Problem, Unit

FORMAT = 1
Track = dict[str, list[float]]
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


def write_settings(folder: Path, settings: Settings, name: str | None = None) -> None:
    """Leave the settings beside the results, so that the folder can be read on its own.

    With a ``name`` they are one experiment's, as its notebook's parameters changed them.
    """
    root = Path(os.path.relpath(settings.root.resolve(), folder.resolve())).as_posix()
    record = {"root": root, "settings": settings.model_dump(mode="json")}
    write_record(settings_path(folder, name), record)


def read_settings(folder: Path, name: str | None = None) -> Settings:
    path = settings_path(folder, name)
    if not path.is_file():
        raise ValueError(f"{folder} holds no results: it has no settings.json; run make figures")
    record = read_record(path)
    root = Path(os.path.relpath(folder.resolve() / record.get("root", "../..")))
    return validate(Settings, {**record["settings"], "results": folder, "root": root}, "")


def settings_path(folder: Path, name: str | None = None) -> Path:
    return folder / "settings.json" if name is None else folder / "changed" / f"{name}.json"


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
        "versions": {
            "python": platform.python_version(),
            **{p: metadata.version(p) for p in _PACKAGES},
        },
    }


class Stored:
    """One file of outcomes: lists with a value for each repetition, in named tracks.

    A problem has a track for each method, with a list for each rule. A measurement has one track,
    with a list for each quantity. With no folder, they are held in memory alone.
    """

    def __init__(self, folder: Path | None, seed: int, subject: Problem | Measurement) -> None:
        self._folder, self._seed, self._subject = folder, seed, subject
        self.path = folder and _path(folder, seed, subject, subject.version)
        self.tracks: dict[str, Track] = {}
        self.runs: list[dict[str, Any]] = []
        if self.path and self.path.exists():
            record = read_record(self.path)
            self.runs, measured = record["runs"], "measurement" in record
            self.tracks = (
                {record["measurement"]: record["values"]} if measured else record["pvalues"]
            )

    def of(self, unit: Unit) -> Track:
        return self.tracks.get(unit.versioned_key, {})

    def count(self, unit: Unit) -> int:
        return length(self.of(unit))

    def earlier(self, unit: Unit) -> Track:
        """What the latest of the unit's earlier versions left here, if any did."""
        for version in range(unit.version - 1, 0, -1):
            if isinstance(unit, Measurement) and self._folder:
                if (path := _path(self._folder, self._seed, unit, version)).exists():
                    return dict(read_record(path)["values"])
            elif track := self.tracks.get(f"{unit.key}v{version}"):
                return track
        return {}

    def append(self, unit: Unit, values: Mapping[str, float]) -> None:
        track = self.tracks.setdefault(unit.versioned_key, {})
        if track and set(values) != set(track):
            raise ValueError(
                f"{unit.versioned_key} gave {sorted(values)} after {sorted(track)}; keep those "
                "names the same, or raise its version"
            )
        for name, value in values.items():
            track.setdefault(name, []).append(rounded(value))

    def adopt(self, other: "Stored", keys: Iterable[str]) -> bool:
        """Take over those of these tracks that ``other`` has run further; say if there were any."""
        ahead = {
            key: other.tracks[key]
            for key in keys
            if length(other.tracks.get(key, {})) > length(self.tracks.get(key, {}))
        }
        if ahead:
            self.tracks |= ahead
            self.runs += [run for run in other.runs if run not in self.runs]
        return bool(ahead)

    def save(self) -> None:
        if self.path is None:
            return
        # Another notebook may have added to this cell meanwhile.
        on_disk = Stored(self._folder, self._seed, self._subject)
        self.adopt(on_disk, on_disk.tracks)
        key, record = self._subject.versioned_key, {"seed": self._seed, "runs": self.runs}
        if isinstance(self._subject, Measurement):
            write_record(self.path, {**record, "measurement": key, "values": self.tracks[key]})
        else:
            write_record(self.path, {**record, "problem": key, "pvalues": self.tracks})


def length(track: Track) -> int:
    return min(map(len, track.values()), default=0)


def _path(folder: Path, seed: int, unit: Unit, version: int) -> Path:
    name = f"{slug(unit.key)}-{digest(seed, f'{unit.key}v{version}')}.json.gz"
    return folder / "outcomes" / name
