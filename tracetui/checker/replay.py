"""The real rules replayed on a case, with a hook wherever people go wrong."""

from dataclasses import replace
from itertools import zip_longest

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.cases import Case, Step
from tracetui.engine.memory import Memory
from tracetui.engine.td import TD, TRACES
from tracetui.engine.vectors import OneHot, Vector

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
                reward = np.array([[self.reward()]])
                self.td.update(self.x, self.value(self.x), reward, self.next_value())
            self.end_episode()
        return self.memory.w.reshape(-1, self.actions)

    def pair(self, state: int, action: int) -> OneHot:
        return OneHot(np.array([state * self.actions + action % self.actions]))

    def prepare(self) -> None:
        pass

    def mark(self, x: Vector) -> None:
        self.real.mark(self.td, x)

    def reward(self) -> float:
        return self.step.reward

    def value(self, x: Vector) -> Floats:
        return self.memory.value(x)

    def next_value(self) -> Floats:
        return self.value(self.x_next) * (not self.step.done)

    def end_episode(self) -> None:
        self.td.forget(EVERY_LANE)
