"""The weights and traces of a batch, updated as the equations are written."""

from typing import Any

import numpy as np

from tracetui.arrays import Floats, Lanes, Number
from tracetui.engine.vectors import EveryAction, OneHot, Vector
from tracetui.rules.control import cleared
from tracetui.rules.td import td_error, td_lambda, true_online
from tracetui.settings.traces import Trace

# A trace that only ever decays sticks at a subnormal number, on which arithmetic is slow.
NEGLIGIBLE = 1e-150
STEPS_BETWEEN_PRUNINGS = 64
EVERY_LANE = slice(None)


class Memory:
    """Any trace, on any features. `alpha` is (lanes, columns), and `lam` (lanes, 1)."""

    def __init__(self, w: Floats, trace: Trace, alpha: Floats, lam: Floats, gamma: float) -> None:
        self.w, self.trace, self.alpha, self.decay = w, trace, alpha, gamma * lam
        self.z = np.zeros((*w.shape[:2], w.shape[2] if trace.uses_alpha else 1))
        self.first_rows = np.arange(len(w)) * w.shape[1]
        self._gamma = np.array(gamma)  # numpy would convert a float at every step
        self._old_value = np.zeros_like(alpha)
        self._steps = 0

    def value(self, x: Vector | EveryAction, lanes: Lanes = EVERY_LANE) -> Floats:
        """`lanes` are those that x is for."""
        return x.dot(self.w)

    def learn(self, x: Vector, value: Floats, reward: Floats, next_value: Floats) -> Floats:
        """One step of experience. Methods differ in where its two values come from. Returns δ."""
        delta: Floats = td_error(reward, self._gamma, next_value, value)
        drift = None
        if self.trace.true_online:
            drift, self._old_value = value - self._old_value, next_value.copy()
        self._update(x, delta, drift)
        return delta

    def _update(self, x: Vector, delta: Floats, drift: Floats | None) -> None:
        self._steps += 1
        if self._steps % STEPS_BETWEEN_PRUNINGS == 0 and self.trace.decays_unused:
            self.z *= np.abs(self.z * self.decay[:, None]) > NEGLIGIBLE
        w, z, whole = self.w.swapaxes(1, 2), self.z.swapaxes(1, 2), x.whole(self.z.shape)
        w, z = self._rule(w, z, whole.swapaxes(1, 2), delta, drift)
        self.w = np.ascontiguousarray(w.swapaxes(1, 2))
        self.z = z.swapaxes(1, 2)

    def _rule(
        self, w: Floats, z: Floats, x: Floats, delta: Floats, drift: Floats | None
    ) -> tuple[Floats, Floats]:
        # Setting up a broadcast takes longer than a single learner's arithmetic does.
        spread: Any = np.ndarray.item if delta.size == 1 else _for_every_feature
        error, alpha, decay = spread(delta), spread(self.alpha), spread(self.decay)
        if drift is None:
            return td_lambda(w, z, x, error, alpha, decay, self.trace.rule)
        return true_online(w, z, x, error, alpha, decay, spread(drift))

    def clear(self, state: OneHot) -> None:
        """Drop the traces of all these features."""
        self.z = cleared(self.z, state.whole(self.z.shape))

    def fade(self, factor: Floats) -> None:
        """By lane."""
        self.z *= factor[:, None, None]

    def forget(self, lanes: Lanes) -> None:
        """Begin a new episode in these lanes."""
        self.z[lanes] = self._old_value[lanes] = 0

    def finish(self, lanes: Lanes) -> Floats:
        """End the episode in these lanes, and return their weights."""
        self.forget(lanes)
        return self.w[lanes]

    def read(self, lanes: Lanes) -> tuple[Floats, Floats]:
        """The weights, and the traces as the last update used them."""
        return self.w[lanes].copy(), self.z[lanes].copy()

    def keep(self, lanes: Lanes) -> None:
        """Drop every other lane from the batch."""
        self.alpha, self.decay = self.alpha[lanes], self.decay[lanes]
        self._old_value = self._old_value[lanes]
        self._keep_arrays(lanes)

    def _keep_arrays(self, lanes: Lanes) -> None:
        self.w, self.z = self.w[lanes], self.z[lanes]
        self.first_rows = self.first_rows[: len(self.w)]


def _for_every_feature(by_lane: Floats) -> Number:
    return by_lane[..., None]
