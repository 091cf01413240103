"""Walks laid side by side, so that every learner can take its step t at once."""

import numpy as np

from tracetui.arrays import Blocks, Floats, Ints
from tracetui.fast.vectors import Dense, OneHot, Vector
from tracetui.settings.settings import Settings
from tracetui.tasks.process import Episodes


class PaddedEpisodes:
    """Whole episodes of several runs, the longest run first. `copies` adjacent learners read each.

    Episodes are filled up to a multiple of `stride` with the idle move, which teaches nothing.
    So they end only between strides. A run's learners drop out after its last episode.
    """

    def __init__(self, settings: Settings, walks: Episodes, copies: int = 1, stride: int = 1):
        self.process, self.features = settings.process, settings.feature_set
        self.copies, self.stride = copies, stride
        stops = (-(-walks.lengths // stride) * stride).cumsum(1)
        self.order = np.argsort(-stops[:, -1], kind="stable")
        """Which of the walks' runs each place holds."""
        self.stops = stops[self.order]
        """The step after each episode, shaped (runs, episodes)."""
        steps, lengths = int(self.stops[0, -1]), walks.lengths.ravel()
        starts = stops + walks.lengths // -stride * stride + self.order.argsort()[:, None] * steps
        places = np.repeat((starts.ravel() - lengths.cumsum() + lengths).astype(np.int32), lengths)
        places += np.arange(len(places), dtype=np.int32)
        moves = np.zeros((len(stops), steps), walks.moves.dtype)
        moves.ravel()[places] = walks.moves
        self.moves = moves.T
        """Shaped (steps, runs)."""
        self.block_size = min(max(2**15 // (len(stops) * copies), 4), 256)
        self._first_rows = np.arange(len(stops) * copies) * self.features.stored
        self._blocks: Blocks[tuple[Ints, Ints, Floats]] = Blocks(self.block_size)

    def __len__(self) -> int:
        return len(self.moves)

    def step(self, t: int, learners: int) -> tuple[Vector, Floats, Vector]:
        """x, the reward and x′, of the first so many learners."""
        (here, there, rewards), place = self._blocks.at(t, self._read)
        now = place, slice(learners)
        return self.vector(here[now]), rewards[now], self.vector(there[now])

    def moves_by_learner(self, start: int, stop: int) -> Ints:
        """Of the learners that are still running at the start."""
        runs = np.count_nonzero(self.stops[:, -1] > start)
        return self.moves[start:stop, :runs].astype(np.intp).repeat(self.copies, 1)

    def keys(self, states: Ints) -> Ints:
        """Prepare states, whose last axis is the learners, for `vector`."""
        if self.features.index is None:
            return states
        rows: Ints = self.features.index.take(states) + self._first_rows[: states.shape[-1]]
        return rows

    def vector(self, keys: Ints) -> Vector:
        return OneHot(keys) if self.features.index is not None else Dense(self.features.of(keys))

    def _read(self, start: int, stop: int) -> tuple[Ints, Ints, Floats]:
        moves, process = self.moves_by_learner(start, stop), self.process
        here = self.keys(process.origin.take(moves))
        there = self.keys(process.onward.take(moves))
        return here, there, process.reward.take(moves)[..., None]
