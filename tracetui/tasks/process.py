"""Prediction tasks: Markov reward processes, and their exact values."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tracetui.arrays import Bools, Floats, Ints, Shared


class Episodes(NamedTuple):
    """The moves of several runs' episodes, end to end, and their lengths by run and episode."""

    moves: Ints
    lengths: Ints

    @classmethod
    def one(cls, moves: Ints) -> Episodes:
        return cls(moves, np.array([[len(moves)]]))


@dataclass(frozen=True, eq=False)
class Process(Shared):
    """States 1 to `states` have moves. State 0 and any after them are terminal.

    A walk is a list of move numbers. The four tables are by move, in the order of their origins.
    Move 0 is idle: it stays in state 0, pays nothing, and is never drawn.
    """

    name: str
    names: tuple[str, ...] = field(repr=False)
    origin: Ints = field(repr=False)
    arrival: Ints = field(repr=False)
    probability: Floats = field(repr=False)
    reward: Floats = field(repr=False)
    starts: Floats = field(repr=False)
    """The probability of starting in each state."""
    gamma: float = 1.0
    initial: float = 0.0

    letters: ClassVar[str] = ""
    """The moves that a walker can be steered to make."""
    implied: ClassVar[bool] = False
    """It was not given, but counted from a file of episodes."""
    measure: ClassVar[str] = "rms"

    @cached_property
    def states(self) -> int:
        return int(self.origin[-1])

    @cached_property
    def start(self) -> int:
        """The likeliest."""
        return int(self.starts.argmax())

    @cached_property
    def terminal(self) -> Bools:
        return ~np.isin(np.arange(len(self.names)), range(1, self.states + 1))

    @cached_property
    def ends(self) -> Bools:
        """By move."""
        return self.terminal[self.arrival]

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
        onward, found = self.onward, []
        for draw in draws * (1 - 1e-12):  # so that no sum rounds up to the next state's part
            found.append(last := moves[bounds.searchsorted(onward[last] + draw, "right")])
        return np.array(found, self.move_type)

    @cached_property
    def _lottery(self) -> tuple[Floats, Ints]:
        """State s shares out [s, s + 1) among its moves, and state 0 among all first moves."""
        first = self.starts[self.origin] * self.probability
        moves = np.concatenate([first.nonzero()[0], self.probability.nonzero()[0]])
        chances = np.concatenate([first[first > 0], self.probability[self.probability > 0]])
        owner = self.origin[moves] * (np.arange(len(moves)) >= np.count_nonzero(first))
        parts = np.split(chances, np.flatnonzero(np.diff(owner)) + 1)
        bounds: Floats = np.concatenate([part.cumsum() / part.cumsum()[-1] for part in parts])
        return owner + bounds, moves

    def true_values(self, gamma: float) -> Floats:
        """v = P(r + γv), for states 1 to `states`."""
        return np.asarray(_solve(self, gamma)[0])

    def scale(self, gamma: float) -> float:
        """The most that rewards of either sign can be expected to add up to, from any state."""
        return float(max(_solve(self, gamma)[1].max(), np.abs(self.reward).max()))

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
    per_step = [np.bincount(process.origin, chance * each)[1:] for each in amounts]
    solution: Floats = np.linalg.solve(system, np.transpose(per_step)).T.copy()
    solution.flags.writeable = False
    return solution
