"""Batch updating: where TD(λ) ends up when all the episodes so far are shown again and again."""

import numpy as np

from tracetui.arrays import Floats, Lanes
from tracetui.engine.learners import Learner
from tracetui.rules.batch import fixed_point
from tracetui.rules.td import accumulating, td_error


class Batch(Learner):
    """A pass would add α(b − Aw) to w. A and b grow with each step, and need no α."""

    def prepare(self) -> None:
        lanes, features, _ = self.w.shape
        self._first = self.w[:, :, :1].copy()
        self._a, self._b = np.zeros((lanes, features, features)), np.zeros((lanes, features, 1))
        self._z = np.zeros((lanes, features))

    def learn(self, start: int, stop: int) -> None:
        tape, process, gamma, lanes = self.tape, self.tape.process, self.settings.gamma, len(self.w)
        moves = tape.moves_by_lane(start, stop)
        x, next_x = (tape.features.of(ends[moves]) for ends in (process.origin, process.onward))
        traces, z = np.empty_like(x), self._z[:lanes]
        for k, each in enumerate(x):
            traces[k] = z[:] = accumulating(z, each, gamma * self.lam, 0.0)
        by_lane = traces.transpose(1, 2, 0)
        self._a[:lanes] -= by_lane @ td_error(0.0, gamma, next_x, x).swapaxes(0, 1)
        self._b[:lanes] += by_lane @ process.reward[moves].T[..., None]

    def finish(self, lanes: Lanes) -> Floats:
        self._z[lanes] = 0
        one_hot = self.tape.features.index is not None
        self.w[lanes] = fixed_point(self._a[lanes], self._b[lanes], self._first[lanes], one_hot)
        return self.w[lanes]

    @staticmethod
    def scratch(features: int, columns: int, steps: float) -> float:
        return features * (3.0 * features + columns)
