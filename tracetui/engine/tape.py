"""Walks laid side by side, so that every lane can take its step t at once."""

from dataclasses import dataclass

import numpy as np

from tracetui.arrays import Blocks, Bools, Floats, Ints, Shared
from tracetui.engine.vectors import Dense, OneHot, Vector


@dataclass(frozen=True, eq=False)
class Coding(Shared):
    """What a learner needs to know about each state."""

    features: int
    index: Ints | None
    """Its one active feature, if features are one-hot. Terminal states share a spare one."""
    matrix: Floats | None
    """Otherwise its feature vector, which is zero for a terminal state."""
    reward: Floats
    """What arriving there pays. Only terminal states pay."""
    terminal: Bools


class Tape(Shared):
    """Whole episodes of several runs. The arrays are (steps, runs), with the longest run first.

    `copies` adjacent lanes read each run. A run's lanes drop out after its last step.
    """

    def __init__(
        self, state: Ints, arrival: Ints, length: Ints, coding: Coding, copies: int = 1
    ) -> None:
        self.state = state
        self.arrival = arrival
        self.length = length
        self.coding = coding
        self.copies = copies
        running = np.searchsorted(-length, -np.arange(len(state)))
        self.lanes: list[int] = (running * copies).tolist()
        """How many lanes take each step."""
        self.run = np.arange(self.lanes[0]) // copies
        self.block_size = min(max(2**15 // self.lanes[0], 4), 256)
        self._first_row = np.arange(self.lanes[0]) * coding.features
        self._blocks: Blocks[tuple[Ints, Floats]] = Blocks(self.block_size)

    def __len__(self) -> int:
        return len(self.state)

    def __getitem__(self, t: int) -> tuple[Vector, Floats, Vector]:
        """Step t: x, the reward, and x stacked on x′, so that one look-up gives both values."""
        (keys, rewards), place = self._blocks.at(t, self._read)
        lanes = self.lanes[t]
        both = keys[place, :, :lanes]
        return self.vector(both[0]), rewards[place, :lanes], self.vector(both)

    def episode_ends(self) -> Ints:
        """The last step of each episode, shaped (episodes, runs)."""
        real = np.arange(len(self))[:, None] < self.length
        places = np.flatnonzero((self.coding.terminal[self.arrival] & real).T)
        return (places % len(self)).reshape(len(self.length), -1).T

    def keys(self, states: Ints) -> Ints:
        """Prepare states, whose last axis is the lanes, for `vector`."""
        if self.coding.index is None:
            return states
        rows: Ints = self.coding.index.take(states) + self._first_row[: states.shape[-1]]
        return rows

    def vector(self, keys: Ints) -> Vector:
        matrix = self.coding.matrix
        return OneHot(keys) if matrix is None else Dense(matrix.take(keys, 0))

    def _read(self, start: int, stop: int) -> tuple[Ints, Floats]:
        block = np.s_[start:stop, : self.lanes[start] // self.copies]
        states = np.stack([self.state[block], self.arrival[block]], 1).repeat(self.copies, 2)
        return self.keys(states), self.coding.reward.take(states[:, 1])[..., None]
