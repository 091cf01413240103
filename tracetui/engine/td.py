"""The backward view: the kinds of trace, and the TD(λ) update that prediction and control share.

Section numbers are those of Sutton & Barto, Reinforcement Learning: An Introduction, 2nd edition.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tracetui.arrays import Floats, Lanes
from tracetui.engine.memory import Memory
from tracetui.engine.vectors import OneHot, Vector


def accumulating(td: "TD", x: Vector) -> None:
    """z ← γλz + x (12.2)"""
    td.memory.decay(td.decay)
    td.memory.bump(x, 1.0)


def replacing(td: "TD", x: Vector) -> None:
    """z ← x where x ≠ 0, else γλz (12.5)"""
    td.memory.decay(td.decay)
    td.memory.replace(x)


def dutch(td: "TD", x: Vector) -> None:
    """z ← γλz + (1 − αγλ·zᵀx)·x (12.5)"""
    td.memory.decay(td.decay)
    td.memory.bump(x, 1 - td.alpha * td.memory.trace(x))


def clearing(td: "TD", x: Vector) -> None:
    """Replacing, and the state's other actions lose their traces (12.7)."""
    td.memory.decay(td.decay)
    td.same_state(x).assign(td.memory.z, 0.0)
    td.memory.replace(x)


@dataclass(frozen=True)
class Trace:
    mark: Callable[["TD", Vector], None]
    uses_alpha: bool = False
    """If not, all the step sizes of a sweep share one trace."""
    true_online: bool = False
    """The update carries a correction."""
    needs_actions: bool = False


TRACES = {
    "replacing": Trace(replacing),
    "accumulating": Trace(accumulating),
    "dutch": Trace(dutch, uses_alpha=True, true_online=True),
    "clearing": Trace(clearing, needs_actions=True),
}


class TD:
    """TD(λ) over a batch. `alpha` has the shape (lanes, columns), and `lam` (lanes, 1)."""

    def __init__(
        self,
        memory: Memory,
        trace: Trace,
        alpha: Floats,
        lam: Floats,
        gamma: float,
        actions: int = 1,
    ) -> None:
        self.memory = memory
        self.trace = trace
        self.alpha = alpha
        self.gamma = np.array(gamma)  # numpy would convert a float at every step
        self.decay = gamma * lam
        self._actions = np.arange(actions)[:, None]
        self._old_value = np.zeros_like(alpha)

    def update(self, x: Vector, value: Floats, reward: Floats, next_value: Floats) -> Floats:
        """Learn from one step, and return δ. Methods differ in where the two values come from.

        δ ← r + γv′ − v
        w ← w + αδz, or with a dutch trace, w + α(δ + v − v_old)·z − α(v − v_old)·x
        """
        delta: Floats = reward + self.gamma * next_value - value
        self.trace.mark(self, x)
        if self.trace.true_online:
            drift = value - self._old_value
            self.memory.credit(self.alpha * (delta + drift))
            self.memory.nudge(x, -self.alpha * drift)
            self._old_value = next_value
        else:
            self.memory.credit(self.alpha * delta)
        return delta

    def forget(self, lanes: Lanes) -> Floats:
        """Start these lanes afresh, as at an episode's end. Returns their weights."""
        if self.trace.true_online:
            self._old_value[lanes] = 0
        return self.memory.forget(lanes)

    def keep(self, lanes: Lanes) -> None:
        self.memory.keep(lanes)
        self.alpha = self.alpha[lanes]
        self.decay = self.decay[lanes]
        self._old_value = self._old_value[lanes]

    def same_state(self, x: Vector) -> OneHot:
        """Every action of the state that x belongs to."""
        assert isinstance(x, OneHot)
        return OneHot(x.rows - x.rows % len(self._actions) + self._actions)


def step_size(alpha: Floats, episode: Floats | int, tau: float | None) -> Floats:
    """α/(1 + k/τ) in episode k, counted from 0. Without τ the step size is constant."""
    return alpha if tau is None else alpha / (1 + episode / tau)
