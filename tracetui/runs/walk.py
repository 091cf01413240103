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
from tracetui.tasks.features import Features
from tracetui.tasks.process import Process
from tracetui.tasks.sampling import stream
from tracetui.tasks.walks_file import Recording, format_walks

MOST_STEPS_KEPT = 10_000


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


class StepsByMove(dict[int, Step]):
    """Each move of a process, as a method sees it."""

    def __init__(self, process: Process, features: Features) -> None:
        self._process, self._x = process, features.x

    def __missing__(self, move: int) -> Step:
        process, x = self._process, self._x
        state, next_state = process.origin.item(move), process.onward.item(move)
        end = "terminal" if next_state == 0 else ""
        step = Step(x[state], process.reward.item(move), x[next_state], end)
        if len(self) < MOST_STEPS_KEPT:
            self[move] = step
        return step


_shared_steps = lru_cache(maxsize=4)(StepsByMove)


def steps_of(settings: Settings, moves: Ints) -> list[Step]:
    steps = _shared_steps(settings.process, settings.feature_set)
    return [steps[move] for move in moves.tolist()]


def steps_a_moment(settings: Settings) -> int:
    """How many steps a learner can take without keeping a user waiting."""
    return 1 if settings.algorithm.redoes else 64
