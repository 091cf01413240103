"""TD(λ) a stride of steps at a time, for step sizes that share one trace.

δ is linear in w. So a step's δ is what it would be under the weights at the stride's start, plus a
multiple of each αδ before it in the stride, and those multiples are the same for every α. That
turns nearly all the work into matrix products.
"""

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.fast.lazy import ACTIVE
from tracetui.fast.lockstep import Lockstep
from tracetui.fast.padded import PaddedEpisodes
from tracetui.learning.traces import NEGLIGIBLE


class StridedTD(Lockstep):
    """Arrays are by run (r), step (k), series (s), feature (f) and step size (c)."""

    def load(self, episodes: PaddedEpisodes) -> None:
        self.episodes, self._off_line = episodes, self.settings.algorithm.off_line
        runs, (_, features, step_sizes) = len(episodes.stops), self.w.shape
        self._w = self.w.reshape(runs, -1, features, step_sizes).swapaxes(1, 2).copy()  # r f s c
        self._seen = self._w.copy() if self._off_line else self._w
        self._z = np.zeros((episodes.copies, runs, features))
        self._decay = self.settings.gamma * self.lam[: episodes.copies, :, None]

    def learn(self, start: int, stop: int) -> None:
        process, gamma, steps = self.episodes.process, self.settings.gamma, stop - start
        runs, features, series, step_sizes = self._w.shape
        moves = self.episodes.moves[start:stop, :runs]
        states = np.concatenate([process.origin[moves[:1]], process.onward[moves]])
        seen = self._seen.reshape(runs, features, -1)
        look_ups = self._one_hot if self.episodes.features.index is not None else self._dense
        traces, values, overlaps = look_ups(states, seen)
        self._z = traces[-1] * (np.abs(traces[-1]) > NEGLIGIBLE)

        gains = process.reward[moves][..., None] + gamma * values[1:] - values[:-1]
        gains = np.ascontiguousarray(gains).reshape(
            steps, runs, series, 1, step_sizes
        )  # δ, then αδ
        alpha = self.alpha.reshape(gains.shape[1:])
        by_learner = gains[:, :, :, 0].transpose(1, 2, 0, 3)  # r s k c
        if self._off_line:
            gains *= alpha
        else:
            effects = gamma * overlaps[:, 1:] - overlaps[:, :-1]
            effects = effects.reshape(steps, series, steps, 1, runs).transpose(2, 4, 1, 3, 0)
            effects[range(steps), ..., range(steps)] = 1  # a step's own δ
            for k, gain in enumerate(gains):
                delta = effects[k, ..., : k + 1] @ by_learner[:, :, : k + 1] if k else gain
                np.multiply(alpha, delta, out=gain)
        change = np.empty_like(self._w)
        np.matmul(traces.transpose(2, 1, 3, 0), by_learner, out=change.swapaxes(1, 2))
        self._w += change

    def _dense(self, states: Ints, w: Floats) -> tuple[Floats, Floats, Floats]:
        """Each step's z (k s r f), each state's wᵀx (k r s·c), and each z's zᵀx (k·s k r)."""
        x, z, rule = self.episodes.features.of(states), self._z, self.settings.trace_in_use.rule
        traces = np.empty((len(x) - 1, *z.shape))
        for k in range(len(traces)):
            traces[k] = z = rule(z, x[k], self._decay, 0.0)
        by_run = x.swapaxes(0, 1)
        overlaps = by_run @ traces.reshape(-1, *z.shape[1:]).transpose(1, 2, 0)
        return traces, (by_run @ w).swapaxes(0, 1), overlaps.T.copy()

    def _one_hot(self, states: Ints, w: Floats) -> tuple[Floats, Floats, Floats]:
        """The same, by looking entries up, and with the rule called on the active one alone."""
        z, rule, (series, runs, features) = self._z, self.settings.trace_in_use.rule, self._z.shape
        rows = np.take(self.episodes.features.index, states) + np.arange(runs) * features  # type: ignore[arg-type]
        places = rows[:-1, None, :, None] + np.arange(series)[:, None, None] * (runs * features)
        traces = np.empty((len(places), *z.shape))
        for trace, place in zip(traces, places, strict=True):
            active = rule(z.take(place), ACTIVE, self._decay, 0.0)
            z = np.multiply(z, self._decay, out=trace)
            z.ravel()[place] = active
        values = w.reshape(runs * features, -1).take(rows, 0)
        return traces, values, traces.reshape(-1, runs * features).take(rows, 1)

    def finish(self, learners: Ints) -> Floats:
        run, series = np.divmod(learners, self.episodes.copies)
        self._z[series, run] = 0
        weights: Floats = self._w[run, :, series]
        if self._off_line:
            self._seen[run, :, series] = weights
        return weights

    def keep(self, learners: int) -> None:
        super().keep(learners)
        runs = learners // self.episodes.copies
        self._w, self._seen, self._z = self._w[:runs], self._seen[:runs], self._z[:, :runs].copy()
