"""Prediction tasks: Markov reward processes, and their exact values."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tracetui.arrays import Bools, Floats, Ints
from tracetui.tasks.table import Table, share_out


class Episodes(NamedTuple):
    """The moves of several runs' episodes, end to end, and their lengths by run and episode."""

    moves: Ints
    lengths: Ints

    @classmethod
    def one(cls, moves: Ints) -> Episodes:
        return cls(moves, np.array([[len(moves)]]))


@dataclass(frozen=True, eq=False, kw_only=True)
class Process(Table):
    """A table with one action. States 1 to `states` have moves; 0 and any after them are terminal.

    A walk is a list of move numbers. Move 0 is idle: it stays in state 0, pays nothing, and is
    never drawn.
    """

    names: tuple[str, ...] = field(repr=False)

    implied: ClassVar[bool] = False
    """It was not given, but counted from a file of episodes."""
    measure: ClassVar[str] = "rms"

    @cached_property
    def states(self) -> int:
        return int(self.origin[-1])

    @cached_property
    def terminal(self) -> Bools:
        return ~np.isin(np.arange(len(self.names)), range(1, self.states + 1))

    @cached_property
    def onward(self) -> Ints:
        """Like `arrival`, but with state 0 for every terminal one."""
        return self.arrival * ~self.ends

    @cached_property
    def pays_on_the_way(self) -> bool:
        return bool(self.reward[~self.ends].any())

    @property
    def move_type(self) -> type[np.integer[Any]]:
        return np.int16 if len(self.origin) < 2**15 else np.int32

    def path(self, moves: Ints) -> Ints:
        """An episode's states, from its start to its end."""
        return np.concatenate([self.origin[moves[:1]], self.arrival[moves]]).astype(int)

    def follow(self, last: Ints, draws: Floats) -> Ints:
        """The moves after `last`, for draws shaped (steps, runs). Episodes follow one another."""
        bounds, moves = self._lottery
        found = []
        for draw in draws * (1 - 1e-12):  # so that no sum rounds up to the next state's part
            last = moves[bounds.searchsorted(self.onward[last] + draw, "right")]
            found.append(last)
        return np.array(found, self.move_type)

    @cached_property
    def _lottery(self) -> tuple[Floats, Ints]:
        """State s shares out [s, s + 1) among its moves, and state 0 among all first moves."""
        first_chance = self.starts[self.origin] * self.probability
        [first_moves] = first_chance.nonzero()
        [later_moves] = self.probability.nonzero()
        later_bounds = (self.origin + self.bounds)[later_moves]
        bounds = np.concatenate([share_out(first_chance[first_moves]), later_bounds])
        return bounds, np.concatenate([first_moves, later_moves])

    def true_values(self, gamma: float) -> Floats:
        """v = P(r + γv), for states 1 to `states`."""
        return np.asarray(_solve(self, gamma)[0])

    def scale(self, gamma: float) -> float:
        """The most that rewards of either sign can be expected to add up to, from any state."""
        return float(max(_solve(self, gamma)[1].max(), self.largest_reward))

    @cached_property
    def expected_steps(self) -> float:
        return float(self.starts[1 : self.states + 1] @ _solve(self, 1.0)[2])

    @property
    def longest_expected(self) -> float:
        """The expected steps from the state that is farthest from an end."""
        try:
            return float(np.abs(_solve(self, 1.0)[2]).max())
        except np.linalg.LinAlgError:
            return np.inf


@lru_cache(maxsize=32)
def _solve(process: Process, gamma: float) -> Floats:
    """The discounted sums, from each state, of the rewards, of their sizes and of 1 a step."""
    size, chance = process.states + 1, process.probability
    places = process.origin.astype(np.intp) * size + process.onward
    system = np.bincount(places, -gamma * chance, size * size).reshape(size, size)[1:, 1:]
    system[np.diag_indices(size - 1)] += 1
    amounts = process.reward, np.abs(process.reward), 1.0
    per_step = [np.bincount(process.origin, chance * amount)[1:] for amount in amounts]
    solution: Floats = np.linalg.solve(system, np.transpose(per_step)).T.copy()
    solution.flags.writeable = False
    return solution
