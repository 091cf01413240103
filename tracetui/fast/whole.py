"""TD(λ)'s own classes, on the arrays of all the learners at once. It takes any trace."""

from typing import Any

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.fast.lockstep import Lockstep
from tracetui.learning.method import Step
from tracetui.learning.traces import STEPS_BETWEEN_PRUNINGS


class WholeTD(Lockstep):
    """The method sees arrays shaped (learners, step sizes, features)."""

    def prepare(self) -> None:
        self.method: Any = self.settings.learner(self.w.mT, self.alpha[..., None])
        self.method.lam = self.lam[..., None]
        self.method.z = np.zeros_like(self.method.w)

    def learn(self, start: int, stop: int) -> None:
        process, features = self.episodes.process, self.episodes.features
        for t in range(start, stop):
            if t % STEPS_BETWEEN_PRUNINGS == 0 and self.settings.trace_in_use.decays_unused:
                self.method.drop_faint_traces()
            moves = self.episodes.moves_by_learner(t, t + 1).T
            x, next_x = features.of(process.origin[moves]), features.of(process.onward[moves])
            # Laid out as the weights are, with the step sizes innermost, or numpy is half as fast.
            x = x.mT.repeat(self.alpha.shape[1], 2).mT
            self.method.learn(Step(x, process.reward[moves][..., None], next_x))

    def finish(self, learners: Ints) -> Floats:
        method = self.method
        method.z[learners] = 0
        if self.settings.trace_in_use.true_online:
            method.old_value[learners] = 0
        if method.off_line:
            method.w[learners] = method.next_w[learners]
        weights: Floats = method.w.mT[learners]
        return weights

    def keep(self, learners: int) -> None:
        super().keep(learners)
        for name, value in list(vars(self.method).items()):
            if isinstance(value, np.ndarray):
                setattr(self.method, name, value[:learners])
