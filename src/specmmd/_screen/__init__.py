"""Many comparisons at once: which they are, the work on each, and their adjusted p-values."""

from specmmd._screen.comparer import Comparer
from specmmd._screen.comparisons import ScreenPlan
from specmmd._screen.discoveries import Screen, remarks

__all__ = ["Comparer", "Screen", "ScreenPlan", "remarks"]
