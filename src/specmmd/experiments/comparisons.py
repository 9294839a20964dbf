"""Picking rows of an experiment's outcomes, and estimating differences in power from them."""

from typing import Any

import numpy as np
import pandas as pd

from specmmd._core.types import Array
from specmmd.experiments import intervals
from specmmd.experiments.intervals import Estimate
from specmmd.experiments.results import select
from specmmd.experiments.verdicts import NotRunError

Conditions = dict[str, Any]


def rows_of(outcomes: pd.DataFrame, conditions: Conditions) -> pd.DataFrame:
    """The matching rows, under each method's main rule unless the conditions name one."""
    conditions = conditions if "rule" in conditions else {**conditions, "main": True}
    if not set(conditions) <= set(outcomes) or (rows := select(outcomes, **conditions)).empty:
        raise NotRunError("the experiment lacks a method or problem that this is about")
    return rows


def readings(outcomes: pd.DataFrame, **conditions: Any) -> pd.DataFrame:
    """The matching rows of an experiment that is made of measurements."""
    if not set(conditions) <= set(outcomes) or (rows := select(outcomes, **conditions)).empty:
        raise NotRunError("the experiment lacks a measurement that this is about")
    return rows


def reading(outcomes: pd.DataFrame, **conditions: Any) -> Array:
    """One quantity of one measurement, in each repetition."""
    rows = readings(outcomes, **conditions)
    if len(rows) > 1:
        raise NotRunError("several of the experiment's measurements fit its description")
    return np.asarray(rows["values"].iloc[0])


def decisions(outcomes: pd.DataFrame, conditions: Conditions) -> Array:
    """One method's decisions over the matching problems, end to end."""
    rows = rows_of(outcomes, conditions)
    if rows.loc[:, :"method"].iloc[:, :-1].duplicated().any():
        raise NotRunError("several of the experiment's methods fit its description")
    return np.concatenate(list(rows["rejected"]))


def gain(outcomes: pd.DataFrame, first: Conditions, second: Conditions, **common: Any) -> Estimate:
    """The first's power minus the second's, on the same samples, over all matching problems."""
    ahead, behind = (decisions(outcomes, {**common, **side}) for side in (first, second))
    if len(ahead) != len(behind):
        raise NotRunError("the two methods were not run on the same problems")
    return intervals.paired(ahead, behind)


def gap(outcomes: pd.DataFrame, first: Conditions, second: Conditions, **common: Any) -> Estimate:
    """As `gain`, between problems that have samples of their own."""
    sides = (decisions(outcomes, {**common, **side}) for side in (first, second))
    return intervals.independent(*map(intervals.rate, sides))
