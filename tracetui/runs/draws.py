"""The random numbers of a control run. Step t always has the same ones, whatever the learner."""

from typing import Any, NamedTuple

from tracetui.arrays import Blocks, Shared, as_lists
from tracetui.settings.settings import Settings
from tracetui.tasks.sampling import stream


class Draws(NamedTuple):
    """Each has an entry for each step. An action is chosen by those of the step that takes it."""

    explores: Any
    keys: Any
    """For breaking ties: one for each action."""
    start: Any
    """It picks the first state, if an episode begins."""
    outcome: Any
    """It picks the action's outcome."""


def draw(settings: Settings, run: int, first: int, steps: int) -> Draws:
    """For so many steps, from number `first` on."""
    env = settings.env
    width = env.actions + 3
    numbers = stream(settings.seed, run, skip=first * width).random((steps, width))
    explores = numbers[:, 0] < (settings.epsilon or 0.0)
    keys = numbers[:, 3:]
    for step, letter in settings.steer or ():
        if first <= step < first + steps:
            explores[step - first] = True
            keys[step - first, env.letters.index(letter)] = 1.0  # above any that is drawn
    return Draws(explores, keys, numbers[:, 1], numbers[:, 2])


class RandomNumbers(Shared):
    """Those of one run, a step at a time."""

    def __init__(self, settings: Settings, run: int) -> None:
        self._settings, self._run = settings, run
        self._blocks: Blocks[list[Draws]] = Blocks(256)

    def at(self, step: int) -> Draws:
        block, place = self._blocks.at(step, self._draw)
        return block[place]

    def _draw(self, start: int, stop: int) -> list[Draws]:
        columns = as_lists(draw(self._settings, self._run, start, stop - start))
        return list(map(Draws, *columns, strict=True))
