"""Running the repetitions that a cell or a measurement still lacks."""

import math
import sys
import time
from collections.abc import Iterator, Mapping, Sequence

from specmmd._core.execution import serial_blas
from specmmd.experiments.plan import Cell, Series
from specmmd.experiments.settings import Settings
from specmmd.experiments.store import Outcomes, Readings, environment
from specmmd.experiments.units import Measurement, Method, Problem, Trial, stream

_SECONDS_BETWEEN_SAVES = 20


@serial_blas()
def run_repetition(
    seed: int, problem: Problem, repetition: int, methods: Sequence[Method]
) -> list[dict[str, float]]:
    """Each method's p-values on one repetition's samples."""
    trial = Trial(seed, problem, repetition, methods)
    outcomes = [method.pvalues(trial) for method in methods]
    for method, pvalues in zip(methods, outcomes, strict=True):
        if not all(0 <= pvalue <= 1 for pvalue in pvalues.values()):
            raise ValueError(
                f"{method.key} gave {pvalues} on repetition {repetition} of {problem.key}; "
                "a p-value lies between 0 and 1"
            )
    return outcomes


@serial_blas()
def run_measurement(seed: int, measurement: Measurement, repetition: int) -> Mapping[str, float]:
    values = measurement.measure(stream(seed, measurement.key, repetition))
    if not values or not all(map(math.isfinite, values.values())):
        raise ValueError(
            f"{measurement.key} gave {values} on repetition {repetition}; "
            "a measurement gives one finite number or more"
        )
    return values


def simulate(settings: Settings, work: Cell | Series) -> None:
    """Bring stored outcomes up to the plan, saving and reporting along the way."""
    if isinstance(work, Cell):
        _simulate_cell(settings, work)
    else:
        _simulate_series(settings, work)


def _simulate_cell(settings: Settings, cell: Cell) -> None:
    outcomes = Outcomes(settings.folder, settings.seed, cell.problem)
    if settings.start_from is not None:
        earlier = Outcomes(settings.start_from, settings.seed, cell.problem)
        if outcomes.adopt(earlier, list(cell.wanted)):
            outcomes.save()
    gaps = {method: range(outcomes.count(method), count) for method, count in cell.wanted.items()}
    for repetition in _saving(outcomes, cell.problem.key, sorted(set().union(*gaps.values()))):
        methods = [method for method, gap in gaps.items() if repetition in gap]
        results = run_repetition(settings.seed, cell.problem, repetition, methods)
        for method, pvalues in zip(methods, results, strict=True):
            outcomes.append(method, pvalues)


def _simulate_series(settings: Settings, series: Series) -> None:
    seed, measurement = settings.seed, series.measurement
    readings = Readings(settings.folder, seed, measurement)
    if settings.start_from and readings.adopt(Readings(settings.start_from, seed, measurement)):
        readings.save()
    for repetition in _saving(readings, measurement.key, range(len(readings), series.count)):
        readings.append(run_measurement(seed, measurement, repetition))


def _saving(stored: Outcomes | Readings, label: str, pending: Sequence[int]) -> Iterator[int]:
    """Yield the repetitions, and save what the caller has added now and then, and at the end."""
    if not pending:
        return
    run = dict(environment())
    stored.runs.append(run)
    started, saved = time.process_time(), time.monotonic()
    for done, repetition in enumerate(pending, 1):
        yield repetition
        overdue = time.monotonic() - saved > _SECONDS_BETWEEN_SAVES
        if overdue or done == len(pending):
            run["cpu_seconds"] = round(time.process_time() - started, 2)
            stored.save()
            saved = time.monotonic()
        if overdue:
            print(f"{label}: {done} of {len(pending)} repetitions", file=sys.stderr)
