"""Control: TD(λ) on pairs of a state and an action.

Its methods differ in two functions of the next action values: the target, and the factor by which
traces outlast the step. These and `epsilon_greedy` are plain Python on plain numbers, since sweeps
compile them.
"""

from collections.abc import Sequence

import numpy as np

from tracetui.learning.method import Effect, Method, Step
from tracetui.learning.td import TrueOnlineTD


def epsilon_greedy(q: Sequence[float], explores: bool, keys: Sequence[float]) -> int:
    """The best action, or any when it explores. The highest random key breaks a tie."""
    chosen, best = 0, q[0]
    for action in range(1, len(q)):
        if not explores and q[action] > best:
            chosen, best = action, q[action]
        elif (explores or not q[action] < best) and keys[action] > keys[chosen]:
            chosen = action
    return chosen


class Sarsa(Method):
    """Sarsa(λ), section 12.7."""

    title = "Sarsa(λ)"
    meaning = "learns about the actions that it takes"
    control = True
    target_shown = "Q({state},{action})"
    """How the screen writes the target."""

    @staticmethod
    def target(q: Sequence[float], action: int, epsilon: float) -> float:
        """What it bootstraps from. `q` and `action` are those of the next state."""
        return q[action]

    @staticmethod
    def trace_factor(q: Sequence[float], action: int, epsilon: float) -> float:
        """Besides γλ. At 0 the traces are cut."""
        return 1.0

    def begin_episode(self) -> None:
        super().begin_episode()
        self.factor = 1.0

    def learn(self, step: Step) -> None:
        if self.factor != 1:  # the last step's, applied only now so that its traces could be seen
            self.z = self.factor * self.z
        if step.state_x is not None:  # clearing traces
            self.z = np.where(step.state_x, 0.0, self.z)

        next_value = self.target(step.next_q, step.next_action, self.epsilon)
        self.delta = step.reward + self.gamma * next_value - self.value(step.x)
        self.z = self.trace(self.z, step.x, self.gamma * self.lam, self.alpha)
        self.w = self.w + self.alpha * self.delta * self.z
        self.factor = self.trace_factor(step.next_q, step.next_action, self.epsilon)

    def effect(self, step: Step) -> Effect:
        return Effect("every {entry} moves by {alpha}·δ·{z}", "Δ = {alpha}·δ·z")


class TrueOnlineSarsa(Sarsa, TrueOnlineTD):
    """True online Sarsa(λ), section 12.7: true online TD(λ), on the features of pairs."""

    def learn(self, step: Step) -> None:
        TrueOnlineTD.learn(self, step)

    def effect(self, step: Step) -> Effect:
        plain = super().effect(step)
        return Effect(f"{plain.long}, plus the dutch correction", "Δ ≈ {alpha}·δ·z")


class Watkins(Sarsa):
    """Watkins's Q(λ), section 12.10."""

    title = "Watkins's Q(λ)"
    meaning = "learns the best actions; exploring cuts its traces"
    target_shown = "max Q({state},·)"

    @staticmethod
    def target(q: Sequence[float], action: int, epsilon: float) -> float:
        return max(q)

    @staticmethod
    def trace_factor(q: Sequence[float], action: int, epsilon: float) -> float:
        if q[action] < max(q):
            return 0.0
        return 1.0
