"""Where the app should be: how the command line, a lesson or a sweep's cell asks for a screen."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from tracetui.errors import Refusal, quoted
from tracetui.settings.options import OPTIONS, Values, read_options, write_option
from tracetui.settings.settings import Settings, resolve
from tracetui.sweeps.grid import as_axes, make_sweep

TABS = ("walk", "sweep", "compare", "returns", "control")
APP_DEFAULTS = {"episodes": 100}
OF_THE_WALK = ("task", "states", "episodes", "seed", "walks", "steer")
"""Options that learners side by side have in common."""
OF_A_LEARNER = {
    OPTIONS[name].flag[2:]: name for name in OPTIONS if name not in (*OF_THE_WALK, "runs")
}


@dataclass(frozen=True)
class Opening:
    tab: str
    settings: Settings
    learners: tuple[Settings, ...] = ()
    """Side by side, on the Compare or Control tab."""
    step: float | Sequence[float] = 0
    """One for all, or in control one for each learner."""
    episode: float = inf
    """Stop at this episode's end, if that comes before the step."""
    preset: str | None = None
    view: str | None = None
    grid: Values | None = None
    """Options for the Sweep tab's grid. Without any, it sweeps around the learner."""


@dataclass(frozen=True)
class Launch:
    opening: Opening
    speed: float = 8
    paused: bool = False
    tour: bool = False
    glyphs: str = "braille"
    theme: str = "dark"


def make_opening(
    given: Values,
    tab: str | None = None,
    learners: Sequence[str] = (),
    step: float | Sequence[float] = 0,
) -> Opening:
    usual = {"task": OPTIONS["task"].read("grid")} if tab == "control" else {}
    settings = resolve(given, APP_DEFAULTS | usual)
    tab = tab or ("control" if settings.control else "compare" if learners else "walk")
    if tab != "sweep" and settings.control != (tab == "control"):
        raise Refusal(f"the {tab} tab cannot show the task {quoted(settings.task.name)}")
    if learners and tab not in ("compare", "control"):
        raise Refusal("--learner is for the compare and control tabs")
    most = 2 if settings.control else 4
    if learners and not 2 <= len(learners) <= most:
        raise Refusal(f"--learner: the {tab} tab shows from 2 to {most} learners side by side")
    if isinstance(step, Sequence) and (tab, len(step)) != ("control", len(learners)):
        raise Refusal(
            "--step: a list is for learners side by side in control, with a step for each"
        )
    need_picture(settings)
    grid = None
    if tab == "sweep":
        if "steer" in given:
            raise Refusal("--steer has no meaning for the sweep tab")
        make_sweep(None, grid := as_axes(given))
    side_by_side = tuple(_learner(settings, text) for text in learners)
    return Opening(tab, settings, side_by_side, step, grid=grid)


def walk_options(settings: Settings) -> dict[str, Any]:
    """What to change in another learner to put it on the same walk."""
    options = {name: getattr(settings, name) for name in OF_THE_WALK}
    return options | {"seed": None} if settings.walks and not settings.steer else options


def need_picture(settings: Settings) -> None:
    if settings.control and settings.world.layout is None:
        raise Refusal(
            f"{quoted(settings.task.name)} has no map to draw; use tracetui sweep or tracetui steps"
        )


def _learner(base: Settings, text: str) -> Settings:
    given = {}
    for item in filter(None, re.split(r"[,\s]+", text)):
        flag, _, value = item.partition("=")
        if flag not in OF_A_LEARNER:
            raise Refusal(f"--learner: {quoted(flag)} is not one of {', '.join(OF_A_LEARNER)}")
        given[OF_A_LEARNER[flag]] = value
    return base.change(task=base.task, **read_options(given))


def write_learner(base: Settings, learner: Settings) -> str:
    """The inverse of `_learner`. The method is always there, so the text is never empty."""
    usual = base.change(method=learner.method)
    return ",".join(
        f"{flag}={write_option(name, value)}"
        for flag, name in OF_A_LEARNER.items()
        if (value := getattr(learner, name)) is not None
        and (name == "method" or value != getattr(usual, name))
    )
