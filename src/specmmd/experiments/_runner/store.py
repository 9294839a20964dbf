"""Stored outcomes. Tests and measurements have one form:

    cell (a file)  →  track (a unit)  →  repetition (its number)  →  quantity  →  value

A problem's cell has a track for each method, whose quantities are the p-values of its rules. A
measurement's cell has one track, its own. A value is found by its repetition's number and never
by its position, so runs that overlap, crash or resume can neither move it nor count it twice.
A method's track also has the processor seconds of those repetitions that were timed.
"""

import hashlib
import math
import re
import statistics
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from filelock import FileLock

from specmmd.experiments._runner import format1, provenance
from specmmd.experiments._runner.identity import stored_key, version_in
from specmmd.experiments._runner.records import read_record, write_record
from specmmd.experiments.units import Quantity, Unit


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:10]


def slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9.]+", "-", text).strip("-")[:120]


def rounded(value: float) -> float:
    """Six significant digits, which tell apart the p-values of any practical B. Truths stay."""
    return bool(value) if isinstance(value, bool | np.bool_) else float(f"{value:.6g}")


class Timed(dict[str, float]):
    """A method's p-values on one repetition, with the processor seconds that they took."""

    def __init__(self, pvalues: Mapping[str, float], seconds: float) -> None:
        super().__init__(pvalues)
        self.seconds = seconds


@dataclass
class Track:
    """One unit's outcomes: for each repetition's number, a value of each quantity."""

    key: str
    quantities: list[Quantity] = field(default_factory=list)
    rows: dict[int, tuple[float, ...]] = field(default_factory=dict)
    seconds: dict[int, float] = field(default_factory=dict, compare=False)

    def __getitem__(self, repetition: int) -> dict[str, float]:
        return dict(zip(self.quantities, self.rows[repetition], strict=True))

    def put(self, repetition: int, values: Mapping[str, float]) -> None:
        """Keep a repetition's values and its time, each unless it is there already."""
        if not self.quantities:
            self.quantities = [
                one if isinstance(one, Quantity) else Quantity(one) for one in values
            ]
        if set(values) != set(self.quantities):
            raise ValueError(
                f"{self.key} gave {sorted(values)} after {sorted(self.quantities)}; keep those "
                "names the same, or raise its version"
            )
        self.rows.setdefault(repetition, tuple(rounded(values[one]) for one in self.quantities))
        if isinstance(values, Timed):
            self.seconds.setdefault(repetition, float(f"{values.seconds:.3g}"))

    @property
    def median_seconds(self) -> float:
        """The time of one test, or NaN. A median passes over a first call's compiling."""
        return statistics.median_low(self.seconds.values()) if self.seconds else math.nan

    def missing(self, count: int) -> list[int]:
        """Which of the first ``count`` repetitions it lacks."""
        return [repetition for repetition in range(count) if repetition not in self.rows]

    def columns(self, repetitions: Iterable[int]) -> dict[Quantity, tuple[float, ...]]:
        """Each quantity's values in these repetitions."""
        values = zip(*(self.rows[repetition] for repetition in repetitions), strict=True)
        return dict(zip(self.quantities, values, strict=True))

    def to_record(self) -> dict[str, Any]:
        numbers = sorted(self.rows)
        columns = self.columns(numbers).items()
        quantities = [{"name": one, **vars(one), "values": values} for one, values in columns]
        record: dict[str, Any] = {"repetitions": numbers, "quantities": quantities}
        if self.seconds:
            record["seconds"] = [self.seconds.get(number) for number in numbers]
        return record

    @classmethod
    def from_record(cls, key: str, record: dict[str, Any]) -> Self:
        listed = record["quantities"]
        quantities = [Quantity(q["name"], q["symbol"], q["of"], q["at"]) for q in listed]
        rows = zip(*(quantity["values"] for quantity in listed), strict=True)
        times = zip(record["repetitions"], record.get("seconds", []), strict=False)
        seconds = {number: time for number, time in times if time is not None}
        return cls(key, quantities, dict(zip(record["repetitions"], rows, strict=True)), seconds)


class Stored:
    """One cell's tracks, and the runs that computed them. With no folder they stay in memory."""

    def __init__(self, folder: Path | None, seed: int, subject: Unit) -> None:
        self.seed, self.subject = seed, subject
        # A key follows the unit's code and what that reads, which running it might change.
        self._keys: dict[Unit, str] = {}
        self.path = folder and folder / "outcomes" / self.file_name
        self.tracks, self.runs = self._read(self.path)
        self._unsaved_seconds: list[float] = []

    @property
    def file_name(self) -> str:
        return f"{slug(self.subject.key)}-{digest(self.seed, self._key(self.subject))}.json.gz"

    def of(self, unit: Unit) -> Track:
        """What the unit, as it is now, has computed here."""
        key = self._key(unit)
        return self.tracks.setdefault(key, Track(key))

    def latest(self, unit: Unit) -> Track:
        """The same, or else what other code left under its name: the highest version, if any."""
        if self.of(unit).rows or self.path is None:
            return self.of(unit)
        found = [self.of(unit)]
        paths = self.path.parent.glob(f"{slug(self.subject.key)}-*.json.gz")
        for path in sorted(paths, key=lambda path: path.stat().st_mtime):
            tracks = self._read(path)[0].items()
            found += [one for key, one in tracks if 0 < version_in(key, unit) <= unit.version]
        return max(found[::-1], key=lambda one: (bool(one.rows), version_in(one.key, unit)))

    def put(self, repetition: int, outcomes: Mapping[Unit, Any], seconds: float) -> None:
        """Keep what some units gave on one repetition, and the CPU time that it took."""
        for unit, values in outcomes.items():
            self.of(unit).put(repetition, values)
        self._unsaved_seconds.append(seconds)

    def adopt(self, other: "Stored", units: Iterable[Unit]) -> None:
        """Take over the repetitions of these units that only ``other`` has."""
        if self._merge([other.of(unit) for unit in units]):
            self.runs = provenance.merged(self.runs + other.runs, max)
            self._unsaved_seconds.append(0)

    def save(self) -> None:
        """Add what is new to the file, to which other processes may have added meanwhile."""
        if self.path is None or not self._unsaved_seconds:
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.parent / ".lock"):
            tracks, runs = self._read(self.path)
            self._merge(tracks.values())
            self.runs = provenance.merged(runs + self.runs, max)
            if seconds := sum(self._unsaved_seconds):
                own = provenance.this_run() | {"cpu_seconds": seconds}
                self.runs = provenance.merged([*self.runs, own])
            self._unsaved_seconds = []
            self.write(self.path)

    def write(self, path: Path) -> None:
        tracks = {key: one.to_record() for key, one in sorted(self.tracks.items()) if one.rows}
        about = {"seed": self.seed, "subject": self._key(self.subject), "runs": self.runs}
        write_record(path, {**about, "tracks": tracks})

    def _key(self, unit: Unit) -> str:
        if unit not in self._keys:
            self._keys[unit] = stored_key(unit)
        return self._keys[unit]

    def _merge(self, tracks: Iterable[Track]) -> bool:
        """Add the repetitions and times that are not here yet, and say whether there were any."""
        added = False
        for other in tracks:
            own = self.tracks.setdefault(other.key, Track(other.key))
            for repetition in other.rows.keys() - own.rows.keys():
                own.put(repetition, other[repetition])
                added = True
            added |= not other.seconds.keys() <= own.seconds.keys()
            own.seconds = other.seconds | own.seconds
        return added

    def _read(self, path: Path | None) -> tuple[dict[str, Track], list[provenance.Run]]:
        """A file's tracks and runs; none if it is absent, or is of another seed or subject."""
        if path is None or not path.exists():
            return {}, []
        record = read_record(path)
        try:
            if record["format"] == 1:
                record = format1.upgrade(record, self.subject)
            if record["seed"] != self.seed or not version_in(record["subject"], self.subject):
                return {}, []
            tracks = {key: Track.from_record(key, one) for key, one in record["tracks"].items()}
        except (KeyError, ValueError) as error:
            raise ValueError(f"{path} is damaged ({error}); delete it to compute it anew") from None
        return tracks, provenance.merged(record["runs"])
