"""What each finished episode of a run measured."""

from array import array

import numpy as np

from tracetui.arrays import Floats, Shared


class History(Shared):
    """A row for each episode, after a row 0 for the time before any.

    A run's checkpoints share one history: whatever step is replayed, it writes the same rows again.
    """

    def __init__(self, *first_row: float) -> None:
        self._width = len(first_row)
        self._numbers = array("d", first_row)

    def record(self, episode: int, *row: float) -> None:
        self._numbers[episode * self._width : (episode + 1) * self._width] = array("d", row)

    def until(self, episode: int) -> Floats:
        return np.array(self._numbers[: (episode + 1) * self._width]).reshape(-1, self._width)
