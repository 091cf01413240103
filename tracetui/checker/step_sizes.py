"""Step sizes that change as learning goes on."""

import numpy as np

from tracetui.arrays import Floats, Number
from tracetui.checker.replay import Replay


class OwnCount(Replay):
    counts: Number = 0.0

    def learn(self) -> None:
        self.counts = self.counts + self.x
        super().learn()

    def alpha(self) -> Number:
        return super().alpha() / np.maximum(self.counts, 1)


class CurrentCount(OwnCount):
    """Every value moves by the step size of the one just left."""

    def alpha(self) -> Number:
        return float(np.sum(super().alpha() * self.x))


class Fitted(Replay):
    """The step size is read off the values after each step, so any schedule fits.

    A wrong δ would fit too, were it not that the step size may never rise.
    """

    rate: float | None = None
    first_rate: float | None = None
    has_risen = falls_by_the_step = False

    def alpha(self) -> Number:
        return super().alpha() if self.rate is None else self.rate

    def updated(self, drift: Floats) -> tuple[Floats, Floats]:
        if not self.record.after_each_step:
            return super().updated(drift)
        recorded = self.case.steps[self.steps]
        at_cut = recorded.next_action is None and not recorded.done
        if at_cut and self.age > 1 and not self.falls_by_the_step:
            return super().updated(drift)
        watched = self.record.after_each_step
        before = watched[self.steps - 1] if self.steps else self.record.initial
        seen = (watched[self.steps] - before).ravel()
        last, self.rate = self.rate, float(np.mean(self.alpha())) or 1e-3
        for _ in range(12 if self.kind == "dutch" else 1):  # α is inside a dutch trace
            moved = super().updated(drift)[0] - self.w
            if not np.abs(moved).max() > 1e-3 * abs(self.rate):
                self.rate = last
                return super().updated(drift)
            self.rate *= float(seen @ moved / (moved @ moved))
        if at_cut or abs(self.delta.item(0)) < 100 * self.slack:
            # This δ is too uncertain to say anything of the steps to come.
            fitted, self.rate = super().updated(drift), last
            self.falls_by_the_step |= not at_cut
            return fitted
        ceiling = (self.case.alpha or 1) if last is None else last
        self.has_risen |= not 0 <= self.rate <= ceiling * 1.02 or (last is None and not self.rate)
        self.falls_by_the_step |= self.age > 0 and self.rate < ceiling * 0.99999
        self.first_rate = self.first_rate or self.rate
        return super().updated(drift)

    def is_credible(self) -> bool:
        alpha, first, last = self.case.alpha, self.first_rate, self.rate
        # A steady step size other than the one given is a mistake in the update.
        steady = alpha and first and last and first < alpha * 0.999 and last > first * 0.99999
        return not (self.has_risen or (steady and self.episodes > 2))


COUNTED = (CurrentCount, OwnCount)
