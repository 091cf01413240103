"""TD(λ) a stride of steps at a time, for step sizes that share one trace.

δ is linear in w. So a step's δ is what it would be under the weights at the stride's start, plus a
multiple of each αδ before it in the stride, and those multiples are the same for every α. That
turns nearly all the work into matrix products.
"""

import numpy as np

from tracetui.arrays import Floats, Lanes
from tracetui.engine.learners import Learner
from tracetui.engine.memory import NEGLIGIBLE
from tracetui.engine.tape import Tape
from tracetui.rules.td import td_error


class StridedTD(Learner):
    """Arrays are by run (r), step (k), series (s), feature (f) and column (c)."""

    def load(self, tape: Tape) -> None:
        self.tape = tape
        runs, (_, features, columns) = len(tape.stops), self.w.shape
        self._w = self.w.reshape(runs, -1, features, columns).swapaxes(1, 2).copy()  # r f s c
        self._w[:, -1] = 1  # the spare weight carries the reward into δ
        self._seen = self._w.copy() if self.settings.learning.frozen else self._w
        self._z = np.zeros((tape.copies, runs, features))
        self._decay = self.settings.gamma * self.lam[: tape.copies, :, None]

    def learn(self, start: int, stop: int) -> None:
        tape, process, steps = self.tape, self.tape.process, stop - start
        runs, features, series, columns = self._w.shape
        moves = tape.moves[start:stop, :runs]
        x, next_x = (tape.features.of(ends[moves]) for ends in (process.origin, process.onward))
        slopes = td_error(0.0, self.settings.gamma, next_x, x).swapaxes(0, 1)  # r k f; δ = slope·w
        slopes[..., -1] = process.reward[moves].T

        z, rule = self._z, self.settings.trace_in_use.rule
        traces = np.empty((steps, series, runs, features))
        for k in range(steps):
            traces[k] = z = rule(z, x[k], self._decay, 0.0)
        self._z = z * (np.abs(z) > NEGLIGIBLE) if start // steps % 8 == 0 else z

        gains = np.empty((steps, runs, series, columns))  # δ at first, and then αδ
        seen = self._seen.reshape(runs, features, -1)
        np.matmul(slopes, seen, out=gains.reshape(steps, runs, -1).swapaxes(0, 1))
        by_lane, alpha = gains.transpose(1, 2, 0, 3), self.alpha.reshape(runs, series, columns)
        if self._seen is self._w:
            effects = slopes @ traces.reshape(-1, runs, features).transpose(1, 2, 0)
            effects = effects.reshape(runs, steps, steps, series).transpose(1, 0, 3, 2)  # k r s k
            for k, gain in enumerate(gains):
                if k:
                    gain += (effects[k, :, :, None, :k] @ by_lane[:, :, :k])[:, :, 0]
                gain *= alpha
        else:
            gains *= alpha
        change = np.empty_like(self._w)
        np.matmul(traces.transpose(2, 1, 3, 0), by_lane, out=change.swapaxes(1, 2))
        self._w += change

    def finish(self, lanes: Lanes) -> Floats:
        assert isinstance(lanes, np.ndarray)
        run, series = np.divmod(lanes, self.tape.copies)
        self._z[series, run] = 0
        weights: Floats = self._w[run, :, series]
        if self._seen is not self._w:
            self._seen[run, :, series] = weights
        weights[:, -1] = 0
        return weights

    def keep(self, lanes: int) -> None:
        super().keep(lanes)
        runs, frozen = lanes // self.tape.copies, self._seen is not self._w
        self._w, self._z = self._w[:runs], self._z[:, :runs]
        self._seen = self._seen[:runs] if frozen else self._w
