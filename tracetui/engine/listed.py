"""A memory that works only on the features that have a trace, for large tables of action values."""

import numpy as np

from tracetui.arrays import Floats, Ints, Lanes
from tracetui.engine.memory import Memory
from tracetui.engine.vectors import OneHot, Vector


def exact_memory(weights: Floats) -> Memory:
    """The threshold is a measured break-even point. It affects speed alone."""
    return ListedMemory(weights) if weights.shape[1] > 2000 else Memory(weights)


class ListedMemory(Memory):
    """For one-hot features and one column.

    It gives the plain memory's numbers to the last bit, which control needs: rounding decides
    ties between actions, and so the whole path.
    """

    DECAYS_BETWEEN_PRUNINGS = 4

    def __init__(self, weights: Floats) -> None:
        super().__init__(weights)
        self._list_afresh()

    def decay(self, factor: Floats) -> None:
        traces = self.z.take(self._rows) * factor.take(self._lanes)
        self._count_decay(traces)
        self.z.put(self._rows, traces)
        if self._decays % self.DECAYS_BETWEEN_PRUNINGS == 0:
            traced = traces != 0
            self._listed.put(self._rows, traced)
            self._list(self._rows[traced])

    def bump(self, x: Vector, amount: Floats | float) -> None:
        super().bump(x, amount)
        self._enlist(x)

    def replace(self, x: Vector) -> None:
        super().replace(x)
        self._enlist(x)

    def credit(self, amount: Floats) -> None:
        gain = amount.take(self._lanes) * self.z.take(self._rows)
        self.w.put(self._rows, self.w.take(self._rows) + gain)

    def keep(self, lanes: Lanes) -> None:
        super().keep(lanes)
        self._list_afresh()

    def _enlist(self, x: Vector) -> None:
        assert isinstance(x, OneHot)
        self._list(np.concatenate([self._rows, x.rows[~self._listed.take(x.rows)]]))
        self._listed.put(x.rows, True)

    def _list_afresh(self) -> None:
        self._listed = self.z != 0
        self._list(np.flatnonzero(self._listed))

    def _list(self, rows: Ints) -> None:
        self._rows, self._lanes = rows, rows // self.w.shape[1]
