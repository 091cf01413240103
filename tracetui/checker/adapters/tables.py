"""Reads a table of values, whether it is an array, a list, a dict or a data frame."""

from collections.abc import Mapping
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.adapters.env import GivenEpisode, Space
from tracetui.checker.adapters.script import COLUMNS, number_of
from tracetui.checker.record import Case


def read_table(table: Any, case: Case, cells: bool) -> Floats | None:
    """Shaped (states, actions), with NaN for what a dict lacks."""
    first = table[:1] if type(table) is list else []
    if any(isinstance(part, GivenEpisode | Space) for part in (table, *first)):
        return None
    with suppress(TypeError, ValueError, LookupError, OverflowError):
        if type(table).__name__ == "DataFrame":
            table = table.to_dict("index")
        if isinstance(table, list) and table and isinstance(table[0], Mapping):
            table = dict(enumerate(table))
        if isinstance(table, Mapping):
            return _from_mapping(table, case, cells)
        if isinstance(table, np.ndarray | list):
            array = _known(table)
            if cells and array.ndim > 1:
                return array[divmod(np.arange(case.states), COLUMNS)].reshape(case.states, -1)
            if array.shape == (case.actions, case.states):
                return array.T
            if array.size == case.states * case.actions and 1 in (array.ndim, *array.shape):
                return array.reshape(case.states, -1)
            if 1 <= array.ndim <= 2 and len(array) >= case.states:
                return array[: case.states].reshape(case.states, -1)
    return None


def _from_mapping(table: Mapping[Any, Any], case: Case, cells: bool) -> Floats:
    pairs: dict[tuple[Any, Any], Any] = {}
    for key, row in table.items():
        if cells and isinstance(key, tuple) and len(key) == 3:
            pairs[key[:2], key[2]] = row
        elif isinstance(key, tuple) and (not cells or isinstance(key[0], tuple)):
            pairs[key] = row
        elif isinstance(row, Real):
            pairs[key, None] = row
        else:
            entries = row.items() if isinstance(row, Mapping) else enumerate(row)
            pairs |= {(key, action): value for action, value in entries}
    actions = {action for _, action in pairs}
    paired = actions != {None} if actions else case.control
    found = np.full((case.states, case.actions if paired else 1), np.nan)
    for (state, action), value in pairs.items():
        if state not in (None, "terminal") and number_of(state) < case.states:
            found[number_of(state), action if paired else 0] = _known(value)
    return found


def _known(values: Any) -> Floats:
    """A learner's own NaN is as wrong as infinity, and must not pass for a missing entry."""
    array = np.array(values, float)
    array[np.isnan(array)] = np.inf
    return array


def widened(table: Floats | None, like: Floats) -> Floats:
    """A dict gains actions as it goes. NaN stands for what is not there."""
    wide = np.full_like(like, np.nan)
    if table is not None and table.shape[1] <= like.shape[1]:
        wide[:, : table.shape[1]] = table
    return wide
