"""Mistakes in the update, and in the loops around it."""

import numpy as np

from tracetui.arrays import Floats, Number
from tracetui.checker.mistakes.base import Mistake
from tracetui.checker.record import Record, Transition
from tracetui.learning.td import TD


class NothingLearned(Mistake):
    """No value moved. Is the update missing, or made on a copy or on integers?"""

    name = "nothing is learned"
    hides_others = True

    def alpha(self) -> Number:
        return 0.0


class ClearedLate(NothingLearned):
    """That wipes the trace just set, so nothing is learned. Clear the state's traces, then bump."""

    name = "the state's traces cleared after the bump"

    @classmethod
    def is_possible(cls, records: list[Record]) -> bool:
        return any(record.bump_undone for record in records)


class NoStepSize(Mistake):
    """A value moves by alpha * delta * its trace."""

    name = "α missing from the update"

    def alpha(self) -> Number:
        return super().alpha() / (self.case.alpha or 1)


class WrongWay(Mistake):
    """delta is the target less the value, and alpha * delta * trace is added to the value."""

    name = "the update's sign reversed"

    def alpha(self) -> Number:
        return -super().alpha()


class StuckState(Mistake):
    """Set state = next_state at the end of every step."""

    name = "the state never advanced"

    def readings(self, step: Transition, last: bool) -> list[Transition]:
        return super().readings(step._replace(state=self.step.state) if self.age else step, last)


class ValuesReset(Mistake):
    """Make the values once, before the first episode. Only the traces start afresh."""

    name = "values reset at each episode"

    def learn(self) -> None:
        if self.age == 0:
            self.w = self.record.initial.ravel()
        super().learn()


class FirstEpisodeOnly(Mistake):
    """Is the return inside the loop over episodes?"""

    name = "only the first episode learned"

    def alpha(self) -> Number:
        return super().alpha() if self.episodes == 0 else 0.0


class FirstStepSkipped(Mistake):
    """The step out of the start state is learned from like any other. Is an index off by one?"""

    name = "each episode's first step skipped"

    def updated(self, drift: Floats) -> tuple[Floats, Floats]:
        return super().updated(drift) if self.age else (self.w, self.z)


class CurrentOnly(Mistake):
    """Every state moves by alpha * delta * its own trace, and traces last from step to step."""

    name = "only the current state updated"

    def updated(self, drift: Floats) -> tuple[Floats, Floats]:
        w, z = super().updated(drift)
        return np.where(self.x, w, self.w), z


class LateBump(Mistake):
    """The state just left gets no credit for its own step. Bump first, then update."""

    name = "the bump after the update"

    def updated(self, drift: Floats) -> tuple[Floats, Floats]:
        _, z = super().updated(drift)
        return self.w + self.alpha() * self.delta * self.decay() * self.z, z


class RepeatedEntries(Mistake):
    """The list of what was visited holds repeats. Make it a set, or loop over the whole table."""

    name = "a revisited pair updated and decayed once for each visit"
    visits: Number = 0.0

    def updated(self, drift: Floats) -> tuple[Floats, Floats]:
        self.visits = self.x + (self.visits if self.age else 0)
        w, z = super().updated(drift)
        decay, repeats = self.decay(), np.maximum(self.visits - 1, 0)
        gain = sum(decay**k * (k <= repeats) for k in range(int(repeats.max()) + 1))
        return self.w + gain * (w - self.w), z * decay**repeats


class UncorrectedDutch(Mistake):
    """Use w += alpha * (delta + v - v_old) * z, then take alpha * (v - v_old) off this state."""

    name = "a dutch trace without its correction"
    only_in = "dutch"

    def method(self) -> type[TD]:
        return TD
