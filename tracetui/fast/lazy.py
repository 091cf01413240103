"""TD(λ) on many one-hot features, touching only the active one at each step.

Every other trace just decays, and every other weight moves by the same multiple of its trace. So
a feature's true trace is z·scale, and its true weight is w + z·pending.
"""

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.fast.control_loop import FAINTEST
from tracetui.fast.lockstep import Lockstep
from tracetui.fast.vectors import OneHot, Vector
from tracetui.learning.traces import NEGLIGIBLE

SETTLED_AT_ONCE = 2**15
"""Numbers, so that they stay in the cache."""
ACTIVE = np.ones(1)


class LazyTD(Lockstep):
    def prepare(self) -> None:
        learners, features, step_sizes = self.w.shape
        self._trace = self.settings.trace_in_use
        self._off_line = self.settings.algorithm.off_line
        self._w = self.w.copy() if self._off_line else self.w
        self._z = np.zeros((learners, features, step_sizes if self._trace.uses_alpha else 1))
        self._is_traced = np.zeros((learners, features), bool)
        self._decay = self.settings.gamma * self.lam
        self._scale = np.ones_like(self.lam)
        self._pending = np.zeros_like(self.alpha)
        self._old_value = np.zeros_like(self.alpha)
        # A trace that does not outlast its step is divided by infinity, and so is stored as 0.
        self._fleeting = np.where(self._decay > 0, 0, np.inf)

    def learn(self, start: int, stop: int) -> None:
        for t in range(start, stop):
            [faint] = np.nonzero(self._scale[:, 0] + self._fleeting[:, 0] < FAINTEST)
            if len(faint):
                self._settle(faint)
            x, reward, next_x = self.episodes.step(t, len(self.alpha))
            assert isinstance(x, OneHot)
            self._learn_step(x, reward, next_x)

    def _learn_step(self, x: OneHot, reward: Floats, next_x: Vector) -> None:
        alpha, stored_z = self.alpha, x.dot(self._z)
        w = x.dot(self._w) + stored_z * self._pending
        z = stored_z * self._scale
        if self._off_line:
            value, next_value = x.dot(self.w), next_x.dot(self.w)
        else:
            value, next_value = w, next_x.dot(self._w) + next_x.dot(self._z) * self._pending
        error = reward + self.settings.gamma * next_value - value

        if self._trace.true_online:
            drift = value - self._old_value
            self._old_value = next_value
            error = error + drift
            z = self._decay * z
            z = z + (1 - alpha * z)
            w = w - alpha * drift
        else:
            z = self._trace.rule(z, ACTIVE, self._decay, alpha)
        gain = alpha * error
        w = w + gain * z

        self._scale = self._decay * self._scale
        self._pending = self._pending + gain * self._scale
        stored_z = z / (self._scale + self._fleeting)
        x.assign(self._w, w - stored_z * self._pending)
        x.assign(self._z, stored_z)
        self._is_traced.ravel()[x.rows] = True

    def finish(self, learners: Ints) -> Floats:
        self._scale[learners] = self._old_value[learners] = 0
        self._settle(learners)
        weights: Floats = self._w[learners]
        if self._off_line:
            self.w[learners] = weights
        return weights

    def keep(self, learners: int) -> None:
        super().keep(learners)
        self._decay, self._fleeting = self._decay[:learners], self._fleeting[:learners]
        self._scale, self._pending = self._scale[:learners], self._pending[:learners]
        self._old_value = self._old_value[:learners]

    def _settle(self, learners: Ints) -> None:
        """Store these learners' true weights and traces."""
        _, features, step_sizes = self._w.shape
        traced = np.flatnonzero(self._is_traced.take(learners, 0))
        size = SETTLED_AT_ONCE // step_sizes
        for first in range(0, len(traced), size):
            place, feature = np.divmod(traced[first : first + size], features)
            learner = learners.take(place)
            x = OneHot(learner * features + feature)
            z = x.dot(self._z)
            x.assign(self._w, x.dot(self._w) + z * self._pending.take(learner, 0))
            z *= self._scale.take(learner, 0)
            alive = np.abs(z) > NEGLIGIBLE
            x.assign(self._z, z * alive)
            self._is_traced.ravel()[x.rows] = alive[:, 0] if alive.shape[1] == 1 else alive.any(1)
        self._scale[learners] = 1
        self._pending[learners] = 0
