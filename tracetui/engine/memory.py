"""The weights and traces of a batch, updated as the equations are written."""

from typing import Any

import numpy as np

from tracetui.arrays import Floats, Ints, Lanes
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

    def learn(
        self, x: Vector, reward: Floats, next_value: Floats, value: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """One step of experience. Methods differ in where its values come from. Returns v and δ."""
        value = x.dot(self.w) if value is None else value
        delta, drift = self._errors(reward, next_value, value)
        self._prune()
        w, z, whole = self.w.swapaxes(1, 2), self.z.swapaxes(1, 2), x.whole(self.z.shape)
        w, z = self._rule(w, z, whole.swapaxes(1, 2), delta, drift)
        self.w, self.z = np.ascontiguousarray(w.swapaxes(1, 2)), z.swapaxes(1, 2)
        return value, delta

    def _errors(
        self, reward: Floats, next_value: Floats, value: Floats
    ) -> tuple[Floats, Floats | None]:
        """δ, and for true online learning the drift."""
        drift = None
        if self.trace.true_online:
            drift, self._old_value = value - self._old_value, next_value.copy()
        return td_error(reward, self._gamma, next_value, value), drift

    def _prune(self) -> None:
        self._steps += 1
        if self._steps % STEPS_BETWEEN_PRUNINGS == 0 and self.trace.decays_unused:
            self.z *= np.abs(self.z * self.decay[:, None]) > NEGLIGIBLE

    def _rule(
        self, w: Floats, z: Floats, x: Floats, delta: Floats, drift: Floats | None
    ) -> tuple[Floats, Floats]:
        """Features are on the last axis here."""
        by_lane = delta[..., None], self.alpha[..., None], self.decay[..., None]
        if drift is None:
            return td_lambda(w, z, x, *by_lane, self.trace.rule)
        return true_online(w, z, x, *by_lane, drift[..., None])

    def clear(self, state: OneHot) -> None:
        """Drop the traces of all these features."""
        self.z = cleared(self.z, state.whole(self.z.shape))

    def fade(self, factor: Floats) -> None:
        """By lane."""
        self.z *= factor[..., None, None]

    def forget(self, lanes: Lanes) -> None:
        """Begin a new episode in these lanes."""
        self.z[lanes] = self._old_value[lanes] = 0

    def finish(self, lanes: Lanes) -> Floats:
        """End the episode in these lanes, and return their weights."""
        self.forget(lanes)
        return self.w[lanes]

    def weights(self, lanes: Ints) -> Floats:
        return self.w[lanes]

    def traces(self) -> Floats:
        """As the last update used them."""
        return self.z.copy()

    def keep(self, lanes: Lanes) -> None:
        """Drop every other lane from the batch."""
        self.alpha, self.decay = self.alpha[lanes], self.decay[lanes]
        self._old_value = self._old_value[lanes]
        self._keep_arrays(lanes)

    def _keep_arrays(self, lanes: Lanes) -> None:
        self.w, self.z = self.w[lanes], self.z[lanes]
        self.first_rows = self.first_rows[: len(self.w)]


class LoneMemory(Memory):
    """For one learner, whose arithmetic costs less than a broadcast. The bits are the same."""

    def learn_plainly(self, x: Floats, value: Any, reward: float, next_value: Any) -> Any:
        self._prune()
        delta, alpha = td_error(reward, self._gamma.item(), next_value, value), self.alpha.item()
        w, z, x, decay = self.w.ravel(), self.z.ravel(), x.ravel(), self.decay.reshape(())
        if self.trace.true_online:
            drift, self._old_value[0, 0] = value - self._old_value.item(), next_value
            w, z = true_online(w, z, x, delta, alpha, decay, drift)
        else:
            w, z = td_lambda(w, z, x, delta, alpha, decay, self.trace.rule)
        self.w, self.z = w[None, :, None], z[None, :, None]
        return delta
