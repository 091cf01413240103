"""The luck of control: exploring, ties, starts and outcomes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from tracetui.arrays import Blocks, Bools, Floats, Ints, Shared
from tracetui.rules.control import epsilon_greedy
from tracetui.settings.settings import Settings
from tracetui.tasks.sampling import stream


class Draws(Shared):
    """The random numbers of several runs. All lanes of a run get the same at the same step."""

    ACTION_BITS, ACTION_MASK = 10, 1023
    """A lot's last bits are its action, which is quicker than looking for the highest one."""

    def __init__(self, settings: Settings, runs: Sequence[int]) -> None:
        self._settings, self._runs = settings, runs
        self._blocks: Blocks[tuple[Bools, Ints, Floats]] = Blocks(256)
        self._streams: list[Generator] = []
        self._position = -1

    def choose(self, step: int, run: Ints, q: Floats, best: Floats) -> Ints:
        (explore, lots, _), place = self._blocks.at(step, self._draw)
        highest = epsilon_greedy(q, best, explore[place].take(run), lots[place].take(run, 1))
        return highest & self.ACTION_MASK

    def choose_one(self, step: int, q: Floats, best: float) -> int:
        (explore, lots, _), place = self._blocks.at(step, self._draw)
        return (
            int(epsilon_greedy(q, best, explore.item(place), lots[place, :, 0])) & self.ACTION_MASK
        )

    def chance(self, step: int, run: Ints, outcome: bool) -> Any:
        """It picks the start of an episode, or the outcome of an action."""
        (_, _, chance), place = self._blocks.at(step, self._draw)
        return chance[place, int(outcome)].take(run)

    def keep(self, step: int, runs: Ints) -> None:
        """Drop the other runs."""
        (explore, lots, chance), _ = self._blocks.at(step, self._draw)
        self._blocks.replace((explore.take(runs, 1), lots.take(runs, 2), chance.take(runs, 2)))
        self._runs = [self._runs[run] for run in runs]
        self._streams = [self._streams[run] for run in runs]

    def _draw(self, start: int, stop: int) -> tuple[Bools, Ints, Floats]:
        settings, task = self._settings, self._settings.arena
        if start != self._position:
            skip = start * (task.actions + 3)
            self._streams = [stream(settings.seed, run, skip) for run in self._runs]
        self._position = stop
        by_run = np.empty((len(self._runs), stop - start, task.actions + 3))
        for each, row in zip(self._streams, by_run, strict=True):
            each.random(out=row)
        draws = by_run.transpose(1, 2, 0).copy()
        explore = draws[:, 0] < (settings.epsilon or 0.0)
        lots = (draws[:, 3:] * 2**52 + 1).astype(np.int64) << self.ACTION_BITS
        for step, letter in settings.steer or ():
            if start <= step < stop:
                explore[step - start], lots[step - start] = True, 0
                lots[step - start, task.letters.index(letter)] = 1 << self.ACTION_BITS
        return explore, lots | np.arange(task.actions)[:, None], draws[:, 1:3]
