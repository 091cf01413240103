"""Control tasks: one transition table drives stepping, planning and drawing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tracetui.arrays import Bools, Floats, Ints, Shared


@dataclass(frozen=True)
class Layout:
    """Where the states lie, for worlds that can be drawn."""

    rows: tuple[str, ...]
    """A map's symbols. The state of a cell is row · width + column."""
    wind: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class World(Shared):
    """The four tables have the shape (states, actions, outcomes)."""

    name: str
    probability: Floats
    arrival: Ints
    reward: Floats
    ends: Bools
    start: Floats
    """The probability of starting in each state."""
    gamma: float
    cap: int
    """The step at which an episode is cut, unless the user says otherwise."""
    letters: str = ""
    """Each action's direction, of U, R, D and L, where it has one."""
    layout: Layout | None = None

    @property
    def states(self) -> int:
        return int(self.arrival.shape[0])

    @property
    def actions(self) -> int:
        return int(self.arrival.shape[1])

    @cached_property
    def deterministic(self) -> bool:
        return bool(self.arrival.shape[2] == 1)

    @cached_property
    def measure(self) -> str:
        """What episodes are judged by: their steps where those fix the return, else the return."""
        real = self.probability > 0
        kinds = [np.unique(self.reward[real & (self.ends == last)]) for last in (False, True)]
        return "steps" if all(len(rewards) <= 1 for rewards in kinds) else "return"

    @cached_property
    def onward(self) -> Ints:
        """Like `arrival`, but an outcome that ends the episode leads to a spare, last state."""
        return np.where(self.ends, self.states, self.arrival)

    @cached_property
    def onward_pair(self) -> Ints:
        """The first state–action pair of each `onward` state."""
        return self.onward * self.actions

    def outcome(self, pair: Ints, chance: Floats) -> Ints:
        """Flat places in the tables, for pairs state · actions + action and draws in [0, 1)."""
        edges = self._edges.take(pair, 0)
        place: Ints = pair * self.arrival.shape[2] + (chance[:, None] >= edges).sum(1)
        return place

    def first_state(self, chance: Floats) -> Ints:
        return self._start_edges.searchsorted(chance, side="right")

    @cached_property
    def _edges(self) -> Floats:
        return _edges(self.probability).reshape(self.states * self.actions, -1)

    @cached_property
    def _start_edges(self) -> Floats:
        return _edges(self.start)


def _edges(probability: Floats) -> Floats:
    """Running sums that end on exactly 1, so that no draw falls past the last real outcome."""
    sums = probability.cumsum(-1)
    return np.asarray(sums / sums[..., -1:])
