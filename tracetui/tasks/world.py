"""Control tasks: one transition table drives stepping, planning and drawing."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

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
    family: str = ""
    """The well-known problem that it is, if any. That gives it defaults of its own."""

    initial: ClassVar[float] = 0.0
    epsilon: ClassVar[float] = 0.1
    active: ClassVar[int] = 1

    @cached_property
    def states(self) -> int:
        return int(self.arrival.shape[0])

    @cached_property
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
        sooner_is_better = all(toll <= kinds[1].min(initial=0) or toll < 0 for toll in kinds[0])
        return "steps" if sooner_is_better and max(map(len, kinds)) <= 1 else "return"

    @cached_property
    def onward(self) -> Ints:
        """Like `arrival`, but an outcome that ends the episode leads to a spare, last state."""
        return np.where(self.ends, self.states, self.arrival)

    def step(self, state: Ints, action: Ints, chance: Floats | None) -> tuple[Ints, Floats, Bools]:
        """The next state, the reward, and whether the episode is over, for draws in [0, 1)."""
        place = state * self._width + action
        if chance is not None:
            outcome = (chance[:, None] >= self._edges.take(place, 0)).sum(1)
            place = place * self.arrival.shape[2] + outcome
        return self.arrival.take(place), self.reward.take(place), self.ends.take(place)

    def features(self, state: Ints, terminal: Bools) -> Ints:
        """As a table, it has a group of features for each state, with one for each action."""
        return np.where(terminal, self.states, state)

    @cached_property
    def _width(self) -> Ints:
        return np.array(self.actions)  # numpy would convert an int at every step

    @cached_property
    def size(self) -> int:
        return self.states * self.actions

    @cached_property
    def largest_reward(self) -> float:
        return float(np.abs(self.reward).max())

    @property
    def usual_steps(self) -> float:
        """Of an episode. It is a guess, which only sizes the work."""
        return 2.0 * self.states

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
