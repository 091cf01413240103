"""One prediction learner, stepped along its walk: a sweep with one lane."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tracetui.arrays import Floats
from tracetui.engine.forward import InOrder
from tracetui.engine.learners import LoneTD
from tracetui.engine.prediction import initial_weights, rms_error, single_learner
from tracetui.engine.tape import Tape
from tracetui.rules.td import step_size, td_error
from tracetui.runs.history import History
from tracetui.runs.walk import walk_of
from tracetui.settings.settings import Settings
from tracetui.tasks.process import Episodes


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
    updated: range
    """The steps of the episode, from 0, whose updates this step made."""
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
        return float(td_error(self.reward, self.settings.gamma, self.next_value, self.value))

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
            return self.settings.feature_set.values(weights)[0, :, 0]


def _rms(settings: Settings, weights: Floats) -> float:
    with np.errstate(all="ignore"):
        error = rms_error(settings.feature_set.values(weights), settings.true_values).item()
    return np.inf if np.isnan(error) else error


class Prediction:
    """An episode is wound up by the step after its last, so that its traces can still be seen."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.step = self.finished = self.age = self._updated = self._updating = 0
        self.episode = 1
        self._moves = walk_of(settings).episode(0)
        self._learner = single_learner(settings, initial_weights(settings), self._moves)
        self._before = self._at_start = self._learner.w.copy()
        self.history = History(_rms(settings, self._before))

    def adopt(self, settings: Settings) -> None:
        """Go on under settings that differ in episodes still to come."""
        self.settings = settings

    def advance(self, most: float = 1) -> None:
        """Take at least one step, and stop at the episode's end or after a moment's work."""
        learner = self._learner
        if self.finished == self.episode:
            self._begin_episode()
        steps = int(min(most, learner.STEPS_A_MOMENT, len(self._moves) - self.age))
        if steps > 1:
            self._learn(steps - 1)
        self._before = learner.w.copy()
        self._learn(1)
        if self.age == len(self._moves):
            self._last_traces = self._traces()
            self.finished += 1
            self.history.record(self.finished, _rms(self.settings, learner.finish(slice(None))))

    def _learn(self, steps: int) -> None:
        self.step += steps
        self.age += steps
        self._updating = self._updated
        self._updated = self.age if self.age == len(self._moves) else self._learner.ready(self.age)
        self._learner.learn(self._updating, self._updated)

    def _begin_episode(self) -> None:
        settings, learner = self.settings, self._learner
        self.episode, self.age, self._updated = self.finished + 1, 0, 0
        self._moves = walk_of(settings).episode(self.finished)
        learner.alpha[:] = step_size(settings.alpha, self.finished, settings.tau)
        learner.load(Tape(settings, Episodes.one(self._moves)))
        self._at_start = learner.w.copy()

    def _traces(self) -> Floats | None:
        if not isinstance(self._learner, LoneTD):
            return None
        return self._learner.memory.z[0, :-1, 0].copy()

    def frame(self) -> WalkFrame:
        learner, moves, process = self._learner, self._moves, self.settings.process
        move = moves[max(self.age - 1, 0)]
        updated, target = range(self._updating, self._updated), None
        if updated and isinstance(learner, InOrder):
            target = process.origin.item(moves[updated[-1]]), learner.last_target.item()
        return WalkFrame(
            settings=self.settings,
            step=self.step,
            episode=self.episode,
            age=self.age,
            state=process.origin.item(move),
            next_state=(process.arrival if self.age else process.origin).item(move),
            reward=process.reward.item(move) if self.age else 0.0,
            upcoming=process.arrival.item(moves[self.age]) if self.age < len(moves) else None,
            alpha=learner.alpha.item(),
            weights=learner.w.copy(),
            weights_before=self._before,
            weights_at_start=self._at_start,
            traces=self._last_traces if self.finished == self.episode else self._traces(),
            updated=updated,
            target=target,
            finished=self.finished,
            history=self.history,
        )
