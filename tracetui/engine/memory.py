"""The weights w and traces z of a batch, behind the operations that the equations use."""

import numpy as np

from tracetui.arrays import Floats, Lanes
from tracetui.engine.vectors import Vector

# A trace that only ever decays sticks at a subnormal number, on which arithmetic is slow.
NEGLIGIBLE = 1e-150
DECAYS_BETWEEN_SWEEPS = 64


def _for_every_feature(by_lane: Floats) -> Floats | float:
    """Setting up a broadcast takes longer than a single lane's arithmetic does."""
    return by_lane.item() if by_lane.size == 1 else by_lane[:, None]


class Memory:
    """Does each operation at once, as written. `deferred` and `listed` have quicker equivalents."""

    def __init__(self, weights: Floats, trace_columns: int = 1) -> None:
        self.w = weights
        self.z = np.zeros((*weights.shape[:2], trace_columns))
        self._decays = 0

    def value(self, x: Vector) -> Floats:
        """wᵀx"""
        return x.dot(self.w)

    def trace(self, x: Vector) -> Floats:
        """zᵀx"""
        return x.dot(self.z)

    def decay(self, factor: Floats) -> None:
        """z ← factor·z"""
        self.z *= _for_every_feature(factor)
        self._count_decay(self.z)

    def _count_decay(self, traces: Floats) -> None:
        self._decays += 1
        if self._decays % DECAYS_BETWEEN_SWEEPS == 0:
            traces *= np.abs(traces) > NEGLIGIBLE

    def bump(self, x: Vector, amount: Floats | float) -> None:
        """z ← z + amount·x"""
        x.add_to(self.z, amount)

    def replace(self, x: Vector) -> None:
        """z ← x where x ≠ 0"""
        x.put_in(self.z)

    def credit(self, amount: Floats) -> None:
        """w ← w + amount·z"""
        self.w += _for_every_feature(amount) * self.z

    def nudge(self, x: Vector, amount: Floats) -> None:
        """w ← w + amount·x"""
        x.add_to(self.w, amount)

    def forget(self, lanes: Lanes) -> Floats:
        """z ← 0 in these lanes. Returns their weights."""
        self.z[lanes] = 0
        return self.w[lanes]

    def keep(self, lanes: Lanes) -> None:
        """Drop every other lane from the batch."""
        self.w = self.w[lanes]
        self.z = self.z[lanes]
