"""What every prediction method has in common, and TD(λ) a step at a time."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from tracetui.arrays import Floats, Lanes
from tracetui.engine.lazy import LazyMemory
from tracetui.engine.memory import LoneMemory, Memory
from tracetui.engine.tape import Tape
from tracetui.settings.settings import Settings


class Learner(ABC):
    """Learns from a tape, in every lane at once."""

    STEPS_A_MOMENT: ClassVar[int] = 32
    """How many steps one lane can take without keeping a user waiting."""

    def __init__(self, series: Sequence[Settings], weights: Floats, alpha: Floats) -> None:
        """The series differ in λ or n alone. They take turns, lane by lane."""
        self.settings, self.w, runs = series[0], weights, len(weights) // len(series)
        self.alpha = alpha
        """By lane and column. It may be changed in place between episodes."""
        self.lam = np.array([[each.lam or 0.0] for each in series] * runs)
        self.n = np.array([each.n or 1 for each in series] * runs)
        self.prepare()

    def prepare(self) -> None:
        return None

    def load(self, tape: Tape) -> None:
        self.tape = tape

    @abstractmethod
    def learn(self, start: int, stop: int) -> None:
        """Make the updates that belong to these steps, which lie within an episode in each lane."""

    def ready(self, seen: int) -> int:
        """How many updates can be made, having seen this many steps of an unfinished episode."""
        return seen

    def finish(self, lanes: Lanes) -> Floats:
        """End the episode in these lanes, and return their weights."""
        return self.w[lanes]

    def keep(self, lanes: int) -> None:
        self.w, self.alpha, self.lam = self.w[:lanes], self.alpha[:lanes], self.lam[:lanes]

    @staticmethod
    def scratch(features: int, columns: int, steps: float) -> float:
        """About how many numbers a lane holds while it reads a tape of this length."""
        return 2.0 * features * columns


class TD(Learner):
    """TD(λ). Off-line, `w` stays frozen while an episode's updates add up in the memory."""

    MEMORY: ClassVar[type[Memory]] = Memory

    def prepare(self) -> None:
        settings = self.settings
        self._frozen = settings.learning.frozen
        w = self.w.copy() if self._frozen else self.w
        self.memory = self.MEMORY(w, settings.trace_in_use, self.alpha, self.lam, settings.gamma)

    def learn(self, start: int, stop: int) -> None:
        memory, lanes = self.memory, len(self.alpha)
        for t in range(start, stop):
            x, reward, next_x = self.tape.step(t, lanes)
            if self._frozen:
                memory.learn(x, reward, next_x.dot(self.w), x.dot(self.w))
            else:
                memory.learn(x, reward, memory.value(next_x))

    def finish(self, lanes: Lanes) -> Floats:
        weights = self.memory.finish(lanes)
        if self._frozen:
            self.w[lanes] = weights
        return weights

    def keep(self, lanes: int) -> None:
        super().keep(lanes)
        self.memory.keep(slice(lanes))


class LazyTD(TD):
    MEMORY = LazyMemory


class LoneTD(TD):
    """One lane and one column, in plain vectors."""

    MEMORY = LoneMemory
    memory: LoneMemory

    def learn(self, start: int, stop: int) -> None:
        memory = self.memory
        for t in range(start, stop):
            x, reward, next_x = self.tape.lone_step(t)
            w = (self.w if self._frozen else memory.w).ravel()
            memory.learn_plainly(x, w.dot(x), reward, w.dot(next_x))
        if not self._frozen:
            self.w = memory.w
