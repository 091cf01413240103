"""A task as a table of moves: from, action, to, probability and reward.

Walks, files, maps and Gymnasium's tables all become one. A reward process has a single action.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tracetui.arrays import Bools, Floats, Ints, Shared


class Dynamics(NamedTuple):
    """How a task moves. Sweeps compile both functions, so they are plain Python on numbers."""

    first_state: Callable[[Any, float], Any]
    """From the constants and a random number in [0, 1)."""
    step: Callable[[Any, Any, int, float], tuple[Any, float, bool]]
    """From the constants, a state, an action and a random number: the next state, the reward, and
    whether the episode is over."""
    constants: Any

    def __deepcopy__(self, memo: object) -> Dynamics:
        return self


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(Shared):
    """Each column has a row for each move, in the order of their origins and then their actions."""

    name: str
    origin: Ints = field(repr=False)
    action: Ints = field(repr=False)
    arrival: Ints = field(repr=False)
    probability: Floats = field(repr=False)
    reward: Floats = field(repr=False)
    ends: Bools = field(repr=False)
    """The move ends the episode."""
    starts: Floats = field(repr=False)
    """The probability of starting in each state."""
    gamma: float = 1.0
    family: str = ""
    """The well-known problem that it is, if any. That may give it defaults of its own."""
    letters: str = ""
    """The directions in which a user can steer, such as LR."""

    @cached_property
    def actions(self) -> int:
        return int(self.action.max()) + 1

    @cached_property
    def start(self) -> int:
        """The likeliest first state."""
        return int(self.starts.argmax())

    @cached_property
    def largest_reward(self) -> float:
        return float(np.abs(self.reward).max())

    @cached_property
    def first_moves(self) -> Ints:
        """For each state · actions + action, its first row. One more entry closes the last."""
        pair = self.origin.astype(np.intp) * self.actions + self.action
        return pair.searchsorted(np.arange(pair[-1] + 2))

    @cached_property
    def bounds(self) -> Floats:
        """The moves of a state and an action share out [0, 1). Each one's part ends here."""
        bounds = np.ones(len(self.probability))
        for pair in np.flatnonzero(np.diff(self.first_moves) > 1).tolist():
            moves = slice(self.first_moves[pair], self.first_moves[pair + 1])
            bounds[moves] = share_out(self.probability[moves])
        return bounds

    @cached_property
    def dynamics(self) -> Dynamics:
        [starts] = self.starts.nonzero()
        start_bounds = share_out(self.starts[starts])
        # Unsigned, since a compiled loop must allow for an index that may be negative.
        first_moves, arrival = self.first_moves.astype(np.uint32), self.arrival.astype(np.uint32)
        moves = first_moves, self.bounds, arrival, self.reward, self.ends
        return Dynamics(first_state, step, Lookup(self.actions, starts, start_bounds, *moves))


def share_out(probability: Floats) -> Floats:
    """Running sums that end on exactly 1, so that no draw falls past the last real move."""
    sums = probability.cumsum()
    return np.asarray(sums / sums[-1]) if sums[-1] else sums


class Lookup(NamedTuple):
    actions: int
    starts: Ints
    start_bounds: Floats
    first_moves: Ints
    bounds: Floats
    arrival: Ints
    reward: Floats
    ends: Bools


def first_state(table: Lookup, chance: float) -> Any:
    place = 0
    while chance >= table.start_bounds[place]:
        place += 1
    return table.starts[place]


def step(table: Lookup, state: int, action: int, chance: float) -> tuple[Any, float, bool]:
    move = table.first_moves[state * table.actions + action]
    while chance >= table.bounds[move]:
        move += 1
    return table.arrival[move], table.reward[move], table.ends[move]
