"""Progress of long calls, shown on a terminal and nowhere else."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

from specmmd._core.execution import Item, Output, map_in_order

_SECONDS_OF_SILENCE = 1.0


def tracked(
    label: str, function: Callable[[Item], Output], items: Sequence[Item], *, threaded: bool = True
) -> Iterator[Output]:
    """`map_in_order`, with a bar that appears once the work has taken a while."""
    with closing(map_in_order(function, items, threaded=threaded)) as outputs:
        if sys.stderr is None or not sys.stderr.isatty():
            yield from outputs
            return
        from tqdm import tqdm

        layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
        yield from tqdm(
            outputs, label, len(items), leave=False, delay=_SECONDS_OF_SILENCE, bar_format=layout
        )
