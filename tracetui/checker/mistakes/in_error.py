"""Mistakes in δ."""

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.mistakes.base import Mistake
from tracetui.checker.record import Record, Transition


class CutAsTerminal(Mistake):
    """Time ran out, but the next state still has its value. Drop it only when `terminated`."""

    name = "truncation taken for termination"

    def ends(self) -> bool:
        return super().ends() or self.step.truncated


class TerminalBootstrap(Mistake):
    """A terminal state's value must be 0, and here it is not. When done, use the reward alone."""

    name = "bootstrapping from a terminal"

    def readings(self, step: Transition, last: bool) -> list[Transition]:
        return self.with_any_next_action(step) if step.done else super().readings(step, last)

    def next_value(self) -> Floats:
        return self.ahead() if self.step.done else super().next_value()


class UndiscountedTarget(Mistake):
    """The target is reward + gamma * (the next value)."""

    name = "γ missing from the target"

    def gamma(self) -> float:
        return 1.0


class LastRewardOnly(Mistake):
    """Every step's reward belongs in its target, not only the last one's."""

    name = "rewards before the last ignored"

    def reward(self) -> float:
        return super().reward() if self.step.done else 0.0


class Brackets(Mistake):
    """Only the next value is discounted: delta = reward + gamma * next_value - value."""

    name = "γ applied to both values, as in r + γ(Q′ − Q)"

    def error(self, value: Floats, next_value: Floats) -> Floats:
        return super().error(self.gamma() * value, next_value)


class BareReward(Mistake):
    """When done, the target is the reward, and delta is that less the value."""

    name = "the last δ is the bare reward"

    def error(self, value: Floats, next_value: Floats) -> Floats:
        return super().error(np.zeros_like(value) if self.step.done else value, next_value)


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


class ChosenTwice(Mistake):
    """Take the very action that you bootstrapped from. Asked again, a policy may pick another."""

    name = "the next action chosen twice"
    control_only = True

    @classmethod
    def is_possible(cls, records: list[Record]) -> bool:
        return super().is_possible(records) and len(records) > 1  # or any values could be fitted

    def readings(self, step: Transition, last: bool) -> list[Transition]:
        return super().readings(step, last) if last else self.with_any_next_action(step)
