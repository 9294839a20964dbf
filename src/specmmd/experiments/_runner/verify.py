"""Checking stored results against the code: p-values by sample, tables and claims in full.

Another processor may round a near-tie the other way. So a p-value may be off by up to two
resamples, in at most one value plus one in a thousand. Anything more is a mismatch, and so is a
measured value that is off by more than its measurement's tolerance.
"""

import csv
import io
import math
from collections import Counter
from dataclasses import dataclass, field
from itertools import cycle, islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from specmmd.experiments._analysis.export import to_csv
from specmmd.experiments._runner import notebooks
from specmmd.experiments._runner.plan import Cell, Plan
from specmmd.experiments._runner.results import Results, claims_table, has_first_format
from specmmd.experiments._runner.simulate import run_repetition
from specmmd.experiments._runner.store import Stored, rounded
from specmmd.experiments._runner.study import Study
from specmmd.experiments.units import Measurement, Problem

_STEPS_ALLOWED = 2
_Seeded = tuple[int, Cell]


@dataclass
class Verification:
    """What was compared, skipped and found."""

    repetitions: int = 0
    pvalues: int = 0
    values: int = 0
    tables: int = 0
    claims: int = 0
    mismatches: list[str] = field(default_factory=list)
    near_ties: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        lines = [f"skipped {cell}: {reason}" for cell, reason in self.skipped.items()]
        lines += [f"within rounding: {near_tie}" for near_tie in self.near_ties]
        lines += [f"MISMATCH {mismatch}" for mismatch in self.mismatches]
        lines.append(
            f"Recomputed {self.pvalues:,} p-values from {self.repetitions} repetitions, "
            f"{self.values:,} measured values, {self.tables} tables and {self.claims} claims: "
            f"{len(self.mismatches)} mismatches, {len(self.skipped)} cells skipped."
        )
        return "\n".join(lines)


def verify(
    folder: Path,
    *,
    seed: int,
    samples: int,
    mnist_folder: Path | None = None,
    notebook_folder: Path = Path("notebooks"),
) -> Verification:
    """Recompute ``samples`` repetitions, spread evenly over the cells, and everything derived.

    Half as many again are spread over the kinds of measurement, at least one for each.
    """
    results, found, rng = Results(folder), Verification(), np.random.default_rng(seed)
    for name in results.names:
        found.tables += 1
        found.mismatches += _compare(folder / "tables" / f"{name}.csv", results.table(name))
    _rejudge(results, notebook_folder, found)
    cells = _recomputable(results, mnist_folder, found)
    cells = [cells[index] for index in rng.permutation(len(cells))]
    if not cells:
        found.mismatches.append("no cell could be recomputed")
    tests = [one for one in cells if isinstance(one[1].subject, Problem)]
    kinds: dict[str, list[_Seeded]] = {}
    for one in (one for one in cells if isinstance(one[1].subject, Measurement)):
        kinds.setdefault(one[1].subject.name, []).append(one)
    chosen = [
        (*tests[index], repetition)
        for index, count in Counter(islice(cycle(range(len(tests))), samples)).items()
        for repetition in _draw(tests[index][1], count, rng)
    ]
    for kind in islice(cycle(map(cycle, kinds.values())), max(samples // 2, len(kinds))):
        root, cell = next(kind)
        chosen += [(root, cell, repetition) for repetition in _draw(cell, 1, rng)]
    for root, cell, repetition in tqdm(chosen, unit="repetition", disable=None, leave=False):
        _recompute(Stored(folder, root, cell.subject), root, cell, repetition, found)
    if len(found.near_ties) > 1 + found.pvalues // 1000:
        found.mismatches += [f"{tie} (too many for rounding)" for tie in found.near_ties]
        found.near_ties = []
    return found


def _rejudge(results: Results, notebook_folder: Path, found: Verification) -> None:
    """Have the notebooks compute their checks again, and the verdicts follow from those."""
    if has_first_format(results.folder):
        found.skipped["the claims"] = "an earlier version made them"
        return
    for name in results.names:
        if (path := results.folder / "checks" / f"{name}.csv").exists():
            notebook = (
                notebook_folder / f"{results._settings_of(name).experiments[name].notebook}.ipynb"
            )
            names = notebooks.execute(notebook, name=name, folder=results.folder)
            study = next(
                one for one in names.values() if isinstance(one, Study) and one.name == name
            )
            found.mismatches += _compare(path, study._checks)
    claims = claims_table(results)
    found.claims = len(claims)
    found.mismatches += _compare(results.folder / "claims.csv", claims)


def _recomputable(
    results: Results, mnist_folder: Path | None, found: Verification
) -> list[_Seeded]:
    unchanged = [name for name in results.names if name not in results._changed]
    every = [results.settings.model_copy(update={"only": " ".join(unchanged)})] * bool(unchanged)
    cells = []
    for settings in [*every, *results._changed.values()]:
        if mnist_folder is not None:
            settings = settings.model_copy(update={"mnist_folder": mnist_folder.resolve()})
        for cell in Plan(settings).all_cells:
            subject, stored = cell.subject, Stored(results.folder, settings.seed, cell.subject)
            for unit in [unit for unit in cell.wanted if not stored.of(unit)]:
                found.skipped[_where(subject, unit)] = "an earlier version made it"
                del cell.wanted[unit]
            if isinstance(subject, Problem) and (reason := subject.missing()):
                found.skipped[subject.key] = reason
            elif cell.wanted:
                cells.append((settings.seed, cell))
    return cells


def _where(subject: Problem | Measurement, unit: Any) -> str:
    return subject.key if unit is subject else f"{subject.key}, {unit.key}"


def _draw(cell: Cell, count: int, rng: np.random.Generator) -> list[int]:
    """Distinct repetitions, each weighted by the number of methods that it was run for."""
    counts = np.array(list(cell.wanted.values()))
    weights = (np.arange(counts.max())[:, None] < counts).sum(axis=1)
    size = min(count, len(weights))
    return list(rng.choice(len(weights), size, replace=False, p=weights / weights.sum()).tolist())


def _recompute(stored: Stored, seed: int, cell: Cell, repetition: int, found: Verification) -> None:
    units = [unit for unit, count in cell.wanted.items() if repetition < count]
    found.repetitions += isinstance(cell.subject, Problem)
    for unit, fresh in zip(
        units, run_repetition(seed, cell.subject, repetition, units), strict=True
    ):
        where = f"{_where(cell.subject, unit)}, repetition {repetition}"
        if set(fresh) != set(stored.of(unit)):
            found.mismatches.append(f"{where}: what is stored is not {sorted(fresh)}")
            continue
        for name, value in fresh.items():
            kept, now = stored.of(unit)[name][repetition], rounded(value)
            report = f"{where}, {name}: stored {kept}, recomputed {now}"
            if not isinstance(unit, Measurement):
                found.pvalues += 1
                near = abs(kept - now) <= _STEPS_ALLOWED * unit.step(name) + 1e-5
                (found.near_ties if near else found.mismatches).extend([report] * (kept != now))
            elif not name.startswith("seconds"):
                found.values += 1
                if not math.isclose(kept, now, rel_tol=2e-5, abs_tol=unit.tolerance):
                    found.mismatches.append(report)


def _compare(path: Path, table: pd.DataFrame) -> list[str]:
    if not path.is_file():
        return [f"{path} is missing"]
    stored = csv.DictReader(io.StringIO(path.read_text(encoding="utf-8")))
    fresh = csv.DictReader(io.StringIO(to_csv(table)))
    mismatches = []
    absent: dict[str, str] = {}
    for line, (kept, found) in enumerate(zip_longest(stored, fresh, fillvalue=absent), 2):
        changes = [
            f"{name}: stored {kept.get(name)}, recomputed {found.get(name)}"
            for name in {**found, **kept}
            if kept.get(name) != found.get(name)
        ]
        if changes:
            cell = ", ".join(f"{name}={value}" for name, value in (found or kept).items() if value)
            mismatches.append(f"{path}, line {line} ({cell}): {'; '.join(changes)}")
    return mismatches
