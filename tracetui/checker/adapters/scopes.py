"""Finds a learner's table of values among its variables."""

import sys
from collections.abc import Iterator, Mapping
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.adapters.spellings import TABLES, role_of

type Route = tuple[Any, ...]
"""A scope's name, then the names or indices that lead from it to an object."""
RESULT = ("", "result")
DEEPEST = 4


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
        """Every variable and its members, with routes. Of the globals, only those `used`."""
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
    """The likeliest table of values, of those read before and after a case of mostly costs."""
    returned = [table for route, table in last.items() if route[:2] == RESULT]

    def merits(route: Route) -> tuple[Any, ...]:
        table = np.nan_to_num(last[route])
        before = first.get(route, np.zeros(0))
        before = np.nan_to_num(before) if before.shape == table.shape else 0 * table
        named = role_of(str(route[-1])) in TABLES
        given_back = any(np.array_equal(last[route], result, equal_nan=True) for result in returned)
        moved, fell = (table != before).any(), (table < before).any()
        wide = table.shape[1] > 1
        return named or given_back, moved, named, fell, wide, given_back, route in first

    best = max(last, key=merits, default=None)
    return best if best and merits(best)[0] else None
