"""Running the repetitions that a cell still lacks."""

import sys
import time
from collections.abc import Sequence

from specmmd._core.execution import serial_blas
from specmmd.experiments.plan import Cell
from specmmd.experiments.settings import Settings
from specmmd.experiments.store import Outcomes, environment
from specmmd.experiments.units import Method, Problem, Trial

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


def simulate(settings: Settings, cell: Cell) -> None:
    """Bring the cell's stored outcomes up to the plan, saving and reporting along the way."""
    outcomes = Outcomes(settings.folder, settings.seed, cell.problem)
    if settings.start_from is not None:
        earlier = Outcomes(settings.start_from, settings.seed, cell.problem)
        if outcomes.adopt(earlier, list(cell.wanted)):
            outcomes.save()
    gaps = {method: range(outcomes.count(method), count) for method, count in cell.wanted.items()}
    pending = sorted(set().union(*gaps.values()))
    if not pending:
        return
    run = dict(environment())
    outcomes.runs.append(run)
    started, saved = time.process_time(), time.monotonic()
    for done, repetition in enumerate(pending, 1):
        methods = [method for method, gap in gaps.items() if repetition in gap]
        results = run_repetition(settings.seed, cell.problem, repetition, methods)
        for method, pvalues in zip(methods, results, strict=True):
            outcomes.append(method, pvalues)
        overdue = time.monotonic() - saved > _SECONDS_BETWEEN_SAVES
        if overdue or done == len(pending):
            run["cpu_seconds"] = round(time.process_time() - started, 2)
            outcomes.save()
            saved = time.monotonic()
        if overdue:
            print(f"{cell.problem.key}: {done} of {len(pending)} repetitions", file=sys.stderr)
