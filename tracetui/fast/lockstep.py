"""What the quick forms of all the prediction methods have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.fast.padded import PaddedEpisodes
from tracetui.settings.settings import Settings


class Lockstep(ABC):
    """Many learners, which all take their step t at once."""

    def __init__(self, series: Sequence[Settings], weights: Floats, alpha: Floats) -> None:
        """The series differ in λ or n alone. They take turns, learner by learner."""
        self.settings, self.w, runs = series[0], weights, len(weights) // len(series)
        self.alpha = alpha
        """By learner and step size. It may be changed in place between episodes."""
        self.lam = np.array([[row.lam or 0.0] for row in series] * runs)
        self.n = np.array([row.n or 1 for row in series] * runs)
        self.prepare()

    def prepare(self) -> None:
        return None

    def load(self, episodes: PaddedEpisodes) -> None:
        self.episodes = episodes

    @abstractmethod
    def learn(self, start: int, stop: int) -> None:
        """Make the updates of these steps, which lie within one episode for each learner."""

    def finish(self, learners: Ints) -> Floats:
        """End the episode in these learners, and return their weights."""
        return self.w[learners]

    def keep(self, learners: int) -> None:
        self.w, self.alpha, self.lam = self.w[:learners], self.alpha[:learners], self.lam[:learners]

    @staticmethod
    def scratch(features: int, step_sizes: int, steps: float) -> float:
        """About how many numbers a learner holds while it reads episodes of this length."""
        return 2.0 * features * step_sizes
