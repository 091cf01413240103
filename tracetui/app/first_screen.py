"""Where the app should be: how the command line, a lesson or a sweep's cell asks for a screen."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from tracetui import limits
from tracetui.app.terminal.flow_control import KILOBYTES_A_SECOND
from tracetui.errors import Refusal, quoted
from tracetui.settings.defaults import IN_THE_APP
from tracetui.settings.options import (
    OPTIONS,
    RUN_OPTIONS,
    Values,
    command_line,
    read_named,
    read_options,
    write_option,
)
from tracetui.settings.parsing import choice, whole
from tracetui.settings.settings import Settings, resolve
from tracetui.sweeps.grid import AXES, make_sweep
from tracetui.tasks.world import World
lazy from tracetui.app.tour.playing import Tour
lazy from tracetui.runs.forward_view import PAIRINGS

PANELS = {
    "walk": ("walker", "trace", "value", "change", "update", "error", "sweep"),
    "sweep": ("plot", "table"),
    "compare": ("walker", "trace", "value", "error"),
    "returns": ("episode", "returns", "agreement"),
    "control": ("maps", "chart"),
}
"""The tabs, and the parts of each that can be shown without the others."""
TABS = tuple(PANELS)
OF_THE_WALK = ("task", "states", "start", "episodes", "seed", "walks", "steer")
"""Options that learners side by side have in common."""
OF_A_LEARNER = {OPTIONS[name].flag[2:]: name for name in RUN_OPTIONS if name not in OF_THE_WALK}
ONLY_FOR = {
    "step": ("walk", "compare", "returns", "control"),
    "episode": ("walk", "compare", "returns", "control"),
    "view": ("walk", "sweep", "compare", "control"),
    "preset": ("sweep",),
    "log": ("sweep",),
    "cell": ("sweep",),
    "select": ("compare",),
    "pair": ("returns",),
    "panels": TABS,
}
"""What sets a screen beside its options, and the tabs on which each has a meaning."""


@dataclass(frozen=True)
class FirstScreen:
    """None leaves the choice to the tab."""

    tab: str
    settings: Settings
    learners: tuple[Settings, ...] = ()
    """Side by side, on the Compare or Control tab."""
    step: float | Sequence[float] | None = None
    """One for all, or in control one for each learner."""
    episode: float = inf
    """Stop at this episode's end, if that comes before the step."""
    preset: str | None = None
    view: str | None = None
    log: bool | None = None
    grid: Values | None = None
    """Options for the Sweep tab's grid. Without any, it sweeps around the learner."""
    cell: tuple[int, int] | None = None
    """The Sweep tab's cursor: a row and a column, counted from 1."""
    select: int | None = None
    """The learner that the keys change, counted from 1."""
    pair: str | None = None
    """The two views that the Returns tab compares."""
    panels: tuple[str, ...] | None = None


type MaybeTour = Tour | None
"""A dataclass evaluates its fields' types, which would load the tour. An alias puts that off."""


@dataclass(frozen=True)
class Launch:
    opening: FirstScreen
    speed: float | None = None
    """Steps a second. None is the default pace."""
    paused: bool = False
    tour: MaybeTour = None
    glyphs: str = "braille"
    theme: str = "dark"
    jobs: int | None = None
    bandwidth: float = KILOBYTES_A_SECOND


def read_first_screen(
    options: Mapping[str, object],
    screen: Mapping[str, Any],
    learners: Sequence[str] = (),
) -> FirstScreen:
    """The screen that typed options or a slide ask for. `screen` has "tab" and keys of ONLY_FOR."""
    said = {name: value for name, value in screen.items() if value is not None}
    if "tab" in said:
        tab: str | None = read_named("--tab", choice(TABS), said.pop("tab"))
    else:
        tab = next((ONLY_FOR[name][0] for name in said if len(ONLY_FOR[name]) == 1), None)
    if tab == "sweep":
        if "steer" in options:
            raise Refusal("--steer has no meaning for the sweep tab")
        first_screen = _sweep_first_screen(read_options(options, True), said.get("preset"))
    else:
        first_screen = make_first_screen(read_options(options), tab, learners)
    if learners and not first_screen.learners:
        raise Refusal("--learner is for the compare and control tabs")
    for name, text in said.items():
        if first_screen.tab not in ONLY_FOR[name]:
            raise Refusal(f"--{name} has no meaning for the {first_screen.tab} tab")
        said[name] = _read_part(first_screen, name, text)
    if "episode" in said:
        said.setdefault("step", inf)
    return replace(first_screen, **said)


def _read_part(first_screen: FirstScreen, name: str, text: Any) -> Any:
    flag = f"--{name}"
    items = text if isinstance(text, list) else str(text).split(",")
    match name:
        case "step":
            steps = [read_named(flag, whole(0, limits.STEPS), item) for item in items]
            one_for_each = first_screen.tab == "control" and 0 < len(steps) == len(
                first_screen.learners
            )
            if len(steps) != 1 and not one_for_each:
                raise Refusal(
                    "--step: a list is for learners side by side in control, with a step for each"
                )
            return steps if len(steps) > 1 else steps[0]
        case "episode":
            return read_named(flag, whole(1, first_screen.settings.episodes), text)
        case "view" if first_screen.tab == "sweep":
            views = make_sweep(first_screen.preset, first_screen.grid or {}).views
            return read_named(flag, choice(views), text)
        case "view":
            return read_named(flag, choice(["chart"]), text)
        case "cell":
            if len(items) != 2:
                raise Refusal(f"--cell: {quoted(text)} is not ROW,COLUMN")
            return tuple(read_named(flag, whole(1, limits.CELLS), item) for item in items)
        case "select":
            return read_named(flag, whole(1, len(first_screen.learners) or 2), text)
        case "pair":
            return read_named(flag, choice(PAIRINGS), text)
        case "panels":
            return tuple(
                read_named(flag, choice(PANELS[first_screen.tab]), n) for n in items or [""]
            )
    return text


def _sweep_first_screen(grid: Values, preset: str | None) -> FirstScreen:
    """The other tabs take the options that name one value, if those make a learner."""
    make_sweep(preset, grid)
    single = {name: grid[name] for name in grid if name not in AXES and name in RUN_OPTIONS}
    single |= {name: grid[name][0] for name in AXES if len(grid.get(name, ())) == 1}
    settings = resolve({}, defaults=IN_THE_APP)
    with suppress(Refusal):
        settings = resolve(single, defaults=IN_THE_APP)
    return FirstScreen("sweep", settings, preset=preset, grid=grid)


def make_first_screen(
    given: Values, tab: str | None = None, learners: Sequence[str] = ()
) -> FirstScreen:
    """The first screen of a tab that plays, which is any but Sweep."""
    usual = {"task": OPTIONS["task"].read("grid")} if tab == "control" else {}
    settings = resolve(given, usual, IN_THE_APP)
    tab = tab or ("control" if settings.control else "compare" if learners else "walk")
    if settings.control != (tab == "control"):
        raise Refusal(f"the {tab} tab cannot show the task {quoted(settings.task.name)}")
    if learners and tab not in ("compare", "control"):
        raise Refusal("--learner is for the compare and control tabs")
    most = 2 if settings.control else 4
    if learners and not 2 <= len(learners) <= most:
        raise Refusal(f"--learner: the {tab} tab shows from 2 to {most} learners side by side")
    need_picture(settings)
    return FirstScreen(tab, settings, tuple(_learner(settings, text) for text in learners))


def write_first_screen(first_screen: FirstScreen) -> tuple[Values, dict[str, Any], list[str]]:
    """The inverse of `read_first_screen`, but that the options are values, for `write_option`."""
    base = first_screen.settings
    if first_screen.learners:
        base = base.change(tau=None)  # a learner can name its own τ, but not the lack of one
    screen = {"tab": first_screen.tab} if first_screen.tab not in ("walk", "control") else {}
    parts = {name: getattr(first_screen, name) for name in ONLY_FOR}
    screen |= {name: part for name, part in parts.items() if part not in (None, inf)}
    options = (
        base.non_default_options(IN_THE_APP) if first_screen.grid is None else first_screen.grid
    )
    return options, screen, [write_learner(base, learner) for learner in first_screen.learners]


def command_for(first_screen: FirstScreen) -> str:
    options, screen, learners = write_first_screen(first_screen)
    words = ["--tab", screen.pop("tab")] if "tab" in screen else []
    if first_screen.tab != "sweep":
        words.append("--paused")
    for name, part in screen.items():
        if isinstance(part, bool):
            words.append(f"--{name}" if part else f"--no-{name}")
        else:
            listed = isinstance(part, list | tuple)
            words += [f"--{name}", ",".join(map(str, part)) if listed else str(part)]
    for learner in learners:
        words += ["--learner", learner]
    return command_line(words, options)


def walk_options(settings: Settings) -> dict[str, Any]:
    """What to change in another learner to put it on the same walk."""
    options = {name: getattr(settings, name) for name in OF_THE_WALK}
    return options | {"seed": None} if settings.walks and not settings.steer else options


def need_picture(settings: Settings) -> None:
    if isinstance(settings.task, World) and settings.task.layout is None:
        raise Refusal(
            f"{quoted(settings.task.name)} has no map to draw; use tracetui sweep or tracetui steps"
        )


def _learner(base: Settings, text: str) -> Settings:
    given: dict[str, str] = {}
    for item in filter(None, re.split(r",\s*|\s+(?=\w+=)", text.strip())):
        flag, _, value = item.partition("=")
        if flag not in OF_A_LEARNER and "=" in given.get("initial", ""):
            given["initial"] += f",{item}"  # as in initial=A=0.5,B=1
            continue
        if flag not in OF_A_LEARNER:
            raise Refusal(f"--learner: {quoted(flag)} is not one of {', '.join(OF_A_LEARNER)}")
        given[OF_A_LEARNER[flag]] = value
    return base.change(task=base.task, **read_options(given))


def write_learner(base: Settings, learner: Settings) -> str:
    """The inverse of `_learner`. The method is always there, so the text is never empty."""
    usual = base.change(method=learner.method)
    items = []
    for flag, name in OF_A_LEARNER.items():
        value = learner.values().get(name)
        if value is not None and (name == "method" or value != getattr(usual, name)):
            items.append(f"{flag}={write_option(name, value)}")
    return ",".join(items)
