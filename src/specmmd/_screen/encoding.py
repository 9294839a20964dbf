"""The columns as numbers, scaled inside each value of ``within`` as `compare` would scale them."""

from typing import NamedTuple

import numpy as np

from specmmd._core.progress import tracked
from specmmd._core.rows import Rows, Subset
from specmmd._core.types import Array
from specmmd._screen.comparisons import ScreenPlan
from specmmd._tables import Encoded, Indicators, SelectedColumns, SparseCells, encode


class Population(NamedTuple):
    """The encoded rows of one value of ``within``.

    ``places`` says where each row of the whole screen stands in its own population.
    """

    encoded: Encoded
    indicators: Indicators
    places: Array

    @property
    def rows(self) -> Rows:
        """The encoded rows, numbered as in the whole screen."""
        return Subset(self.encoded, self.places)

    def indicators_at(self, positions: Array) -> Indicators:
        return self.indicators.at(self.places[positions])


def encode_populations(plan: ScreenPlan, selection: SelectedColumns) -> list[Population]:
    columns, count = selection.columns, len(plan.within)
    places = np.arange(len(selection.shuffled))
    # A sparse table would have to be read once for each population, and has one unit anyway.
    if count == 1 or isinstance(columns[0].cells, SparseCells):
        return [
            Population(encode(columns), Indicators.of(columns, selection.shuffled), places)
        ] * count

    def encode_population(population: int) -> Population:
        rows = plan.rows(population, 0, len(plan.names))
        places[rows] = np.arange(len(rows))
        own = [column.at(rows) for column in columns]
        return Population(
            encode(own), Indicators.of(own, np.argsort(selection.shuffled[rows])), places
        )

    return list(tracked("Scaling", encode_population, range(count)))
