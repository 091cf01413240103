"""Sweeps a method on its own class, where it has no quicker form or the trace is a user's."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.fast.control import Outcome, give_up, gives_up
from tracetui.fast.control_loop import STEPS_BETWEEN_LOOKS
from tracetui.learning.method import step_size
from tracetui.runs.agent import Agent
from tracetui.runs.walk import steps_of
from tracetui.settings.settings import Settings
from tracetui.tasks.process import Episodes


class PlainPrediction:
    """A method for each run and series, with a row of weights for each step size."""

    def __init__(self, series: Sequence[Settings], alpha: Floats, runs: int) -> None:
        self._series, self._alpha = series, alpha[..., None]
        w = np.tile(series[0].initial_weights, (alpha.shape[1], 1))
        self._methods = [
            [
                row.learner(w, step_sizes)
                for row, step_sizes in zip(series, self._alpha, strict=True)
            ]
            for _ in range(runs)
        ]

    def errors(
        self, walks: Episodes, first: int, truth: Floats, report: Callable[[float], object]
    ) -> Floats:
        """After each episode, shaped (episodes, runs, series, step sizes)."""
        settings = self._series[0]
        runs, count = walks.lengths.shape
        errors = np.empty((count, runs, *self._alpha.shape[:2]))
        episodes: Iterator[Ints] = iter(np.split(walks.moves, walks.lengths.cumsum()))
        for run, episode in np.ndindex(runs, count):
            steps = steps_of(settings, next(episodes))
            for row, method in enumerate(self._methods[run]):
                method.alpha = step_size(self._alpha[row], first + episode, settings.tau)
                method.begin_episode()
                for step in steps:
                    method.learn(step)
                misses = settings.feature_set.state_values(method.w) - truth
                errors[episode, run, row] = np.sqrt(np.mean(misses**2, -1))
                report((run * count + episode) / (runs * count))
        return errors


class PlainControl:
    """The live view's agent, once for each cell."""

    def __init__(self, series: Sequence[Settings], alpha: Floats) -> None:
        self._cells = []
        for row, step_sizes in zip(series, alpha.tolist(), strict=True):
            self._cells += [replace(row, alpha=step_size) for step_size in step_sizes]

    def run(self, run: int, report: Callable[[float], object]) -> list[Outcome]:
        outcomes: list[Outcome] = []

        def report_cell(share: float) -> None:
            report((len(outcomes) + share) / len(self._cells))

        for settings in self._cells:
            outcomes.append(_play(settings, run, report_cell))
        return outcomes


def _play(settings: Settings, run: int, report: Callable[[float], object]) -> Outcome:
    agent = Agent(settings, run)
    episodes = np.zeros((3, settings.episodes))
    finished = 0
    while finished < settings.episodes:
        w = agent.method.w
        step = agent.take_step()
        if step.end:
            episodes[:, finished] = agent.age, agent.earned, step.end == "cut"
            finished += 1
            agent.begin_episode(finished)
        if agent.steps % STEPS_BETWEEN_LOOKS == 0 and finished < settings.episodes:
            report(finished / settings.episodes)
            if gives_up(settings) and settings.diverged(w @ step.x):
                give_up(episodes, finished, settings)
                return Outcome(episodes, agent.method.w, gave_up=True)
    return Outcome(episodes, agent.method.w, gave_up=False)
