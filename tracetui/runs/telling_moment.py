"""A step from which the forward view is worth seeing: unlike returns ahead, and weight on many."""

from collections.abc import Iterator
from math import ceil, log

import numpy as np

from tracetui.errors import Refusal
from tracetui.runs.forward_view import ForwardView, look_ahead
from tracetui.runs.prediction import WalkFrame
from tracetui.runs.run import SeekableRun
from tracetui.runs.walk import walk_of
from tracetui.settings.settings import Settings

FEWEST_AHEAD, MOST_AHEAD = 8, 100
LEAST_VARIETY = 3
EPISODES_TRIED = 12
STEPS_TRIED = 3_000
"""Moments up to here are judged by learning up to them, which keeps a key waiting."""
FARTHEST_STEP = 200_000
"""A later moment would take too long to reach."""


def variety(view: ForwardView) -> int:
    """How many of the first n-step returns a reader could tell apart."""
    returns = view.n_step_returns[:FEWEST_AHEAD]
    if not np.isfinite(returns).all():
        return 0
    return len(set(np.round(returns / max(np.abs(returns).max(), 1.0), 2).tolist()))


def has_blend(view: ForwardView) -> bool:
    return variety(view) >= LEAST_VARIETY


def step_near(frame: WalkFrame) -> int:
    """A telling step in the frame's own episode, unless that is too early or too short."""
    length = walk_of(frame.settings).length(frame.episode - 1)
    if frame.episode <= 2 or length < LEAST_VARIETY:
        return telling_step(frame.settings)
    return frame.step - frame.age + telling_age(frame.settings, length)


def telling_step(settings: Settings) -> int:
    """Of the first episodes' moments, the earliest blend with the most variety."""
    steps = list(_candidates(settings))
    if settings.algorithm.redoes:  # the same values, in a fraction of the time
        settings = settings.change(method="td", trace="dutch")
    run = SeekableRun(settings)

    def merit(step: int) -> tuple[bool, bool, int]:
        run.seek(step)
        assert isinstance(run.frame, WalkFrame)
        view = look_ahead(run.frame)
        unlike = variety(view)
        return unlike >= FEWEST_AHEAD // 2, bool(view.weights.max() <= 0.5), unlike

    tried = [step for step in steps if step <= STEPS_TRIED]
    if len(tried) < min(len(steps), 3):  # long episodes: take it on trust that two will teach
        return steps[:3][-1]
    try:
        return max(tried, key=merit, default=1)
    except Refusal:  # a user's trace has failed, which the run will report when it gets there
        return 1


def telling_age(settings: Settings, length: int) -> int:
    """The step of an episode, from 1, that leaves the full return about half the weight."""
    if settings.lam is None:
        ahead = (settings.n or 0) + FEWEST_AHEAD // 2
    else:
        ahead = 1 + ceil(log(0.5, settings.lam)) if 0 < settings.lam < 1 else 0
    return max(length + 1 - min(max(ahead, FEWEST_AHEAD), MOST_AHEAD), 1)


def _candidates(settings: Settings) -> Iterator[int]:
    walk, first = walk_of(settings), 0
    for episode in range(min(settings.episodes, EPISODES_TRIED)):
        length = walk.length(episode)
        if first + length > FARTHEST_STEP:
            return
        yield first + telling_age(settings, length)
        first += length
