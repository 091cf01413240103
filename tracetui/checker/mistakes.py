"""The real rules replayed on a case, and each known mistake as a small departure from them."""

from dataclasses import replace
from itertools import zip_longest

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.cases import Case, Step
from tracetui.rules.memory import Memory
from tracetui.rules.td import TD, TRACES
from tracetui.rules.vectors import OneHot, Vector

EVERY_LANE = slice(None)


class Replay:
    """The right algorithm. A subclass changes one thing, and its docstring tells the user what."""

    name = ""
    sarsa_only = False
    step: Step

    def __init__(self, case: Case, trace: str, initial: Floats) -> None:
        settings = case.settings
        self.case, self.real = case, TRACES[trace]
        self.actions = case.actions if settings.control else 1
        self.memory = Memory(initial.reshape(1, -1, 1).copy())
        alpha, self.lam = np.array([[settings.alpha]]), np.array([[settings.lam]])
        marking = replace(self.real, mark=lambda _, x: self.mark(x))
        self.td = TD(self.memory, marking, alpha, self.lam, settings.gamma, self.actions)
        self.prepare()

    def run(self) -> Floats:
        """The values after the last episode, shaped (states, actions)."""
        for episode in self.case.episodes:
            for self.step, following in zip_longest(episode, episode[1:]):
                self.x = self.pair(self.step.state, self.step.action)
                self.x_next = self.pair(self.step.next_state, following.action if following else 0)
                reward = np.array([[self.step.reward]])
                self.td.update(self.x, self.memory.value(self.x), reward, self.next_value())
            self.end_episode()
        return self.memory.w.reshape(-1, self.actions)

    def pair(self, state: int, action: int) -> OneHot:
        return OneHot(np.array([state * self.actions + action % self.actions]))

    def prepare(self) -> None:
        pass

    def mark(self, x: Vector) -> None:
        self.real.mark(self.td, x)

    def next_value(self) -> Floats:
        return self.memory.value(self.x_next) * (not self.step.done)

    def end_episode(self) -> None:
        self.td.forget(EVERY_LANE)


class NothingLearned(Replay):
    """The values come back as they began. Is the update missing, or made on a copy?"""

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
    """The last reward must flow back along the traces. Clear them after that update."""

    name = "traces wiped before the last reward"

    def mark(self, x: Vector) -> None:
        self.wipe()
        super().mark(x)

    def wipe(self) -> None:
        if self.step.done:
            self.memory.forget(EVERY_LANE)


class WipedAfterBump(WipedEarly):
    __doc__ = WipedEarly.__doc__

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


MISTAKES: tuple[type[Replay], ...] = (
    NothingLearned,
    TracesKept,
    LateDecay,
    UndiscountedDecay,
    UndiscountedTarget,
    NoDiscount,
    CurrentOnly,
    NextTagged,
    NextTaggedAtTerminal,
    TerminalBootstrap,
    WipedEarly,
    WipedAfterBump,
    UncorrectedDutch,
    StateTrace,
    MaxBootstrap,
)
