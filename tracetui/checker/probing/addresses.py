"""Finds where a table of any layout keeps each value, by paying for one step at a time."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.record import Case, Step

Path = tuple[Any, ...]
"""The keys that lead from a table to a part of it."""
type Snapshot = dict[Path, Floats]
STATES, ROUNDS, COST = 7, 24, -1e5
SURVEY = Case(
    tuple(
        (Step(state, turn % 4, COST, STATES - 1, True),)
        for turn in range(ROUNDS)
        for state in range(STATES - 1)
    ),
    STATES,
    4,
    True,
    0.5,
    0.9,
    0.1,
)
"""Each episode is one dear step, so that even a greedy learner comes to try every action."""


def snapshot(table: Any) -> Snapshot:
    return dict(_arrays(table, ()))


def _arrays(part: Any, path: Path) -> Iterator[tuple[Path, Floats]]:
    if isinstance(part, Real) or (isinstance(part, np.ndarray) and part.dtype.kind == "f"):
        yield path, np.array(part, float)
    elif isinstance(part, Mapping | list):
        for key, inner in part.items() if isinstance(part, Mapping) else enumerate(part):
            yield from _arrays(inner, (*path, key))


def _moved(before: Snapshot, after: Snapshot) -> Iterator[tuple[float, Path]]:
    for path, array in after.items():
        change = np.abs(array - before.get(path, 0))
        yield from ((change[*at], (*path, *at)) for at in np.argwhere(change > 1e-9).tolist())


@dataclass(frozen=True)
class Addresses:
    paths: dict[tuple[int, int], Path]
    """By state and column."""
    actions: tuple[Any, ...]
    """That of each column. There are none where values are those of states."""
    first_move: float
    """That of the very first step."""

    @classmethod
    def found(cls, steps: list[Step], snapshots: list[Snapshot]) -> Addresses | None:
        """A pair's address is that of the value which moves most at its first visit."""
        paths: dict[tuple[int, Any], Path | None] = {}
        for step, before, after in zip(steps, snapshots, snapshots[1:], strict=False):
            if step[:2] not in paths:
                new = [each for each in _moved(before, after) if each[1] not in paths.values()]
                size, path = max(new, key=lambda each: each[0], default=(0, None))
                paths[step.state, step.action] = path if size > 2 else None
        known = {pair: path for pair, path in paths.items() if path is not None}
        if len(states := {state for state, _ in known}) < STATES - 1:
            return None
        first = max(_moved(*snapshots[:2]), key=lambda each: each[0], default=(0,))[0]
        if len(known) == len(states):
            return cls({(state, 0): path for (state, _), path in known.items()}, (), first)
        actions = tuple(sorted({action for _, action in known}, key=str))
        by_column = {(state, actions.index(action)): p for (state, action), p in known.items()}
        return cls(by_column, actions, first) if len(known) == len(paths) else None

    def read(self, table: Any, states: int) -> Floats:
        """With NaN for what is not there."""
        values = np.full((max(states, STATES), len(self.actions) or 1), np.nan)
        for entry, path in self.paths.items():
            part = table
            with suppress(LookupError, TypeError):
                for key in path:
                    part = part.get(key) if isinstance(part, Mapping) else part[key]
                values[entry] = np.inf if np.isnan(part) else part
        return values[:states]
