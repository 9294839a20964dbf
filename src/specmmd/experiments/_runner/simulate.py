"""Running the repetitions that some cells still lack."""

import math
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from specmmd._core.execution import serial_blas
from specmmd.experiments._runner import catalogue
from specmmd.experiments._runner.plan import Cell
from specmmd.experiments._runner.store import Stored, environment
from specmmd.experiments.methods.spectral import families
from specmmd.experiments.units import Measurement, Problem, Trial, stream

_SECONDS_BETWEEN_SAVES = 20
# Starting the workers takes about this long, so a shorter job is done without them.
_SECONDS_ALONE = 2
_Task = tuple[int, Problem | Measurement, int, list[Any]]
_Done = tuple[list[Mapping[str, float]], float]


@serial_blas()
def run_repetition(
    seed: int, subject: Problem | Measurement, repetition: int, units: Sequence[Any]
) -> list[Mapping[str, float]]:
    """Each method's p-values on one repetition's samples, or a measurement's values."""
    if isinstance(subject, Measurement):
        values = subject.measure(stream(seed, subject.key, repetition))
        if not values or not all(map(math.isfinite, values.values())):
            raise ValueError(
                f"{subject.key} gave {values} on repetition {repetition}; "
                "a measurement gives one finite number or more"
            )
        return [values]
    trial = Trial(seed, subject, repetition, units)
    outcomes = [method.pvalues(trial) for method in units]
    for method, pvalues in zip(units, outcomes, strict=True):
        if not all(map(_is_pvalue, pvalues.values())):
            raise ValueError(
                f"{method.key} gave {pvalues} on repetition {repetition} of {subject.key}; "
                "return the p-value itself, a number from 0 to 1"
            )
    return outcomes


def _is_pvalue(value: Any) -> bool:
    """A decision, such as p < 0.05, would pass for the p-value 0 or 1 and invert the power."""
    number = np.asarray(value)
    return number.ndim == 0 and number.dtype.kind in "fiu" and bool(0 <= number <= 1)


def simulate(
    cells: Sequence[Cell],
    seed: int,
    folder: Path | None,
    *,
    start_from: Path | None = None,
    interactive: bool = False,
) -> list[Stored]:
    """Bring each cell's outcomes up to what is wanted, saving along the way.

    An ``interactive`` run takes all cores and shows a bar. The workflow has a job on each core.
    """
    stores = [Stored(folder, seed, cell.subject) for cell in cells]
    tasks: list[_Task] = []
    owners: list[Stored] = []
    for cell, stored in zip(cells, stores, strict=True):
        keys = [unit.versioned_key for unit in cell.wanted]
        if start_from and stored.adopt(Stored(start_from, seed, cell.subject), keys):
            stored.save()
        gaps = {unit: range(stored.count(unit), count) for unit, count in cell.wanted.items()}
        for repetition in sorted(set().union(*gaps.values())):
            units = [unit for unit, gap in gaps.items() if repetition in gap]
            tasks.append((seed, cell.subject, repetition, units))
            owners.append(stored)
    done = _with_progress(tasks) if interactive and tasks else map(_timed, tasks)
    for stored, steps in groupby(zip(owners, tasks, done, strict=True), lambda step: step[0]):
        _record(stored, (step[1:] for step in steps), report=not interactive)
    return stores


def _record(stored: Stored, steps: Iterable[tuple[_Task, _Done]], *, report: bool) -> None:
    run, saved, unsaved = {**environment(), "cpu_seconds": 0.0}, time.monotonic(), False
    stored.runs.append(run)
    try:
        for (_, subject, repetition, units), (outcomes, seconds) in steps:
            for unit, values in zip(units, outcomes, strict=True):
                stored.append(unit, values)
            run["cpu_seconds"], unsaved = round(run["cpu_seconds"] + seconds, 4), True
            if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                stored.save()
                saved, unsaved = time.monotonic(), False
                if report:
                    print(f"{subject.key}: repetition {repetition + 1}", file=sys.stderr)
    finally:
        if unsaved:
            stored.save()


def _timed(task: _Task, *definitions: object) -> _Done:
    started = time.process_time()
    return run_repetition(*task), time.process_time() - started


def _with_progress(tasks: list[_Task]) -> Iterator[_Done]:
    from tqdm import tqdm

    yield from tqdm(_on_all_cores(tasks), total=len(tasks), unit="repetition", delay=1)


def _on_all_cores(tasks: list[_Task]) -> Iterator[_Done]:
    import cloudpickle
    from joblib import Parallel, delayed

    waiting, started = iter(tasks), time.monotonic()
    for task in waiting:
        yield _timed(task)
        if time.monotonic() - started > _SECONDS_ALONE:
            break
    # A worker can import neither a plugin nor a notebook's cell, so their classes travel whole.
    # Settings name a kernel and do not hold it, so the kernels are sent along.
    for plugin in catalogue.PLUGINS:
        cloudpickle.register_pickle_by_value(plugin)
    kernels = families()
    if rest := [delayed(_timed)(task, kernels) for task in waiting]:
        yield from Parallel(n_jobs=-1, return_as="generator")(rest)
