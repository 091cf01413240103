"""The moment that `returns` looks ahead from, at one λ or at several."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from time import perf_counter

from tracetui import limits
from tracetui.errors import Mention, Refusal
from tracetui.runs.prediction import WalkFrame
from tracetui.runs.run import SeekableRun
from tracetui.runs.telling_moment import telling_step
from tracetui.settings.options import read_named, read_options
from tracetui.settings.parsing import whole
from tracetui.settings.settings import Settings, resolve

MOST_LAMBDAS = 1_001
STEPS_ON_TRUST = 10_000_000
"""A step this far past twice a run's expected length is refused without being looked for."""


def read_learners(options: Mapping[str, object]) -> list[Settings]:
    """One for each λ of the options, all on the same walk."""
    lams = read_options({"lam": options.get("lam")}, sweep=True).get("lam", ())
    if len(lams) > MOST_LAMBDAS:
        raise Refusal(Mention("lam"), f": the list is over the limit of {MOST_LAMBDAS:,} values")
    given = read_options({**options, "lam": lams[0] if lams else None})
    settings = resolve(given, defaults={"episodes": limits.EPISODES})
    if settings.control:
        raise Refusal("the forward view is for prediction; choose a walk or a process as the task")
    return [replace(settings, lam=lam) for lam in lams] or [settings]


def moments(
    learners: list[Settings],
    step: object = None,
    progress: Callable[[float], object] = lambda share: None,
) -> list[WalkFrame]:
    """Each learner's frame at that step."""
    if step is not None:
        goal = read_named(Mention("step"), whole(0, limits.STEPS), step)
    else:
        goal = _usual_step(learners)
    expected = learners[0].expected_steps
    if goal > 2 * expected + STEPS_ON_TRUST:
        raise Refusal(Mention("step"), f": the run ends near step {expected:,.0f}")
    if goal * len(learners) > limits.STEPS:
        raise Refusal(
            Mention("step"), f": steps x values of lambda is over the limit of {limits.STEPS:,}"
        )

    frames = []
    for done, learner in enumerate(learners):
        run = SeekableRun(learner)
        while not run.seek(goal, deadline=perf_counter() + 0.1):
            progress((done + run.step / goal) / len(learners))
        progress((done + 1) / len(learners))
        if run.step < goal:
            raise Refusal(Mention("step"), f": the run ends at step {run.step:,}")
        assert isinstance(run.frame, WalkFrame)
        frames.append(run.frame)
    return frames


def _usual_step(learners: list[Settings]) -> int:
    """A user's own episodes are looked at from their start. Random ones show little there."""
    first = learners[0]
    if first.walks or first.steer:
        return 1
    return telling_step(first if len(learners) == 1 else first.change(lam=None))
