"""Progress of long calls, shown on a terminal and nowhere else."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing

from specmmd._core.execution import Item, Output, map_in_order

_SECONDS_OF_SILENCE = 0.5


def tracked(
    label: str, function: Callable[[Item], Output], items: Sequence[Item]
) -> Iterator[Output]:
    """`map_in_order`, with a bar that appears once the work has taken a while."""
    with closing(map_in_order(function, items)) as outputs:
        yield from counted(label, outputs, len(items))


def counted(label: str, steps: Iterable[Output], total: int | None = None) -> Iterable[Output]:
    if sys.stderr is None or not sys.stderr.isatty():
        return steps
    from tqdm import tqdm

    layout = (
        "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}" if total else "{desc} {elapsed}"
    )
    return tqdm(steps, label, total, leave=False, delay=_SECONDS_OF_SILENCE, bar_format=layout)
