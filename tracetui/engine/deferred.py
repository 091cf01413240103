"""Two memories that put off w ← w + amount·z, the one operation that touches every weight.

Both give the numbers of the plain `Memory`, up to rounding, so no rule knows which it has.
Both need one-hot features, and lanes that are dropped from the end.
"""

import numpy as np

from tracetui.arrays import Floats, Ints, Lanes
from tracetui.engine.memory import NEGLIGIBLE, Memory
from tracetui.engine.vectors import OneHot, Vector


def quickest_memory(weights: Floats, trace_columns: int, one_hot: bool) -> Memory:
    """The thresholds are measured break-even points. They affect speed alone."""
    _, features, columns = weights.shape
    if not one_hot or weights.size < 20_000:
        return Memory(weights, trace_columns)
    if trace_columns == 1 and columns >= 4 and features <= 600:
        return StackedMemory(weights)
    if features * columns > 60:
        return SparseMemory(weights, trace_columns)
    return Memory(weights, trace_columns)


class StackedMemory(Memory):
    """For many step sizes that share one trace.

    The true weights are w + Σₖ amountₖ·zₖ over the last few steps. That sum is a matrix product,
    which costs far less than its terms would one by one.
    """

    DEPTH = 10

    def __init__(self, weights: Floats) -> None:
        super().__init__(weights)
        lanes, features, columns = weights.shape
        self._traces = np.zeros((self.DEPTH, lanes, features))
        self._amounts = np.zeros((self.DEPTH, lanes, columns))
        self._owed = 0

    def value(self, x: Vector) -> Floats:
        assert isinstance(x, OneHot)
        value = x.dot(self.w)
        if self._owed:
            lanes, _, columns = self.w.shape
            rows = x.rows.reshape(-1, lanes)
            traces = self._traces.reshape(self.DEPTH, -1)[: self._owed].take(rows.T, 1)
            amounts = self._amounts[: self._owed, :lanes]
            owed = np.empty((len(rows), lanes, columns))
            np.matmul(traces.transpose(1, 2, 0), amounts.swapaxes(0, 1), out=owed.swapaxes(0, 1))
            value += owed.reshape(value.shape)
        return value

    def credit(self, amount: Floats) -> None:
        lanes = len(self.w)
        self._traces[self._owed, :lanes] = self.z[:, :, 0]
        self._amounts[self._owed, :lanes] = amount
        self._owed += 1
        if self._owed == self.DEPTH:
            for first in range(0, lanes, 100):  # pieces whose products stay in the cache
                piece = slice(first, min(first + 100, lanes))
                self.w[piece] += self._debt(piece)
            self._owed = 0

    def forget(self, lanes: Lanes) -> Floats:
        weights = super().forget(lanes) + self._debt(lanes)
        self.w[lanes] = weights
        self._amounts[: self._owed, lanes] = 0
        return weights

    def _debt(self, lanes: Lanes) -> Floats:
        traces, amounts = self._traces[: self._owed, lanes], self._amounts[: self._owed, lanes]
        return traces.transpose(1, 2, 0) @ amounts.swapaxes(0, 1)


class SparseMemory(Memory):
    """For many features, of which a step touches one.

    Left alone, a feature's trace only decays and its weight only gains in step with it. So all
    features last touched at the same step share two numbers: how far a trace of 1 has faded since,
    and what it has earned. The true trace is z·faded, and the true weight is w + z·earned.
    """

    DEPTH = 14

    def __init__(self, weights: Floats, trace_columns: int) -> None:
        super().__init__(weights, trace_columns)
        lanes, self._features, columns = weights.shape
        self._faded = np.ones((self.DEPTH, lanes, 1))
        self._earned = np.zeros((self.DEPTH, lanes, columns))
        self._lane = np.arange(lanes)
        # For each feature, its row of the two tables above: step · lanes + lane.
        self._since = np.repeat(self._lane, self._features)
        self._traced = np.zeros((lanes, self._features), bool)
        self._now = 0

    def value(self, x: Vector) -> Floats:
        return x.dot(self.w) + x.dot(self.z) * self._touched(x).dot(self._earned)

    def trace(self, x: Vector) -> Floats:
        return x.dot(self.z) * self._touched(x).dot(self._faded)

    def decay(self, factor: Floats) -> None:
        if self._now + 1 == self.DEPTH:
            self._settle(np.flatnonzero(self._traced[: len(self.w)]))
            self._faded[:], self._earned[:], self._now = 1, 0, 0
        self._now += 1
        self._faded[: self._now, : len(self.w)] *= factor

    def bump(self, x: Vector, amount: Floats | float) -> None:
        self._touch(x, self.trace(x) + amount)

    def replace(self, x: Vector) -> None:
        self._touch(x, 1.0)

    def credit(self, amount: Floats) -> None:
        live = np.s_[: self._now + 1, : len(self.w)]
        self._earned[live] += np.einsum("kl,lc->klc", self._faded[live][..., 0], amount)

    def forget(self, lanes: Lanes) -> Floats:
        lane, feature = np.nonzero(self._traced[lanes])
        self._settle(self._lane[lanes][lane] * self._features + feature)
        self._traced[lanes] = False
        return super().forget(lanes)

    def _touched(self, x: Vector) -> OneHot:
        assert isinstance(x, OneHot)
        return OneHot(self._since.take(x.rows))

    def _touch(self, x: Vector, trace: Floats | float) -> None:
        assert isinstance(x, OneHot)
        x.assign(self.w, self.value(x))
        x.assign(self.z, trace)
        self._since[x.rows] = self._now * len(self._lane) + self._lane[: len(self.w)]
        self._traced.put(x.rows, True)

    def _settle(self, rows: Ints) -> None:
        """Store the true weights and traces of these features."""
        for first in range(0, len(rows), 2000):  # pieces that stay in the cache
            x = OneHot(rows[first : first + 2000])
            trace = self.trace(x)
            x.assign(self.w, self.value(x))
            x.assign(self.z, trace * (np.abs(trace) > NEGLIGIBLE))
            self._since[x.rows] = x.rows // self._features
