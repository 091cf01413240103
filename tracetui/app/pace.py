"""The default pace: slow as an episode begins, quick through its middle, and still at its end."""

from copy import deepcopy

from tracetui.errors import Refusal
from tracetui.runs.run import SeekableRun

SLOW = 0.2
"""Seconds for a step that is worth watching."""
EASING = 0.6
"""Away from the slow steps, each is this much shorter than the last."""
MIDDLE_SECONDS = 1.3
QUICK = (1 / 20_000, 1 / 40)
"""The least and the most seconds for a step in the middle."""
FIRST_EPISODE = 7, 5, 2.0
LATER_EPISODES = 2, 4, 1.2
"""The slow steps at the start, those at the end, and the seconds on the reward."""
UNHURRIED_EPISODES = 2.5
"""Control takes many episodes to learn, so after these each is shown more briefly."""


class Pace:
    """A copy of the run goes ahead, to find where the episode ends."""

    def __init__(self) -> None:
        self._scout: SeekableRun | None = None
        self._watched = 0
        self._due_at: float | None = None

    def restart(self) -> None:
        self._watched, self._due_at = 0, None

    def take(self, run: SeekableRun, now: float, deadline: float) -> int:
        """The steps that are due, which never pass the episode's end."""
        age = 0 if run.frame.end else run.frame.age
        end, exact = self._episode_end(run, deadline)
        length = age + end - run.step
        self._watched = min(self._watched, run.finished)
        slow_start, slow_end, still = LATER_EPISODES if run.finished else FIRST_EPISODE
        share = min(UNHURRIED_EPISODES / (self._watched + 1), 1) if run.settings.control else 1
        quick = min(max(MIDDLE_SECONDS / max(length, 1), QUICK[0]), QUICK[1])

        def seconds_on(step: int) -> float:
            into_middle = max(min(step - slow_start, length - slow_end - step), 0)
            return share * (still if step == length else max(SLOW * EASING**into_middle, quick))

        if self._due_at is None:
            self._due_at = now + SLOW
        self._due_at = max(self._due_at, now - SLOW)  # time lost to a stall is not made up
        step = age
        last = length if exact else length - slow_end
        while step < last and self._due_at <= now + 1e-9:
            step += 1
            self._due_at += seconds_on(step)
        if age < step == length:
            self._watched += 1
        return step - age

    def wait(self, now: float) -> float:
        return (self._due_at or now) - now

    def _episode_end(self, run: SeekableRun, deadline: float) -> tuple[int, bool]:
        """A step, and whether the episode ends there or goes on."""
        if self._scout is None or self._scout.settings != run.settings:
            self._scout = deepcopy(run)
        try:
            exact = self._scout.seek(episode=run.finished + 1, deadline=deadline)
        except Refusal:  # the run will meet the same one, and report it
            end, self._scout = max(self._scout.step, run.step) + 1, None
            return end, True
        return max(self._scout.step, run.step), exact
