"""A run that can be sought to any step. What it shows depends on its settings and that step."""

from collections.abc import Iterator
from copy import deepcopy
from math import inf
from time import perf_counter

import numpy as np

from tracetui.runs.control import CarFrame, Control, GridFrame
from tracetui.runs.prediction import Prediction, WalkFrame
from tracetui.runs.walk import walk_of
from tracetui.settings.settings import Settings

type Frame = WalkFrame | GridFrame | CarFrame
type Stepper = Prediction | Control


def _start(settings: Settings) -> Stepper:
    return Control(settings) if settings.control else Prediction(settings)


def frames(settings: Settings, last_step: float = inf) -> Iterator[Frame]:
    """Every step of a run, once."""
    stepper = _start(settings)
    advance = np.errstate(all="ignore")(stepper.advance)
    while stepper.finished < settings.episodes and stepper.step < last_step:
        advance()
        yield stepper.frame()


class SeekableRun:
    """Going back replays from a checkpoint. These thin out with distance, so memory stays level."""

    SPACING = 512

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._checkpoints: dict[int, Stepper] = {}
        self._stepper = self._restore(0)
        self._frame: Frame | None = None
        self._in_mid_step = False
        """As a user's trace that fails, or Ctrl+C, leaves it."""

    @property
    def step(self) -> int:
        return self._stepper.step

    @property
    def finished(self) -> int:
        """The number of finished episodes."""
        return self._stepper.finished

    @property
    def done(self) -> bool:
        """All the episodes of the settings are finished."""
        return self.finished >= self.settings.episodes

    @property
    def frame(self) -> Frame:
        if self._frame is None:
            self._frame = self._stepper.frame()
        return self._frame

    def seek(self, step: float = inf, episode: float = inf, deadline: float = inf) -> bool:
        """Go to the step, or to the end of the episode (from 1) or of the run if that is sooner.

        Returns False if `time.perf_counter()` passed the deadline first. Call again to go on.
        """
        episode = min(episode, self.settings.episodes)
        self._frame = None
        here = self._stepper
        ahead = any(here.step < saved.step <= step for saved in self._before(episode))
        if ahead or self._in_mid_step or step < here.step or here.episode > episode:
            self._stepper = here = self._restore(step, episode)
        self._in_mid_step = True
        with np.errstate(all="ignore"):
            while here.step < step and here.finished < episode:
                here.advance(min(step - here.step, self.SPACING - here.step % self.SPACING))
                if here.step % self.SPACING == 0:
                    self._save()
                if perf_counter() > deadline:
                    break
        self._in_mid_step = False
        return here.step >= step or here.finished >= episode

    def change(self, settings: Settings) -> None:
        """Take other settings and go back as far as they make a difference. Then `seek`."""
        old, self.settings, self._frame = self.settings, settings, None
        same = old.values() | {"episodes": 0, "steer": 0}
        if same != settings.values() | {"episodes": 0, "steer": 0}:
            self._checkpoints.clear()
            self._stepper = self._restore(0)
        elif steered := set(old.steer or ()) ^ set(settings.steer or ()):
            # An episode's walk is laid out when it begins, so go back to before that episode.
            first = min(steered)[0]
            self._stepper = self._restore(first - 1)
            earlier = self._before(self._stepper.finished)
            self._checkpoints = {saved.step: saved for saved in earlier}
            self._stepper = self._restore(first - 1)
        else:
            self._stepper.adopt(settings)

    def _before(self, episode: float) -> list[Stepper]:
        """The checkpoints up to the end of this episode."""
        return [saved for saved in self._checkpoints.values() if saved.episode <= episode]

    def _restore(self, step: float, episode: float = inf) -> Stepper:
        usable = [saved.step for saved in self._before(episode) if saved.step <= step]
        if not usable:
            return _start(self.settings)
        stepper = deepcopy(self._checkpoints[max(usable)])
        stepper.adopt(self.settings)
        return stepper

    def _save(self) -> None:
        for step in list(self._checkpoints):
            distance = abs(self.step - step) // self.SPACING
            gap = self.SPACING * 2 ** (distance // 4).bit_length()
            if step % gap != 0:
                del self._checkpoints[step]
        self._checkpoints[self.step] = deepcopy(self._stepper)


def share_done(frame: Frame) -> float:
    """Of the frame's run. Within a control episode, whose length is unknown, it is of the cap."""
    settings = frame.settings
    length = settings.cap or walk_of(settings).length(frame.episode - 1)
    under_way = 0.0 if frame.end else frame.age / length
    return (frame.finished + under_way) / settings.episodes
