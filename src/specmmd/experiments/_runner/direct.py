"""An experiment from a notebook's cell, with no configuration and no workflow."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from specmmd._core.checks import whole_number
from specmmd.experiments._runner.catalogue import Kind, expand
from specmmd.experiments._runner.plan import Cell, check_pair
from specmmd.experiments._runner.results import as_table, tabulate
from specmmd.experiments._runner.settings import REFERENCE, require_writable
from specmmd.experiments._runner.simulate import simulate
from specmmd.experiments.units import Method, Problem, Unit

_Entry = Mapping[str, Any]


def run(
    problems: Problem | _Entry | Iterable[Problem | _Entry],
    methods: Method | _Entry | Iterable[Method | _Entry],
    *,
    repetitions: int,
    seed: int = 2212,
    folder: str | Path | None = None,
    pvalues: bool = False,
    reuse: bool = True,
) -> pd.DataFrame:
    """Run every method on every problem, on all cores, and give each one's power.

    All methods see the same samples. For the same seed, the p-values are those of the workflow.

    Parameters
    ----------
    problems, methods
        Instances of `Problem` and `Method`, or dictionaries as the configuration writes them, in
        which a list stands for each of its values. MNIST's ``source`` is by default ``mlxtend``.
    repetitions
        How many pairs of samples to draw from each problem.
    seed
        The root of every random stream. The default is that of the committed run.
    folder
        Where to store the outcomes, so that a later call computes only what is missing. Those of
        your own classes follow their code, so after an edit they are computed anew.
    pvalues
        Whether to add each repetition's p-value and decision, as `Results.outcomes` does. `gain`
        needs them.
    reuse
        Whether to start from the committed run, ``results/reference``, if it is in the working
        folder, above it, or in the clone that the library runs from. Turn this off while you edit
        one of the library's own units, whose outcomes follow only its ``version``.

    Returns
    -------
    pandas.DataFrame
        A row for each problem, method and decision rule, as `Results.table` gives it, ready for
        `plot_power`.

    Raises
    ------
    ValueError
        If a name or a setting is unknown or out of range, or a method cannot run on a problem.

    Examples
    --------
    >>> from specmmd.experiments import run
    >>> shifts = {"name": "gaussian-shift", "size": 30, "dimension": 1, "shift": [0, 2]}
    >>> run(shifts, {"name": "energy"}, repetitions=10)[["shift", "power"]]
       shift  power
    0    0.0    0.0
    1    2.0    1.0
    """
    count, seed = whole_number("repetitions", repetitions, 1), whole_number("seed", seed, 0)
    wanted = dict.fromkeys(as_units(Method, methods, "methods"), count)
    cells = []
    for problem in as_units(Problem, problems, "problems"):
        for method in wanted:
            check_pair(problem, method, "methods")
        cells.append(Cell(problem, wanted))
    place = None if folder is None else require_writable(Path(folder))
    start = committed_run() if reuse else None
    outcomes = tabulate(cells, simulate(cells, seed, place, start_from=start, interactive=True))
    return outcomes if pvalues else as_table(outcomes)


def committed_run() -> Path | None:
    roots = [Path.cwd(), *Path.cwd().parents, Path(__file__).parents[4]]
    return next((root / REFERENCE for root in roots if (root / REFERENCE).is_dir()), None)


def as_units(kind: type[Kind], given: Any, argument: str) -> list[Kind]:
    found: list[Kind] = []
    one = isinstance(given, Unit | Mapping | str) or not isinstance(given, Iterable)
    for index, entry in enumerate([given] if one else given):
        if isinstance(entry, Mapping):
            source = {"source": "mlxtend"} if entry.get("name") in ("mnist", "planted") else {}
            found += expand(kind, {**source, **entry}, f"{argument}.{index}", {})
        elif not isinstance(entry, kind):
            raise ValueError(
                f"{argument} has {entry!r}; give instances of {kind.__name__}, or dictionaries "
                "with a 'name'"
            )
        elif not hasattr(entry, "name"):
            raise ValueError(f"the class {type(entry).__name__} needs a name, as in name = 'mine'")
        else:
            found.append(entry)
    if not found:
        raise ValueError(f"{argument} is empty; give at least one")
    distinct: dict[str, Kind] = {}
    for unit in found:
        if distinct.setdefault(unit.key, unit) != unit:
            raise ValueError(f"{argument} has two different units called {unit.key}; rename one")
    return list(distinct.values())
