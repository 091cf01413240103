"""Departures from the plain rules that are no mistakes: schedules, and other people's jobs."""

from functools import cache
from math import isclose
from typing import ClassVar

import numpy as np

from tracetui.arrays import Floats, Number
from tracetui.checker.judge.replay import FAINT, Replay
from tracetui.checker.mistakes.in_error import TerminalBootstrap
from tracetui.checker.mistakes.in_traces import TracesKept

PRECISION = 2e-3
"""Of a step size or an ε that is read off the values."""


class OwnCount(Replay):
    counts: Number = 0.0

    def learn(self) -> None:
        self.counts = self.counts + self.x
        super().learn()

    def alpha(self) -> Number:
        return super().alpha() / np.maximum(self.counts, 1)


class CurrentCount(OwnCount):
    """Every value moves by the step size of the one just left."""

    def alpha(self) -> Number:
        return float(np.sum(super().alpha() * self.x))


class Schedule(Replay):
    """A setting that is read off the values after each step.

    A wrong update could hide in that freedom. So the setting must explain every value that moves,
    never rise, and depend on the time alone: be the same in cases that differ in all else.
    """

    setting: ClassVar[str]
    level: float | None = None
    history: tuple[tuple[object, float], ...] = ()
    """Each level that could be read, with its time."""
    steepest_fall = 1.0
    """Within an episode, as a ratio."""
    is_refuted = False

    @property
    def given(self) -> float | None:
        value: float | None = getattr(self.case, self.setting)
        return value

    def learn(self) -> None:
        self.w = self.record.before_step(self.steps).ravel()
        seen = self.record.after_each_step[self.steps].ravel()
        last = self.level
        ceiling = (self.given or 1.0) if last is None else last
        found = self._level_that_gives(seen, ceiling)
        self.level = ceiling if found is None else found
        before = self.w
        super().learn()
        # A step too small to read may have had any lower level, and faint traces may be dropped.
        unread = np.abs(self.w - self._outcome_from(before, 0.0)).max() if found is None else 0.0
        self.slack = unread + 2 * FAINT * np.abs(self.w - before).max()
        self.is_refuted |= not self.agrees(seen.reshape(self.table.shape))
        if found is None:
            self.level = last
        else:
            self._take_note(found, ceiling)

    def _take_note(self, found: float, ceiling: float) -> None:
        self.is_refuted |= not 0 < found <= ceiling * (1 + PRECISION)
        recorded = self.case.steps[self.steps]
        if recorded.next_action is None and not recorded.done:
            # What it bootstrapped from at a cut is not on record, so this level proves nothing.
            lowest = ceiling * self.steepest_fall * (1 - PRECISION)
            self.is_refuted |= self.age > 1 and found < lowest
            self.level = ceiling
            return
        if self.age > 0 and ceiling > 0:
            self.steepest_fall = min(self.steepest_fall, found / ceiling)
        time = self.given, len(self.case.episodes), self.episodes, self.age, self.steps
        self.history = (*self.history[-200:], (time, found))

    def _level_that_gives(self, seen: Floats, guess: float) -> float | None:
        """The level that gives `seen`, by the secant method: α is also inside a dutch trace."""
        low, high = 0.0, guess
        at_low = self._outcome_from(self.w, low)
        for _ in range(8 if self.kind == "dutch" else 1):
            at_high = self._outcome_from(self.w, high)
            span = at_high - at_low
            if not np.abs(span).max() > 1e-3 * self.record.scale:
                return high if low else None
            share = float((seen - at_low) @ span / (span @ span))
            low, at_low, high = high, at_high, low + share * (high - low)
        return high

    def _outcome_from(self, w: Floats, level: float) -> Floats:
        trial = self.branch()
        trial.w, trial.level = w, level
        super(Schedule, trial).learn()
        return trial.w

    def is_credible(self) -> bool:
        return not self.is_refuted

    @classmethod
    def fit_together(cls, endings: list[Replay]) -> bool:
        levels: dict[object, float] = {}
        falls = was_given = False
        for ending in endings:
            assert isinstance(ending, Schedule)
            for time, level in ending.history:
                if not isclose(levels.setdefault(time, level), level, rel_tol=5 * PRECISION):
                    return False
                falls |= level < ending.history[0][1] * (1 - PRECISION)
            was_given |= ending.given is not None
        # A steady setting other than the one that it was given is a mistake in the update.
        return (falls or not was_given) and super().fit_together(endings)


class FallingAlpha(Schedule):
    setting = "alpha"

    def alpha(self) -> Number:
        return super().alpha() if self.level is None else self.level


class FallingEpsilon(Schedule):
    setting = "epsilon"

    def epsilon(self) -> float:
        return super().epsilon() if self.level is None else self.level


@cache
def steady_epsilon(value: float) -> type[Replay]:
    return type("SteadyEpsilon", (Replay,), {"epsilon": lambda _: value})


COUNTED = (CurrentCount, OwnCount)
ROUND_EPSILONS = (0.1, 0.05, 0.2, 0.01, 0.02, 0.15, 0.25, 0.3, 0.4, 0.5, 1.0)
"""Tried where the values were not watched, as in a log."""
QUALIFIERS: dict[type[Replay], str] = {
    CurrentCount: "with a step size falling as 1/N",
    OwnCount: "with each value's step size falling as 1/N",
    FallingAlpha: "with a step size that decays",
    FallingEpsilon: "with an ε of its own",
    **{steady_epsilon(value): f"with ε = {value:g}" for value in ROUND_EPSILONS},
}
PROVISOS: dict[type[Replay], str] = {
    TracesKept: "its caller clears the traces between episodes",
    TerminalBootstrap: "terminal values are 0",
}
