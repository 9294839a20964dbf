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
from specmmd.experiments._runner.store import Stored, Timed
from specmmd.experiments.methods.spectral import families
from specmmd.experiments.units import Measurement, Problem, Trial, stream

_SECONDS_BETWEEN_SAVES = 20
# Starting the workers takes about this long, so a shorter job is done without them.
_SECONDS_ALONE = 2
_SECONDS_SILENT = 5
# The fewest times whose median a first call cannot distort.
_TIMED = 3
Task = tuple[int, Problem | Measurement, int, list[Any]]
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
    outcomes: list[Mapping[str, float]] = []
    for method in units:
        started = time.process_time()
        pvalues = method.pvalues(trial)
        outcomes.append(Timed(pvalues, time.process_time() - started))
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

    An ``interactive`` run takes all cores and shows its progress. The workflow has a job a core.
    """
    stores = [Stored(folder, seed, cell.subject) for cell in cells]
    tasks: list[Task] = []
    owners: list[Stored] = []
    for cell, stored in zip(cells, stores, strict=True):
        if start_from:
            stored.adopt(Stored(start_from, seed, cell.subject), cell.wanted)
            stored.save()
        lacking: dict[int, list[Any]] = {}
        for unit, count in cell.wanted.items():
            track = stored.of(unit)
            numbers = set(track.missing(count))
            if cell.suite and len(numbers | track.seconds.keys()) < _TIMED:
                # A suite reports times, which outcomes of earlier versions lack.
                numbers |= set(range(min(count, _TIMED))) - track.seconds.keys()
            for repetition in numbers:
                lacking.setdefault(repetition, []).append(unit)
        tasks += [(seed, cell.subject, *one) for one in sorted(lacking.items())]
        owners += [stored] * len(lacking)
    done = compute(tasks, all_cores=True) if interactive else map(_timed, tasks)
    for stored, steps in groupby(zip(owners, tasks, done, strict=True), lambda step: step[0]):
        _record(stored, (step[1:] for step in steps), report=not interactive)
    return stores


def _record(stored: Stored, steps: Iterable[tuple[Task, _Done]], *, report: bool) -> None:
    saved = time.monotonic()
    try:
        for (_, subject, repetition, units), (outcomes, seconds) in steps:
            stored.put(repetition, dict(zip(units, outcomes, strict=True)), seconds)
            if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                stored.save()
                saved = time.monotonic()
                if report:
                    print(f"{subject.key}: repetition {repetition + 1}", file=sys.stderr)
    finally:
        stored.save()


def _timed(task: Task, *definitions: object) -> _Done:
    started = time.process_time()
    return run_repetition(*task), time.process_time() - started


def compute(tasks: list[Task], *, all_cores: bool) -> Iterator[_Done]:
    """Each task's outcomes, with a bar on a terminal, and elsewhere three lines at most."""
    from tqdm import tqdm

    done = _on_all_cores(tasks) if all_cores else map(_timed, tasks)
    marks = set() if sys.stderr.isatty() else {len(tasks) * part // 4 for part in (1, 2, 3)}
    started = time.monotonic()
    bar = tqdm(done, total=len(tasks), unit="repetition", delay=1, disable=None, leave=False)
    for count, outcomes in enumerate(bar, 1):
        if count in marks and (seconds := time.monotonic() - started) > _SECONDS_SILENT:
            print(f"{count:,} of {len(tasks):,} repetitions in {seconds:.0f} s", file=sys.stderr)
        yield outcomes


def _on_all_cores(tasks: list[Task]) -> Iterator[_Done]:
    import cloudpickle
    from joblib import Parallel, delayed

    waiting, started = iter(tasks), time.monotonic()
    for task in waiting:
        yield _timed(task)
        if time.monotonic() - started > _SECONDS_ALONE:
            break
    # A worker can import neither a plugin nor a notebook's cell, so their classes travel whole.
    # Settings name a kernel and do not hold it, so the kernels are sent along.
    for plugin in catalogue.PLUGINS.values():
        cloudpickle.register_pickle_by_value(plugin)
    kernels = families()
    if rest := [delayed(_timed)(task, kernels) for task in waiting]:
        yield from Parallel(n_jobs=-1, return_as="generator")(rest)
