"""Runs that step together, and the clock that plays them."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from math import inf
from time import perf_counter

from tracetui.app.pace import Pace
from tracetui.runs.run import Frame, SeekableRun
from tracetui.settings.settings import Settings

SPEEDS = (1, 2, 4, 8, 15, 30, 60, 120, 500, 2000, 8000, inf)
USUAL_SPEED = 8
"""Where + and - start from."""
SHORTEST_WAIT = 1 / 120
LINGER_UP_TO = 8
LINGER_SECONDS = 1.0


def next_stop(stops: Sequence[float], value: float, direction: int) -> float:
    """The nearest stop in that direction, or the value itself if there is none."""
    if direction > 0:
        return min((stop for stop in stops if stop > value), default=value)
    return max((stop for stop in stops if stop < value), default=value)


class Player:
    """Moves are goals, which `work` reaches in slices. `frames` are from the last goal reached."""

    def __init__(self, learners: Sequence[Settings]) -> None:
        self.runs = [SeekableRun(settings) for settings in learners]
        self.frames: list[Frame] = [run.frame for run in self.runs]
        self._goals: list[tuple[float, float]] = []
        self._waiting: deque[tuple[float, bool]] = deque()
        """Moves that start from a goal which has yet to be reached."""
        self._slices = 0
        self._recovering = False

    @property
    def learners(self) -> list[Settings]:
        return [run.settings for run in self.runs]

    @property
    def seeking(self) -> bool:
        return bool(self._goals)

    @property
    def replaying(self) -> bool:
        """Seeking, and for long enough that the user should be told."""
        return self.seeking and self._slices > 10

    @property
    def done(self) -> bool:
        return not self.seeking and all(run.done for run in self.runs)

    @property
    def steps(self) -> list[int]:
        """Where each run is, or is on its way to."""
        if self._goals and self._goals[0][1] == inf:
            return [int(step) for step, _ in self._goals]
        return [run.step for run in self.runs]

    @property
    def progress(self) -> float | None:
        """The share of a replay that is done. None on the way to an episode's unknown end."""
        if not self.destination_known:
            return None
        of_steps = sum(run.step for run in self.runs) / max(sum(self.steps), 1)
        return max(of_steps, min(run.finished / run.settings.episodes for run in self.runs))

    @property
    def destination_known(self) -> bool:
        return not self._waiting and all(episode == inf for _, episode in self._goals)

    def go(self, step: float | Sequence[float], episode: float = inf) -> None:
        """To one step, or to a step for each run."""
        steps = step if isinstance(step, Sequence) else [step] * len(self.runs)
        self._goals = [(target, episode) for target in steps]
        self._waiting.clear()

    def move(self, steps: float, within_episode: bool = False) -> None:
        if self.destination_known:
            self._aim(steps, within_episode)
        else:
            self._waiting.append((steps, within_episode))

    def finish_episode(self) -> None:
        if self.seeking:  # which episode that is, only arriving tells
            self._waiting.append((inf, True))
        else:
            self.move(inf, within_episode=True)

    def _aim(self, steps: float, within_episode: bool) -> None:
        self._goals = [
            (max(step + steps, 0), run.finished + 1 if within_episode else inf)
            for run, step in zip(self.runs, self.steps, strict=True)
        ]

    def extend(self, episodes: int) -> None:
        for run in self.runs:
            run.change(replace(run.settings, episodes=episodes))
        self.move(0)

    def sprint(self, deadline: float) -> None:
        """As many steps as there is time for: the first run sets the distance."""
        lead = next(run for run in self.runs if not run.done)
        steps = self.steps
        now = perf_counter()
        began = lead.step
        lead.seek(deadline=now + (deadline - now) / len(self.runs))
        self._goals = [(step + lead.step - began, inf) for step in steps]

    def change(self, learners: Sequence[Settings], step: int | None = None) -> None:
        """Replay with other settings, by default to the same step."""
        heading = self._goals[0] if self._goals else (self.steps[0], inf)
        del self.runs[len(learners) :]
        for run, settings in zip(self.runs, learners, strict=False):
            run.change(settings)
        self.runs += map(SeekableRun, learners[len(self.runs) :])
        if step is None:
            self._goals = [heading] * len(self.runs)
        else:
            self.go(step)

    def go_back_to_frames(self) -> None:
        """After a learner has failed, perhaps in mid-step. If it fails again, to the start."""
        again = self._recovering
        self._recovering = True
        self.runs = [SeekableRun(frame.settings) for frame in self.frames]
        self.go([0 if again else frame.step for frame in self.frames])

    def work(self, deadline: float) -> None:
        if self.seeking:
            self._slices += 1
        while self._goals and all(
            run.seek(*goal, deadline) for run, goal in zip(self.runs, self._goals, strict=True)
        ):
            self._goals, self._slices, self._recovering = [], 0, False
            self.frames = [run.frame for run in self.runs]
            if self._waiting:
                self._aim(*self._waiting.popleft())


class Transport:
    """Moves a player on as time passes. Frames are drawn apart from this, and set no pace."""

    def __init__(self, speed: float | None, playing: bool) -> None:
        self.speed = speed or USUAL_SPEED
        self.playing = playing
        self.steady = speed is not None
        """It keeps to `speed`, in place of the default pace."""
        self._pace = Pace()
        self._due_at: float | None = None

    @property
    def frame_seconds(self) -> float:
        """Every step is drawn while the eye can follow. Past that, frames would only cost bytes."""
        return 1 / (20 if self.speed < 30 else 16 if self.speed < inf else 10)

    def set(self, playing: bool) -> None:
        self.playing, self._due_at = playing, None
        self._pace.restart()

    def set_speed(self, speed: float | None) -> None:
        self.speed = speed or USUAL_SPEED
        self.steady = speed is not None
        self.set(self.playing)

    def advance(self, player: Player, now: float, deadline: float) -> bool:
        """Sets the player's next goal, if one is due."""
        if not self.steady:
            lead = next(run for run in reversed(player.runs) if not run.done)
            steps = self._pace.take(lead, now, deadline)
        elif self.speed == inf:
            player.sprint(deadline)
            return True
        else:
            steps = self._take(now)
        if steps:
            player.move(steps, within_episode=self._lingers)
        return steps > 0

    @property
    def _lingers(self) -> bool:
        """At a steady reading pace, the step that ends an episode stays on screen for a moment."""
        return self.steady and self.speed <= LINGER_UP_TO

    def _take(self, now: float) -> int:
        if self._due_at is None:
            self._due_at = now + 1 / self.speed
        if now + 1e-9 < self._due_at:
            return 0
        self._due_at = max(self._due_at, now - 1)  # time lost to a stall is not all made up
        steps = int((now - self._due_at) * self.speed + 1e-6) + 1
        self._due_at += steps / self.speed
        return steps

    def episode_ended(self, frame: Frame, now: float) -> bool:
        """Returns whether that step stays on screen long enough to be read."""
        if self._lingers:
            self._due_at = now + max(LINGER_SECONDS, 1 / self.speed)
        return self._lingers or not (self.steady or frame.settings.control)

    def wait(self, now: float) -> float:
        left = (self._due_at or now) - now if self.steady else self._pace.wait(now)
        return max(left, SHORTEST_WAIT)
