"""Batch updating, with the A and b of all the learners side by side."""

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.fast.lockstep import Lockstep
from tracetui.learning.batch import fixed_point
from tracetui.learning.traces import accumulating


class QuickBatch(Lockstep):
    def prepare(self) -> None:
        learners, features, _ = self.w.shape
        self._first = self.w[:, :, :1].copy()
        self._a, self._b = (
            np.zeros((learners, features, features)),
            np.zeros((learners, features, 1)),
        )
        self._z = np.zeros((learners, features))

    def learn(self, start: int, stop: int) -> None:
        episodes, process, gamma, learners = (
            self.episodes,
            self.episodes.process,
            self.settings.gamma,
            len(self.w),
        )
        moves = episodes.moves_by_learner(start, stop)
        x, next_x = (episodes.features.of(ends[moves]) for ends in (process.origin, process.onward))
        traces, z = np.empty_like(x), self._z[:learners]
        for k in range(len(x)):
            traces[k] = z[:] = accumulating(z, x[k], gamma * self.lam, 0.0)
        by_learner = traces.transpose(1, 2, 0)
        self._a[:learners] += by_learner @ (x - gamma * next_x).swapaxes(0, 1)
        self._b[:learners] += by_learner @ process.reward[moves].T[..., None]

    def finish(self, learners: Ints) -> Floats:
        self._z[learners] = 0
        one_hot = self.episodes.features.index is not None
        self.w[learners] = fixed_point(
            self._a[learners], self._b[learners], self._first[learners], one_hot
        )
        return self.w[learners]

    @staticmethod
    def scratch(features: int, step_sizes: int, steps: float) -> float:
        return features * (3.0 * features + step_sizes)
