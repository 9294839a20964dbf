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

import numpy as np
import pandas as pd
from tqdm import tqdm

from specmmd.experiments.claims import claims_table
from specmmd.experiments.plan import Cell, Plan, Series
from specmmd.experiments.results import Results, to_csv
from specmmd.experiments.settings import Settings
from specmmd.experiments.simulate import run_measurement, run_repetition
from specmmd.experiments.store import Outcomes, Readings, rounded

_STEPS_ALLOWED = 2


@dataclass
class Findings:
    """What a verification compared, skipped and found."""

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


def verify(folder: Path, *, seed: int, samples: int, mnist_folder: Path | None = None) -> Findings:
    """Recompute ``samples`` repetitions, spread evenly over the cells, and everything derived.

    Half as many again are spread over the kinds of measurement, at least one for each.
    """
    results, findings = Results(folder), Findings()
    for name in results.names:
        findings.tables += 1
        findings.mismatches += _compare(folder / "tables" / f"{name}.csv", results.table(name))
    claims = claims_table(results)
    findings.claims = len(claims)
    findings.mismatches += _compare(folder / "claims.csv", claims)

    settings = results.settings
    if mnist_folder is not None:
        settings = settings.model_copy(update={"mnist_folder": mnist_folder})
    plan = Plan(settings)
    cells = plan.all_cells
    findings.skipped = {c.problem.key: why for c in cells if (why := c.problem.missing())}
    rng = np.random.default_rng(seed)
    order = [i for i in rng.permutation(len(cells)) if cells[i].problem.key not in findings.skipped]
    if cells and not order:
        findings.mismatches.append("no cell could be recomputed")
    chosen = [
        (cells[index], repetition)
        for index, count in Counter(islice(cycle(order), samples)).items()
        for repetition in _draw(cells[index], count, rng)
    ]
    for cell, repetition in tqdm(chosen, unit="repetition", disable=None, leave=False):
        _recompute(settings, cell, repetition, findings)
    drawn = _draw_series(plan.all_series, samples // 2, rng)
    for series in tqdm(drawn, unit="measurement", disable=None, leave=False):
        _remeasure(settings, series, int(rng.integers(series.count)), findings)
    if len(findings.near_ties) > 1 + findings.pvalues // 1000:
        findings.mismatches += [f"{tie} (too many for rounding)" for tie in findings.near_ties]
        findings.near_ties = []
    return findings


def _draw(cell: Cell, count: int, rng: np.random.Generator) -> list[int]:
    """Distinct repetitions, each weighted by the number of methods that it was run for."""
    counts = np.array(list(cell.wanted.values()))
    weights = (np.arange(counts.max())[:, None] < counts).sum(axis=1)
    size = min(count, len(weights))
    return list(rng.choice(len(weights), size, replace=False, p=weights / weights.sum()).tolist())


def _recompute(settings: Settings, cell: Cell, repetition: int, findings: Findings) -> None:
    stored = Outcomes(settings.folder, settings.seed, cell.problem)
    methods = [method for method, count in cell.wanted.items() if repetition < count]
    fresh = run_repetition(settings.seed, cell.problem, repetition, methods)
    findings.repetitions += 1
    for method, pvalues in zip(methods, fresh, strict=True):
        where = f"{cell.problem.key}, {method.key}, repetition {repetition}"
        if set(pvalues) != set(stored.of(method)):
            findings.mismatches.append(f"{where}: the stored rules are not {sorted(pvalues)}")
            continue
        for rule, pvalue in pvalues.items():
            findings.pvalues += 1
            kept, found = stored.of(method)[rule][repetition], rounded(pvalue)
            if kept != found:
                near = abs(kept - found) <= _STEPS_ALLOWED * method.step(rule) + 1e-5
                report = f"{where}, rule {rule}: stored {kept}, recomputed {found}"
                (findings.near_ties if near else findings.mismatches).append(report)


def _draw_series(every: list[Series], count: int, rng: np.random.Generator) -> list[Series]:
    kinds: dict[str, list[Series]] = {}
    for index in rng.permutation(len(every)):
        kinds.setdefault(every[index].measurement.name, []).append(every[index])
    turns = cycle([cycle(listed) for listed in kinds.values()])
    return [next(kind) for kind in islice(turns, max(count, len(kinds)))]


def _remeasure(settings: Settings, series: Series, repetition: int, findings: Findings) -> None:
    measurement = series.measurement
    stored = Readings(settings.folder, settings.seed, measurement).values
    fresh = run_measurement(settings.seed, measurement, repetition)
    where = f"{measurement.key}, repetition {repetition}"
    if set(fresh) != set(stored):
        findings.mismatches.append(f"{where}: the stored quantities are not {sorted(fresh)}")
        return
    for quantity in (name for name in fresh if not name.startswith("seconds")):
        findings.values += 1
        kept, found = stored[quantity][repetition], rounded(fresh[quantity])
        if not math.isclose(kept, found, rel_tol=2e-5, abs_tol=measurement.tolerance):
            findings.mismatches.append(f"{where}, {quantity}: stored {kept}, recomputed {found}")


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
