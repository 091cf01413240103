"""One prediction learner, stepped along its walk, and what can be seen of it after each step."""

from dataclasses import dataclass
from functools import cached_property
from math import inf, isnan, sqrt

import numpy as np

from tracetui.arrays import Floats
from tracetui.learning.method import Effect, Step, step_size
from tracetui.learning.traces import STEPS_BETWEEN_PRUNINGS
from tracetui.runs.history import History
from tracetui.runs.walk import steps_a_moment, steps_of, walk_of
from tracetui.settings.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class WalkFrame:
    """A run just after `step` steps. At step 0, `state` and `next_state` are both the start."""

    settings: Settings
    step: int
    episode: int
    """Counted from 1."""
    age: int
    """Steps taken in this episode."""
    state: int
    next_state: int
    reward: float
    upcoming: int | None
    """Where the next step leads, unless the episode is over."""
    alpha: float
    weights: Floats
    weights_before: Floats
    """Before this step."""
    weights_at_start: Floats
    """Before this episode."""
    traces: Floats | None
    """One for each feature, as this step's update used them."""
    updates: int
    """How many of the episode's steps had their updates made by this one."""
    effect: Effect | None
    target: tuple[int, float] | None
    """The state that a forward method last updated, and the return that it aimed at."""
    finished: int
    """The number of finished episodes."""
    history: History

    def __repr__(self) -> str:
        return f"<step {self.step}, in episode {self.episode}: RMS error {self.rms:.3g}>"

    @property
    def end(self) -> str:
        return "terminal" if self.settings.process.terminal[self.next_state] else ""

    @property
    def action(self) -> str | None:
        return self._direction(self.state, self.next_state)

    @property
    def next_action(self) -> str | None:
        return self._direction(self.next_state, self.upcoming)

    def _direction(self, state: int, next_state: int | None) -> str | None:
        if next_state is None or not self.settings.process.letters:
            return None
        return "R" if next_state > state else "L"

    @property
    def value(self) -> float:
        """V(s) before this step."""
        return float(self.values_before[self.state - 1])

    @property
    def next_value(self) -> float:
        return 0.0 if self.end else float(self.values_before[self.next_state - 1])

    @property
    def delta(self) -> float:
        return self.reward + self.settings.gamma * self.next_value - self.value

    @cached_property
    def values(self) -> Floats:
        """Of the non-terminal states; state 1 comes first."""
        return self.values_of(self.weights)

    @cached_property
    def values_before(self) -> Floats:
        return self.values_of(self.weights_before)

    @cached_property
    def change(self) -> Floats:
        with np.errstate(all="ignore"):
            return self.values - self.values_before

    @cached_property
    def rms(self) -> float:
        return _rms(self.settings, self.weights)

    @property
    def errors(self) -> Floats:
        """The RMS error before learning, and then after each finished episode."""
        return self.history.until(self.finished)[:, 0]

    @property
    def diverged(self) -> bool:
        return self.rms > self.settings.divergence_limit

    def values_of(self, weights: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self.settings.feature_set.state_values(weights)


@np.errstate(all="ignore")
def _rms(settings: Settings, weights: Floats) -> float:
    errors = settings.feature_set.state_values(weights) - settings.true_values
    rms = sqrt(errors.dot(errors) / len(errors))
    return inf if isnan(rms) else rms


class Prediction:
    """An episode is begun by its first step, so that the last one's traces can still be seen."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.step = self.finished = 0
        self._method = settings.learner(settings.initial_weights, settings.alpha)
        self._last: Step | None = None
        self.history = History(_rms(settings, self._method.w))
        self._begin_episode()

    def adopt(self, settings: Settings) -> None:
        """Go on under settings that differ in episodes still to come."""
        self.settings = settings

    def _begin_episode(self) -> None:
        settings, method = self.settings, self._method
        self.episode = self.finished + 1
        self.age = 0
        self._moves = walk_of(settings).episode(self.finished)
        method.alpha = step_size(settings.alpha, self.finished, settings.tau)
        method.begin_episode()
        self._weights_before = self._weights_at_start = method.w
        self._waiting_before = 0

    def advance(self, most: float = 1) -> None:
        """Take at least one step, and stop at the episode's end or after a moment's work."""
        settings, method = self.settings, self._method
        if self.finished == self.episode:
            self._begin_episode()
        since_pruning = self.step % STEPS_BETWEEN_PRUNINGS
        if since_pruning == 0 and settings.trace_in_use.decays_unused:
            method.drop_faint_traces()
        count = int(min(most, steps_a_moment(settings), STEPS_BETWEEN_PRUNINGS - since_pruning))
        steps = steps_of(settings, self._moves[self.age : self.age + count])
        self.step += len(steps)
        self.age += len(steps)

        for step in steps[:-1]:
            method.learn(step)
        self._weights_before, self._waiting_before = method.w, len(method.waiting)
        self._last = steps[-1]
        method.learn(self._last)
        if self.age == len(self._moves):
            self.finished += 1
            self.history.record(self.finished, _rms(settings, method.w))

    def frame(self) -> WalkFrame:
        method, moves, process = self._method, self._moves, self.settings.process
        move = moves[max(self.age - 1, 0)]
        updates = self._waiting_before + 1 - len(method.waiting) if self.age else 0
        target = None
        if updates and method.last_return is not None:
            updated_move = moves[self.age - len(method.waiting) - 1]
            target = process.origin.item(updated_move), float(method.last_return)
        return WalkFrame(
            settings=self.settings,
            step=self.step,
            episode=self.episode,
            age=self.age,
            state=process.origin.item(move),
            next_state=(process.arrival if self.age else process.origin).item(move),
            reward=process.reward.item(move) if self.age else 0.0,
            upcoming=process.arrival.item(moves[self.age]) if self.age < len(moves) else None,
            alpha=float(method.alpha),
            weights=method.w.copy(),
            weights_before=self._weights_before,
            weights_at_start=self._weights_at_start,
            traces=method.z.copy() if self.settings.trace else None,
            updates=updates,
            effect=method.effect(self._last) if self._last else None,
            target=target,
            finished=self.finished,
            history=self.history,
        )
