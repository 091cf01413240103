"""Each known mistake, as a small departure from the real rules. Its docstring is the advice.

Each hook builds on `super()`, so that any two can be combined.
"""

import numpy as np

from tracetui.arrays import Floats, Number
from tracetui.checker.record import Record, Step
from tracetui.checker.replay import Replay
from tracetui.rules.td import td_lambda


class Mistake(Replay):
    name: str
    control_only = False
    hides_others = False

    @classmethod
    def is_possible(cls, records: list[Record]) -> bool:
        return records[0].case.control or not cls.control_only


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


class CutAsTerminal(Mistake):
    """Time ran out, but the next state still has its value. Drop it only when `terminated`."""

    name = "truncation taken for termination"

    def ends(self) -> bool:
        return super().ends() or self.step.truncated


class TerminalBootstrap(Mistake):
    """It is right only while the table holds 0 for terminals. When done, use the reward alone."""

    name = "bootstrapping from a terminal"

    def readings(self, step: Step, last: bool) -> list[Step]:
        return self.with_any_next_action(step) if step.done else super().readings(step, last)

    def next_value(self) -> Floats:
        return self.ahead() if self.step.done else super().next_value()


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


class UndiscountedTarget(Mistake):
    """The target is reward + gamma * (the next value)."""

    name = "γ missing from the target"

    def gamma(self) -> float:
        return 1.0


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


class LastRewardOnly(Mistake):
    """Every step's reward belongs in its target, not only the last one's."""

    name = "rewards before the last ignored"

    def reward(self) -> float:
        return super().reward() * self.step.done


class Brackets(Mistake):
    """Only the next value is discounted: delta = reward + gamma * next_value - value."""

    name = "γ applied to both values, as in r + γ(Q′ − Q)"

    def error(self, value: Floats, next_value: Floats) -> Floats:
        return super().error(self.gamma() * value, next_value)


class BareReward(Mistake):
    """When done, the target is the reward, and delta is that less the value."""

    name = "the last δ is the bare reward"

    def error(self, value: Floats, next_value: Floats) -> Floats:
        return super().error(value * (not self.step.done), next_value)


class StaleValue(Mistake):
    """The last update may have moved this state's value. Read it afresh at every step."""

    name = "δ from a value read before the last update"

    def error(self, value: Floats, next_value: Floats) -> Floats:
        return super().error(value if self.old_value is None else self.old_value, next_value)


class OwnValueError(Mistake):
    """There is one delta a step, for the state just left. Compute it before updating."""

    name = "δ from each state's own value"

    def error(self, value: Floats, next_value: Floats) -> Floats:
        return super().error(self.w, next_value)


class StuckState(Mistake):
    """Set state = next_state at the end of every step."""

    name = "the state never advanced"

    def readings(self, step: Step, last: bool) -> list[Step]:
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
        return super().alpha() * (self.episodes == 0)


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


class NextTagged(Mistake):
    """Bump the trace of the state that the step left, not of the one that it reached."""

    name = "the next state tagged"

    def trace(self, z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
        reached = self.features(self.step.next_state, self.step.next_action or 0)
        return super().trace(z, reached, decay, alpha)


class NextTaggedAtTerminal(NextTagged, TerminalBootstrap):
    # Tagging a terminal state gives it a value, which code that trusts it to be 0 then reads.
    __doc__ = NextTagged.__doc__


class LateBump(Mistake):
    """The state just left gets no credit for its own step. Bump first, then update."""

    name = "the bump after the update"

    def updated(self, drift: Floats) -> tuple[Floats, Floats]:
        _, z = super().updated(drift)
        return self.w + self.alpha() * self.delta * self.decay() * self.z, z


class WipedEarly(Mistake):
    """The last reward must flow back along the traces. Update first, then clear or break."""

    name = "traces wiped before the last reward"

    def trace(self, z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
        return super().trace(z * (not self.step.done), x, decay, alpha)


class WipedAfterBump(Mistake):
    __doc__ = WipedEarly.__doc__
    name = "traces wiped before the last reward, or the last update skipped"

    def readings(self, step: Step, last: bool) -> list[Step]:
        either = [step._replace(done=True)] * (last and step.truncated)
        return super().readings(step, last) + either

    def alpha(self) -> Number:
        return super().alpha() * (not self.step.done)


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

    def updated(self, drift: Floats) -> tuple[Floats, Floats]:
        if self.kind != "dutch":
            return super().updated(drift)
        return td_lambda(self.w, self.z, self.x, self.delta, self.alpha(), self.decay(), self.trace)


class StateTrace(Mistake):
    """A trace belongs to a state and an action. Here every action of the state gets it."""

    name = "a trace without its action"
    control_only = True

    def trace(self, z: Floats, x: Floats, decay: Number, alpha: Number) -> Floats:
        return super().trace(z, self.features(self.step.state), decay, alpha)


class RowDelta(Mistake):
    """Q[state] is a whole row, so delta is one too. Use Q[state, action] on both sides."""

    name = "δ without its actions"
    control_only = True

    def ahead(self) -> Floats:
        return self.value(self.step.next_state)

    def error(self, value: Floats, next_value: Floats) -> Floats:
        return np.tile(super().error(self.value(self.step.state), next_value), self.case.states)


class MaxBootstrap(Mistake):
    """Sarsa bootstraps from the action that it really takes next. The max is Q-learning's."""

    name = "max in place of the next action"
    control_only = True

    def ahead(self) -> Floats:
        best: Floats = self.value(self.step.next_state).max(keepdims=True)
        return best


class NeverCut(Mistake):
    """Watkins's Q(λ) zeroes every trace when the next action is not greedy."""

    name = "traces not cut after an exploring action"
    control_only = True

    def survival(self, q: Floats) -> Number:
        return 1.0


class CutOnLastAction(Mistake):
    """The next action is what ends the greedy path. Cut after the update if that one explores."""

    name = "traces cut for the action just taken"
    control_only = True

    def learn(self) -> None:
        q = self.value(self.step.state)
        self.was_greedy = float(q[self.step.action] >= q.max())
        super().learn()

    def survival(self, q: Floats) -> Number:
        return self.was_greedy


class ChosenTwice(Mistake):
    """Take the very action that you bootstrapped from. Asked again, a policy may pick another."""

    name = "the next action chosen twice"
    control_only = True

    @classmethod
    def is_possible(cls, records: list[Record]) -> bool:
        return super().is_possible(records) and len(records) > 1  # or any values could be fitted

    def readings(self, step: Step, last: bool) -> list[Step]:
        return super().readings(step, last) if last else self.with_any_next_action(step)


MISTAKES: tuple[type[Mistake], ...] = (
    ClearedLate,
    NothingLearned,
    TracesKept,
    KeptAfterCut,
    CutAsTerminal,
    TerminalBootstrap,
    LateDecay,
    UndiscountedDecay,
    UndiscountedTarget,
    NoDiscount,
    DecayWithoutLambda,
    NoDecay,
    CurrentDecayedOnly,
    NoStepSize,
    WrongWay,
    LastRewardOnly,
    StaleValue,
    OwnValueError,
    RowDelta,
    Brackets,
    BareReward,
    StuckState,
    ValuesReset,
    FirstEpisodeOnly,
    FirstStepSkipped,
    CurrentOnly,
    NextTagged,
    NextTaggedAtTerminal,
    LateBump,
    WipedEarly,
    WipedAfterBump,
    RepeatedEntries,
    UncorrectedDutch,
    StateTrace,
    MaxBootstrap,
    NeverCut,
    CutOnLastAction,
    ChosenTwice,
)
"""Where two give the same values, the earlier is named."""
