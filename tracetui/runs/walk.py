"""The walk that a single prediction run follows. It does not depend on the learner."""

from array import array
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from tracetui.arrays import Ints, Shared
from tracetui.learning.method import Step
from tracetui.settings.parsing import Steering
from tracetui.settings.settings import Settings
from tracetui.tasks.chain import Chain
from tracetui.tasks.process import Process
from tracetui.tasks.sampling import stream
from tracetui.tasks.walks_file import Recording, format_walks


class Walk(Shared):
    """Run 0 of a sweep, or a recording, but for steered moves. Step t always uses draw t."""

    BLOCK = 4096

    def __init__(
        self, process: Process, seed: int, recording: Recording | None, steer: Steering
    ) -> None:
        self._process, self._seed, self._steer = process, seed, steer
        self._moves = array(np.dtype(process.move_type).char)
        self._starts = array("q", [0])
        if recording is not None:
            recorded = recording.moves(0, len(recording)).astype(process.move_type)
            self._append(recorded[: steer[0][0]] if steer else recorded)

    def length(self, index: int) -> int:
        """Of an episode, counted from 0."""
        while len(self._starts) <= index + 1:
            self._extend()
        return self._starts[index + 1] - self._starts[index]

    def episode(self, index: int) -> Ints:
        """Its moves."""
        length, first = self.length(index), self._starts[index]
        return np.array(self._moves[first : first + length])

    def _extend(self) -> None:
        process, first = self._process, len(self._moves)
        draws = stream(self._seed, 0, first).random((self.BLOCK, 1))
        for step, letter in self._steer:
            if first <= step < first + self.BLOCK and isinstance(process, Chain):
                draws[step - first] = process.steered(letter)
        self._append(process.follow(np.array(self._moves[-1:] or [0]), draws)[:, 0])

    def _append(self, moves: Ints) -> None:
        ends = len(self._moves) + 1 + np.flatnonzero(self._process.ends[moves])
        self._starts.extend(ends.tolist())
        self._moves.frombytes(moves.tobytes())


_shared_walk = lru_cache(maxsize=2)(Walk)


def walk_of(settings: Settings) -> Walk:
    return _shared_walk(settings.process, settings.seed, settings.walks, settings.steer or ())


def walks_text(settings: Settings, episodes: int) -> Iterator[str]:
    """The first episodes, as the lines of a walks file."""
    walk = walk_of(settings)
    return format_walks(settings.process, [walk.episode(index) for index in range(episodes)])


def steps_of(settings: Settings, moves: Ints) -> Iterator[Step]:
    """These moves, as a method sees them."""
    process, x = settings.process, settings.feature_set.x
    states = process.origin[moves].tolist()
    rewards = process.reward[moves].tolist()
    next_states = process.onward[moves].tolist()  # 0 for every terminal one
    for state, reward, next_state in zip(states, rewards, next_states, strict=True):
        yield Step(x[state], reward, x[next_state], "" if next_state else "terminal")


def steps_a_moment(settings: Settings) -> int:
    """How many steps a learner can take without keeping a user waiting."""
    return 1 if settings.algorithm.redoes else 64
