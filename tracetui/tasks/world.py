"""Control tasks: one table drives stepping, planning and drawing."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from tracetui.arrays import Bools, Floats, Ints
from tracetui.tasks.table import Table


@dataclass(frozen=True)
class Layout:
    """Where the states lie, for worlds that can be drawn."""

    rows: tuple[str, ...]
    """A map's symbols. The state of a cell is row · width + column."""
    wind: tuple[int, ...] = ()


class Outcomes(NamedTuple):
    """A world's columns, shaped (states, actions, outcomes)."""

    probability: Floats
    arrival: Ints
    reward: Floats
    ends: Bools


@dataclass(frozen=True, eq=False, kw_only=True)
class World(Table):
    """A table in which every state has every action, each with the same number of moves."""

    cap: int
    """The step at which an episode is cut, unless the user says otherwise."""
    layout: Layout | None = None

    @classmethod
    def of(cls, outcomes: Outcomes, **others: Any) -> Self:
        origin, action, _ = np.indices(outcomes.arrival.shape).reshape(3, -1)
        columns = {name: column.ravel() for name, column in outcomes._asdict().items()}
        return cls(origin=origin, action=action, **columns, **others)

    @cached_property
    def states(self) -> int:
        return len(self.starts)

    @cached_property
    def outcomes(self) -> Outcomes:
        columns: Any = self.probability, self.arrival, self.reward, self.ends
        return Outcomes(*(column.reshape(self.states, self.actions, -1) for column in columns))

    @cached_property
    def deterministic(self) -> bool:
        return len(self.arrival) == self.states * self.actions

    @cached_property
    def measure(self) -> str:
        """What episodes are judged by: their steps where those fix the return, else the return."""
        real = self.probability > 0
        kinds = [np.unique(self.reward[real & (self.ends == last)]) for last in (False, True)]
        sooner_is_better = all(toll <= kinds[1].min(initial=0) or toll < 0 for toll in kinds[0])
        return "steps" if sooner_is_better and max(map(len, kinds)) <= 1 else "return"

    @cached_property
    def onward(self) -> Ints:
        """Like the outcomes' `arrival`, but the end of an episode is a spare, last state."""
        return np.where(self.outcomes.ends, self.states, self.outcomes.arrival)

    @property
    def usual_steps(self) -> float:
        """A guess at an episode's length, which only sizes the work."""
        return 2.0 * self.states
