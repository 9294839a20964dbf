"""The columns as numbers, scaled inside each value of ``within`` as `compare` would scale them."""

from typing import NamedTuple

import numpy as np

from specmmd._core.design import rank_within_group
from specmmd._core.progress import tracked
from specmmd._core.rows import Rows, Subset
from specmmd._core.types import Array, Floats
from specmmd._explain import most_scored, spreads
from specmmd._screen.comparisons import ScreenPlan
from specmmd._tables import Encoded, Indicators, SelectedColumns, SparseCells, encode


class Population(NamedTuple):
    """The encoded rows of one value of ``within``.

    ``places`` says where each row of the whole screen stands in its own population. ``units`` are
    the features' spreads within its groups, in which all its distances are measured.
    """

    encoded: Encoded
    indicators: Indicators
    places: Array
    units: Floats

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
        encoded, indicators = encode(columns), Indicators.of(columns, selection.shuffled)
        units = _units(encoded, places, selection.shuffled, plan)
        return [Population(encoded, indicators, places, units)] * count

    def encode_population(population: int) -> Population:
        rows = plan.rows(population, 0, len(plan.names))
        places[rows] = np.arange(len(rows))
        own = [column.at(rows) for column in columns]
        encoded, order = encode(own), np.argsort(selection.shuffled[rows])
        units = _units(encoded, rows, order, plan)
        return Population(encoded, Indicators.of(own, order), places, units)

    return list(tracked("Scaling", encode_population, range(count)))


def _units(encoded: Encoded, rows: Array, order: Array, plan: ScreenPlan) -> Floats:
    """From equally many of each group's ``rows``, which are the first in the random ``order``."""
    most, groups = min(most_scored(encoded), 4096), plan.everything.groups[rows]
    each = max(most // len(plan.names), 16)
    chosen = order[rank_within_group(groups[order]) < each]
    chosen = chosen[np.argsort(groups[chosen], kind="stable")][: max(most, each)]
    weights = plan.everything.design.row_weights[rows[chosen]]
    return spreads(encoded.take(chosen), groups[chosen], weights)
