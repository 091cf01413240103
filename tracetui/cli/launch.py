"""`tracetui` and `tracetui tour`: check the options and the terminal, then start the app."""

import gc
import os
import sys
from argparse import BooleanOptionalAction
from math import inf

from tracetui import limits
from tracetui.app.first_screen import ONLY_FOR, TABS, Launch, read_first_screen
from tracetui.app.terminal.flow_control import KILOBYTES_A_SECOND
from tracetui.cli.parser import Parser, look_option
from tracetui.cli.streams import set_encoding, terminal_encoding
from tracetui.drawing.marks.glyphs import MODES, THEMES, choose_glyphs
from tracetui.errors import Refusal
from tracetui.settings.options import OPTIONS, read_named
from tracetui.settings.parsing import number, whole
lazy from tracetui.app.tour.playing import Tour
lazy from tracetui.app.tui import run_app

BANDWIDTH = "TRACETUI_BANDWIDTH"
DESCRIPTION = """\
Watch eligibility traces at work. Press ? in the app for its keys.

  tracetui [options]         the app
  tracetui tour [FILE.toml]  the app, on the guided tour or on your own
  tracetui sweep [PRESET]    a grid of learners, and the book's figures
  tracetui steps             one learner, a row a step
  tracetui returns           the forward view against the backward view
  tracetui check FILE.py     find the bug in your own TD(lambda)

Each has its own --help."""
EXAMPLES = """\
examples:
  tracetui --trace accumulating --alpha 0.9 --speed 30
  tracetui --task maze
  tracetui --tab compare --learner lambda=0 --learner lambda=0.9,trace=dutch
"""


def run(words: list[str]) -> int:
    gc.disable()  # starting makes next to no garbage; the app turns this on at its first frame
    try:
        launch, mouse = parse_launch(words)
        _need_a_terminal()
        if launch.glyphs != "ascii":  # the user knows better than the locale
            set_encoding(sys.stderr, "utf-8")
        return run_app(launch, mouse)
    finally:
        gc.enable()


def parse_launch(words: list[str]) -> tuple[Launch, bool]:
    """How to start the app, and whether to use the mouse."""
    parser = Parser("", "[tour [FILE.toml]] [options]", DESCRIPTION, EXAMPLES)
    parser.add_options(OPTIONS)
    add = parser.add_argument_group("the app").add_argument
    add("--speed", metavar="N|max", default="auto", help="steady steps a second; auto by default")
    add("--paused", action="store_true", help="wait for a key before stepping")
    add("--lesson", metavar="N", help="start the tour at this lesson")
    add("--jobs", metavar="N", help="the most processes for a sweep")
    bandwidth = f"kB/s of animation; the default is ${BANDWIDTH}, or {KILOBYTES_A_SECOND}"
    add("--bandwidth", metavar="N", help=bandwidth)
    add("--no-mouse", action="store_true", help="leave the mouse to the terminal")
    add = parser.add_argument_group("the first screen").add_argument
    add("--tab", metavar="NAME", help=", ".join(TABS))
    add("--step", metavar="N", help="start at this step")
    add("--episode", metavar="N", help="start at the end of this episode")
    learner = "one of 2 to 4 learners side by side, as lambda=0.5,trace=dutch"
    add("--learner", metavar="SETTINGS", action="append", default=[], help=learner)
    add("--select", metavar="N", help="Compare: the learner that the keys change")
    add("--pair", metavar="NAME", help="Returns: dutch, offline, accumulating or replacing")
    add("--preset", metavar="NAME", help="Sweep: as in tracetui sweep; options then take lists")
    add("--view", metavar="NAME", help="Sweep: the plot; elsewhere, chart for the chart alone")
    add("--log", action=BooleanOptionalAction, help="Sweep: plot on a log axis, or not")
    add("--cell", metavar="ROW,COLUMN", help="Sweep: the cursor's place, counted from 1")
    add("--panels", metavar="LIST", help="show only these parts of the tab, as trace,value")
    parser.add_looks()
    tour = words[:1] == ["tour"]
    if tour:
        parser.add_argument("file", nargs="?", metavar="FILE.toml", help="a tour of your own")
    arguments = parser.parse_args(words[1:] if tour else words)

    typed = {name: text for name, text in vars(arguments).items() if text is not None}
    jobs = arguments.jobs
    launch = Launch(
        read_first_screen(
            {name: typed[name] for name in OPTIONS if name in typed},
            {name: typed.get(name) for name in ("tab", *ONLY_FOR)},
            arguments.learner,
        ),
        speed=_speed(arguments.speed),
        paused=arguments.paused,
        tour=_tour(typed.get("file"), arguments.lesson) if tour or "lesson" in typed else None,
        glyphs=choose_glyphs(look_option(arguments, "glyphs", MODES), terminal_encoding()),
        theme=look_option(arguments, "theme", THEMES),
        jobs=None if jobs is None else read_named("--jobs", whole(1, limits.JOBS), jobs),
        bandwidth=_bandwidth(arguments.bandwidth),
    )
    return launch, not arguments.no_mouse


def _tour(file: str | None, lesson: str | None) -> Tour:
    return Tour(file, 1 if lesson is None else read_named("--lesson", whole(1, 10**6), lesson))


def _speed(text: str) -> float | None:
    named = {"auto": None, "max": inf}
    if text.lower() in named:
        return named[text.lower()]
    return read_named("--speed", number(0.1, 1e9), text)


def _bandwidth(typed: str | None) -> float:
    name, text = "--bandwidth", typed
    if typed is None:
        name, text = BANDWIDTH, os.environ.get(BANDWIDTH) or str(KILOBYTES_A_SECOND)
    return read_named(name, number(0.1, 10_000), text)


def _need_a_terminal() -> None:
    # Textual reads standard input and draws on standard error.
    if os.name != "posix":
        cause = "the app needs Linux, macOS or WSL"
    elif not (os.isatty(0) and os.isatty(2)):
        cause = "the app needs a terminal (over SSH, use ssh -t)"
    elif os.environ.get("TERM", "dumb") in ("dumb", "unknown", ""):
        cause = "the app needs a terminal that can move its cursor, and TERM says this one cannot"
    else:
        return
    raise Refusal(f"{cause}; tracetui sweep and tracetui steps work anywhere")
