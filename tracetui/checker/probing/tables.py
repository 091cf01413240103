"""Finds a learner's table of values among its variables, and reads it as it changes."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from numbers import Real
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.probing.env import Recording, Space
from tracetui.checker.probing.world import COLUMNS, number_of
from tracetui.checker.record import Case
from tracetui.checker.spellings import TABLES, role_of

type Route = tuple[Any, ...]
"""A scope's name, then the names or indices that lead from it to an object."""
RESULT = ("", "result")
DEEPEST = 4


def read_table(table: Any, case: Case, labels: list[Any], cells: int) -> Floats | None:
    """Shaped (states, actions), with NaN for what a dict lacks. `labels` are the actions."""
    first = table[:1] if type(table) is list else []
    if any(isinstance(each, Recording | Space) for each in (table, *first)):
        return None
    with suppress(TypeError, ValueError, LookupError, OverflowError):
        if type(table).__name__ == "DataFrame":
            table = table.to_dict("index")
        if isinstance(table, list) and table and isinstance(table[0], Mapping):
            table = dict(enumerate(table))
        if isinstance(table, Mapping):
            return _from_mapping(table, case, labels, cells)
        if isinstance(table, np.ndarray | list):
            array = _known(table)
            if cells and array.ndim > 1:
                return array[divmod(np.arange(case.states), COLUMNS)].reshape(case.states, -1)
            if array.shape == (case.actions, case.states):
                return array.T
            if array.size == case.states * case.actions and 1 in (array.ndim, *array.shape):
                return array.reshape(case.states, -1)
            if array.ndim <= 2 and len(array) >= case.states:
                return array[: case.states].reshape(case.states, -1)
    return None


def _from_mapping(table: Mapping[Any, Any], case: Case, labels: list[Any], cells: int) -> Floats:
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
    if paired:
        labels += sorted(actions - set(labels), key=str)
    found = np.full((case.states, len(labels) if paired else 1), np.nan)
    for (state, action), value in pairs.items():
        if state not in (None, "terminal") and number_of(state) < case.states:
            found[number_of(state), labels.index(action) if paired else 0] = _known(value)
    return found


def _known(values: Any) -> Floats:
    """A learner's own NaN is as wrong as infinity, and must not pass for a missing entry."""
    array = np.array(values, float)
    array[np.isnan(array)] = np.inf
    return array


class Scopes:
    """The variables of the learner's functions, which stay readable after these return."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.held: dict[str, Any] = {}
        """What the checker holds itself: the agent, and the result."""
        self._namespace = namespace
        self._frames: dict[str, FrameType] = {}
        self._base = sys._getframe(1)

    def note_callers(self) -> None:
        frame: FrameType | None = sys._getframe(1)
        while frame and frame is not self._base:
            self.note(frame)
            frame = frame.f_back

    def note(self, frame: FrameType) -> None:
        if not frame.f_globals.get("__name__", "").startswith("tracetui."):
            self._frames[frame.f_code.co_qualname] = frame

    def _scope(self, name: str) -> Mapping[str, Any]:
        if name in self._frames:
            return self._frames[name].f_locals
        return {"": self.held, "<globals>": self._namespace}.get(name, {})

    def at(self, route: Route) -> Any:
        found: Any = self._scope(route[0])
        for depth, key in enumerate(route[1:]):
            found = (_members(found) if depth else found).get(key)
        return found

    def everything(self, used: set[str]) -> Iterator[tuple[Route, Any]]:
        """Of the globals, only those that are `used`."""
        for scope in ("", *self._frames, "<globals>"):
            for name, value in list(self._scope(scope).items()):
                if scope != "<globals>" or name in used:
                    yield from _within((scope, name), value)


def _members(value: Any) -> Mapping[Any, Any]:
    if type(value) is tuple:
        return dict(enumerate(value))
    if isinstance(value, tuple):
        return dict(zip(getattr(type(value), "_fields", ()), value, strict=False))
    if type(value) is list:
        return {-1: value[-1]} if value and isinstance(value[-1], np.ndarray) else {}  # a history
    if type(value) is dict:
        return value if all(isinstance(key, str) for key in value) else {}
    ours = type(value).__module__.startswith(("tracetui.", "pandas."))
    return {} if ours or isinstance(value, type | ModuleType) else getattr(value, "__dict__", {})


def _within(route: Route, value: Any) -> Iterator[tuple[Route, Any]]:
    yield route, value
    if len(route) < DEEPEST:
        for key, member in _members(value).items():
            yield from _within((*route, key), member)


def choose_table(first: dict[Route, Floats], last: dict[Route, Floats]) -> Route | None:
    """From all that read as tables, before and after a case whose rewards are mostly costs."""
    returned = [table for route, table in last.items() if route[:2] == RESULT]

    def merits(route: Route) -> tuple[Any, ...]:
        table = np.nan_to_num(last[route])
        before = first.get(route, np.zeros(0))
        before = np.nan_to_num(before) if before.shape == table.shape else 0 * table
        named = role_of(str(route[-1])) in TABLES
        given_back = any(np.array_equal(last[route], each, equal_nan=True) for each in returned)
        moved, fell = (table != before).any(), (table < before).any()
        wide = table.shape[1] > 1
        return named or given_back, moved, named, fell, wide, given_back, route in first

    best = max(last, key=merits, default=None)
    return best if best and merits(best)[0] else None
