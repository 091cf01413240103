"""Each known mistake, as a small departure from the real rules."""

from dataclasses import replace

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.replay import EVERY_LANE, Replay
from tracetui.engine.vectors import Vector


class NothingLearned(Replay):
    """No value moved. Is the update missing, or made on a copy or on integers?"""

    name = "nothing is learned"

    def prepare(self) -> None:
        self.td.alpha[:] = 0


class TracesKept(Replay):
    """Set every trace to zero at the start of each episode, not once before the first."""

    name = "traces kept between episodes"

    def end_episode(self) -> None:
        pass


class LateDecay(Replay):
    """The trace just bumped is decayed before it is used. Decay first, or after the update."""

    name = "decay between the bump and the update"

    def mark(self, x: Vector) -> None:
        decay, self.td.decay = self.td.decay, np.ones((1, 1))
        super().mark(x)
        self.td.decay = decay
        self.memory.decay(decay)


class UndiscountedDecay(Replay):
    """Traces decay by gamma * lam a step, not by lam alone."""

    name = "γ missing from the decay"

    def prepare(self) -> None:
        self.td.decay = self.lam


class UndiscountedTarget(Replay):
    """The target is reward + gamma * (the next value)."""

    name = "γ missing from the target"

    def prepare(self) -> None:
        self.td.gamma = np.array(1.0)


class NoDiscount(UndiscountedDecay, UndiscountedTarget):
    """Traces decay by gamma * lam, and the target is reward + gamma * (the next value)."""

    name = "γ missing from the decay and the target"

    def prepare(self) -> None:
        UndiscountedDecay.prepare(self)
        UndiscountedTarget.prepare(self)


class DecayWithoutLambda(Replay):
    """Every trace decays by gamma * lam at every step."""

    name = "λ missing from the decay"

    def prepare(self) -> None:
        self.td.decay = self.td.gamma.reshape(1, 1)


class NoDecay(Replay):
    __doc__ = DecayWithoutLambda.__doc__
    name = "traces never decay"

    def prepare(self) -> None:
        self.td.decay = np.ones((1, 1))


class NoStepSize(Replay):
    """A value moves by alpha * delta * its trace."""

    name = "α missing from the update"

    def prepare(self) -> None:
        self.td.alpha[:] = 1


class WrongWay(Replay):
    """delta is the target less the value, and alpha * delta * trace is added to the value."""

    name = "the update's sign reversed"

    def prepare(self) -> None:
        self.td.alpha *= -1


class LastRewardOnly(Replay):
    """Every step's reward belongs in its target, not only the last one's."""

    name = "rewards before the last ignored"

    def reward(self) -> float:
        return self.step.reward * self.step.done


class ValuesReset(Replay):
    """Make the values once, before the first episode. Only the traces start afresh."""

    name = "values reset at each episode"

    def prepare(self) -> None:
        self.case = replace(self.case, episodes=self.case.episodes[-1:])


class FirstEpisodeOnly(Replay):
    """Is the return inside the loop over episodes?"""

    name = "only the first episode learned"

    def prepare(self) -> None:
        self.case = replace(self.case, episodes=self.case.episodes[:1])


class OffLine(Replay):
    """That is an algorithm too, but the one asked for changes the values at every step."""

    name = "off-line updating, with values frozen during an episode"

    def prepare(self) -> None:
        self.frozen = self.memory.w.copy()

    def value(self, x: Vector) -> Floats:
        return x.dot(self.frozen)

    def end_episode(self) -> None:
        super().end_episode()
        self.prepare()


class CurrentOnly(Replay):
    """Every state moves by alpha * delta * its own trace, not only the one just left."""

    name = "only the current state updated"

    def prepare(self) -> None:
        memory = self.memory
        vars(memory)["credit"] = lambda amount: memory.nudge(self.x, amount * memory.trace(self.x))


class NextTagged(Replay):
    """Bump the trace of the state that the step left, not of the one that it reached."""

    name = "the next state tagged"

    def mark(self, x: Vector) -> None:
        super().mark(self.x_next)


class TerminalBootstrap(Replay):
    """A terminal state is worth 0, whatever V holds. When done, the target is the reward."""

    name = "bootstrapping from a terminal"

    def next_value(self) -> Floats:
        return self.memory.value(self.x_next)


class NextTaggedAtTerminal(NextTagged, TerminalBootstrap):
    # Tagging a terminal state gives it a value, which code that trusts it to be 0 then reads.
    __doc__ = NextTagged.__doc__


class WipedEarly(Replay):
    """The last reward must flow back along the traces. Update first, then clear or break."""

    name = "traces wiped before the last reward"

    def mark(self, x: Vector) -> None:
        self.wipe()
        super().mark(x)

    def wipe(self) -> None:
        if self.step.done:
            self.memory.forget(EVERY_LANE)


class WipedAfterBump(WipedEarly):
    __doc__ = WipedEarly.__doc__
    name = "traces wiped before the last reward, or the last update skipped"

    def mark(self, x: Vector) -> None:
        super().mark(x)
        self.wipe()


class UncorrectedDutch(Replay):
    """Use w += alpha * (delta + v - v_old) * z, then take alpha * (v - v_old) off this state."""

    name = "a dutch trace without its correction"

    def prepare(self) -> None:
        self.td.trace = replace(self.td.trace, true_online=False)


class StateTrace(Replay):
    """A trace belongs to a state and an action. Here every action of the state gets it."""

    name = "a trace without its action"
    sarsa_only = True

    def mark(self, x: Vector) -> None:
        super().mark(x)
        self.td.same_state(x).assign(self.memory.z, self.memory.trace(x))


class MaxBootstrap(Replay):
    """Sarsa bootstraps from the action that it really takes next. The max is Q-learning's."""

    name = "max in place of the next action"
    sarsa_only = True

    def next_value(self) -> Floats:
        best: Floats = self.memory.value(self.td.same_state(self.x_next)).max(0)
        return best * (not self.step.done)


class ChosenTwice(Replay):
    """Take the very action that you bootstrapped from. Asked again, a policy may pick another."""

    name = "the next action chosen twice"
    sarsa_only = True

    def next_value(self) -> Floats:
        decoy = self.pair(self.step.next_state, self.x_next.rows.item() + 1)  # see ScriptedEnv
        return self.value(decoy) * (not self.step.done)


def _descendants(parent: type[Replay]) -> list[type[Replay]]:
    return [each for child in parent.__subclasses__() for each in (child, *_descendants(child))]


MISTAKES = tuple(dict.fromkeys(_descendants(Replay)))
