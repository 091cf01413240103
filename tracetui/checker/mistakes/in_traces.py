"""Mistakes in marking, decaying and clearing the traces."""

import numpy as np

from tracetui.arrays import Floats, Number
from tracetui.checker.mistakes.base import Mistake
from tracetui.checker.mistakes.in_error import TerminalBootstrap, UndiscountedTarget
from tracetui.checker.record import Transition


class TracesKept(Mistake):
    """Set every trace to zero at the start of each episode, not once before the first."""

    name = "traces kept between episodes"

    def end_episode(self) -> None:
        z = self.z
        super().end_episode()
        if self.keeps():
            self.z = z

    def keeps(self) -> bool:
        return True


class KeptAfterCut(TracesKept):
    """Clear the traces whenever an episode starts, however the one before it ended."""

    name = "traces kept after a truncated episode"

    def keeps(self) -> bool:
        return not self.step.done


class LateDecay(Mistake):
    """The trace just bumped is decayed before it is used. Decay first, or after the update."""

    name = "decay between the bump and the update"

    def trace(self, z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
        return decay * super().trace(z, x, 1.0, alpha)


class UndiscountedDecay(Mistake):
    """Traces decay by gamma * lam a step, not by lam alone."""

    name = "γ missing from the decay"

    def decay(self) -> Number:
        return self.case.lam


class NoDiscount(UndiscountedDecay, UndiscountedTarget):
    """Traces decay by gamma * lam, and the target is reward + gamma * (the next value)."""

    name = "γ missing from the decay and the target"


class DecayWithoutLambda(Mistake):
    """Every trace decays by gamma * lam at every step."""

    name = "λ missing from the decay"

    def decay(self) -> Number:
        return self.case.gamma


class NoDecay(Mistake):
    __doc__ = DecayWithoutLambda.__doc__
    name = "traces never decay"

    def decay(self) -> Number:
        return 1.0


class CurrentDecayedOnly(Mistake):
    """Every trace decays at every step, not only that of the state just left."""

    name = "only the current trace decayed"

    def trace(self, z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
        return super().trace(z, x, np.where(x, decay, 1.0), alpha)


class NextTagged(Mistake):
    """Bump the trace of the state that the step left, not of the one that it reached."""

    name = "the next state tagged"

    def trace(self, z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
        reached = self.features(self.step.next_state, self.step.next_action or 0)
        return super().trace(z, reached, decay, alpha)


class NextTaggedAtTerminal(NextTagged, TerminalBootstrap):
    # Tagging a terminal state gives it a value, which code that trusts it to be 0 then reads.
    __doc__ = NextTagged.__doc__


class WipedEarly(Mistake):
    """The last reward must flow back along the traces. Update first, then clear or break."""

    name = "traces wiped before the last reward"

    def trace(self, z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
        return super().trace(np.zeros_like(z) if self.step.done else z, x, decay, alpha)


class WipedAfterBump(Mistake):
    __doc__ = WipedEarly.__doc__
    name = "traces wiped before the last reward, or the last update skipped"

    def readings(self, step: Transition, last: bool) -> list[Transition]:
        either = [step._replace(done=True)] if last and step.truncated else []
        return super().readings(step, last) + either

    def alpha(self) -> Number:
        return 0.0 if self.step.done else super().alpha()


class StateTrace(Mistake):
    """A trace belongs to a state and an action. Here every action of the state gets it."""

    name = "a trace without its action"
    control_only = True

    def trace(self, z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
        return super().trace(z, self.features(self.step.state), decay, alpha)


class NeverCut(Mistake):
    """Watkins's Q(λ) zeroes every trace when the next action is not greedy."""

    name = "traces not cut after an exploring action"
    only_in = "watkins"

    def survival(self, q: Floats) -> Number:
        return 1.0


class CutOnLastAction(Mistake):
    """The next action is what ends the greedy path. Cut after the update if that one explores."""

    name = "traces cut for the action just taken"
    only_in = "watkins"

    def learn(self) -> None:
        q = self.value(self.step.state)
        self.was_greedy = float(q[self.step.action] >= q.max())
        super().learn()

    def survival(self, q: Floats) -> Number:
        return self.was_greedy
