"""Each option, declared once for the command line, the app's form, Python and exports."""

import os
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from tracetui import limits
from tracetui.engine.td import TRACES
from tracetui.errors import Refusal, quoted
from tracetui.settings import parsing
from tracetui.settings.methods import METHODS
from tracetui.settings.parsing import choice, number, whole
from tracetui.tasks.catalog import NAMES, load_task
from tracetui.tasks.features import KINDS, read_features

Values = Mapping[str, Any]
"""Options by name, already read."""


@dataclass(frozen=True)
class Option:
    flag: str
    metavar: str
    read: Callable[[str], Any]
    help: str
    axis: bool = False
    """A sweep takes a list of these."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Values to pick from, each with a line of meaning. Others may still be typed."""

    @property
    def numeric(self) -> bool:
        return self.metavar in ("X", "N")


TASK_MEANINGS = dict.fromkeys(NAMES, "a task")
METHOD_MEANINGS = {name: method.title for name, method in METHODS.items()}
FEATURE_MEANINGS = dict.fromkeys(("table", "groups:5", "recent", "cumulative"), "features")
TRACE_MEANINGS = dict.fromkeys(TRACES, "a trace")

OPTIONS = {
    "task": Option(
        "--task",
        "NAME",
        load_task,
        f"{', '.join(NAMES)}, a map file or gym:ID",
        choices=TASK_MEANINGS,
    ),
    "states": Option("--states", "N", whole(1, limits.STATES), "resize walk19"),
    "method": Option(
        "--method", "NAME", choice(METHODS), ", ".join(METHODS), choices=METHOD_MEANINGS
    ),
    "features": Option(
        "--features", "NAME", read_features, ", ".join(KINDS), True, FEATURE_MEANINGS
    ),
    "trace": Option("--trace", "NAME", choice(TRACES), ", ".join(TRACES), True, TRACE_MEANINGS),
    "lam": Option("--lambda", "X", number(0, 1), "trace decay, 0 to 1", axis=True),
    "n": Option("--n", "N", whole(1, limits.STEP_CAP), "the n of n-step", axis=True),
    "alpha": Option("--alpha", "X", number(0, limits.ALPHA), "step size, 0 to 2", axis=True),
    "tau": Option("--tau", "X", number(0.001, 1e9), "step size alpha/(1 + k/tau) in episode k"),
    "gamma": Option("--gamma", "X", number(0, 1), "discount, 0 to 1; each task has its own"),
    "epsilon": Option("--epsilon", "X", number(0, 1), "share of random actions, in control"),
    "initial": Option("--initial", "X", number(-1e6, 1e6), "every value before learning"),
    "cap": Option("--cap", "N", whole(1, limits.STEP_CAP), "cut a control episode at this step"),
    "episodes": Option("--episodes", "N", whole(1, limits.EPISODES), "episodes in a run"),
    "runs": Option("--runs", "N", whole(1, limits.RUNS), "runs to average over"),
    "seed": Option("--seed", "N", whole(0, 2**63 - 1), "picks the random walks"),
    "walks": Option("--walks", "FILE", str, "learn from these episodes, one a line"),
    "steer": Option("--steer", "MOVES", parsing.read_steering, "force moves: RRL, or 40:LR,90:R"),
}
RUN_OPTIONS = tuple(name for name in OPTIONS if name != "runs")
SWEEP_OPTIONS = tuple(name for name in OPTIONS if name != "steer")


def read_options(given: Mapping[str, object], sweep: bool = False) -> dict[str, Any]:
    """Check options given as text or as Python values. In a sweep, axes become tuples."""
    allowed = SWEEP_OPTIONS if sweep else RUN_OPTIONS
    values: dict[str, Any] = {}
    for name, value in given.items():
        if name not in allowed:
            raise Refusal(f"{quoted(name)} is not an option here; there are {', '.join(allowed)}")
        if value is not None:
            values[name] = _read(name, value, sweep)
    return values


def _read(name: str, value: object, sweep: bool) -> Any:
    option = OPTIONS[name]
    if isinstance(value, str | os.PathLike) or not isinstance(value, Iterable):
        text = str(value)
    elif name == "walks":
        return list(value)
    else:
        text = ",".join(map(str, value))

    def read(text: str) -> Any:
        if option.axis and sweep:
            return parsing.several(text, option.read, ranges=option.numeric)
        if option.axis and ("," in text or (option.numeric and ":" in text)):
            raise Refusal(f"{quoted(text)} is not a single value; only a sweep takes a list")
        return option.read(text)

    return read_named(option.flag, read, text)


def read_named(name: str, read: Callable[[str], parsing.Value], value: object) -> parsing.Value:
    """Read a value, and name its option in any refusal."""
    try:
        return read(str(value))
    except Refusal as refusal:
        raise Refusal(f"{name}: {refusal}") from None


def write_option(name: str, value: Any) -> str:
    """A value as the user would type it."""
    if name == "steer":
        return parsing.write_steering(value)
    if name in ("task", "walks"):
        return str(value.name)
    values = value if isinstance(value, tuple) else (value,)
    if OPTIONS[name].numeric and name != "seed":  # a float could not hold every seed
        return parsing.write_numbers(values)
    return ",".join(map(str, values))


def command_line(words: Iterable[str], values: Values) -> str:
    parts = ["tracetui", *words]
    for name, value in values.items():
        flag, text = OPTIONS[name].flag, write_option(name, value)
        parts += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return shlex.join(parts)
