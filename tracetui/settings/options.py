"""Each option, declared once for the command line, the app's form, Python and exports."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tracetui import limits
from tracetui.errors import Mention, Refusal, quoted
from tracetui.files import FromPython, locate, read_text
from tracetui.learning.catalog import METHODS
from tracetui.learning.traces import TRACES
from tracetui.settings import parsing
from tracetui.settings.own_trace import OwnTrace, from_file, from_function, told_apart
from tracetui.settings.parsing import choice, number, whole
from tracetui.tasks.catalog import MEANINGS, load_task, task_of_object
from tracetui.tasks.features import KINDS, read_features

type Values = Mapping[str, Any]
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


SCORES = {"mean": "the mean over a run's episodes", "last": "a run's last episode"}


class WalksText(NamedTuple):
    """It is read once, since it may be a pipe, and parsed when its task is known."""

    name: str
    text: str


def _read_walks(name: str) -> WalksText:
    path = locate(name)
    return WalksText(path, read_text(path))


def _walks_given(episodes: list[Any]) -> WalksText:
    try:
        return WalksText(FromPython("walks"), "\n".join(", ".join(map(str, e)) for e in episodes))
    except TypeError:
        raise Refusal("walks must be a file, or a list of episodes that are lists") from None


def _read_trace(text: str) -> str:
    names_a_file = re.search(r"\.py(:|\s*$)", text)
    return from_file(text) if names_a_file else choice(TRACES)(text)


OPTIONS = {
    "task": Option(
        "--task",
        "NAME",
        load_task,
        f"{', '.join(MEANINGS)}, a process or map file, episodes:FILE or gym:ID",
        choices=MEANINGS,
    ),
    "states": Option("--states", "N", whole(1, limits.STATES), "resize walk19"),
    "start": Option(
        "--start", "NAME", str.strip, "a process's first state; for car, valley or anywhere"
    ),
    "method": Option(
        "--method",
        "NAME",
        choice(METHODS),
        ", ".join(METHODS),
        axis=True,
        choices={name: f"{method.title}: {method.meaning}" for name, method in METHODS.items()},
    ),
    "features": Option(
        "--features",
        "NAME",
        read_features,
        ", ".join(KINDS),
        axis=True,
        choices={
            name.replace("K", "5" if "groups" in name else "8"): meaning
            for name, meaning in KINDS.items()
        },
    ),
    "trace": Option(
        "--trace",
        "NAME",
        _read_trace,
        f"{', '.join(TRACES)}, or FILE.py:name, which is run with your rights",
        axis=True,
        choices={name: trace.meaning for name, trace in TRACES.items()},
    ),
    "lam": Option("--lambda", "X", number(0, 1), "trace decay, 0 to 1", axis=True),
    "n": Option("--n", "N", whole(1, limits.STEP_CAP), "the n of n-step", axis=True),
    "alpha": Option("--alpha", "X", number(0, limits.ALPHA), "step size, 0 to 2", axis=True),
    "tau": Option("--tau", "X", number(0.001, 1e9), "step size alpha/(1 + k/tau) in episode k"),
    "gamma": Option("--gamma", "X", number(0, 1), "discount, 0 to 1; each task has its own"),
    "epsilon": Option("--epsilon", "X", number(0, 1), "share of random actions, in control"),
    "initial": Option(
        "--initial", "X", parsing.read_initial, "every value before learning, or A=0.5,B=1"
    ),
    "cap": Option("--cap", "N", whole(1, limits.STEP_CAP), "cut a control episode at this step"),
    "episodes": Option("--episodes", "N", whole(1, limits.EPISODES), "episodes in a run"),
    "runs": Option("--runs", "N", whole(1, limits.RUNS), "runs to average over"),
    "score": Option(
        "--score",
        "NAME",
        choice(SCORES),
        "score a run by the mean over its episodes, or by the last",
        choices=SCORES,
    ),
    "seed": Option("--seed", "N", whole(0, 2**63 - 1), "picks the random walks"),
    "walks": Option("--walks", "FILE", _read_walks, "learn from these episodes, one a line"),
    "steer": Option("--steer", "MOVES", parsing.read_steering, "force moves: RRL, or 40:LR,90:R"),
}
RUN_OPTIONS = tuple(name for name in OPTIONS if name not in ("runs", "score"))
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


def _read(name: str, value: Any, sweep: bool) -> Any:
    option = OPTIONS[name]
    written = isinstance(value, str | os.PathLike)
    if name == "task" and not written:
        return read_named(Mention(name), lambda _: task_of_object(value), "")
    if name == "initial" and hasattr(value, "items"):
        value = [f"{state}={amount}" for state, amount in value.items()]
    single = written or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0
    items = [value] if single else list(value)
    if name == "walks" and not single:
        return _walks_given(items)
    if name == "trace" and any(callable(item) or isinstance(item, OwnTrace) for item in items):
        traces = told_apart(dict.fromkeys(map(_trace_given, items)))
        if sweep or len(traces) == 1:
            return traces if sweep else traces[0]

    def read(text: str) -> Any:
        if option.axis and sweep:
            return parsing.several(text, option.read, ranges=option.numeric)
        if option.axis and ("," in text or (option.numeric and ":" in text)):
            raise Refusal(f"{quoted(text)} is not a single value; only a sweep takes a list")
        return option.read(text)

    return read_named(Mention(name), read, ",".join(map(str, items)))


def _trace_given(value: Any) -> str:
    if isinstance(value, OwnTrace):
        return value
    return (
        from_function(value)
        if callable(value)
        else read_named(Mention("trace"), _read_trace, value)
    )


def read_named[Value](name: str | Mention, read: Callable[[str], Value], value: object) -> Value:
    """Read a value, and name its option in any refusal."""
    try:
        return read(str(value))
    except Refusal as refusal:
        raise Refusal(name, ": ", *refusal.args) from None


def write_option(name: str, value: Any) -> str:
    """A value as the user would type it."""
    if name == "steer":
        return parsing.write_steering(value)
    if name in ("task", "walks"):
        return str(value.name)
    values = value if isinstance(value, tuple) else (value,)
    # A float could not hold every seed.
    if OPTIONS[name].numeric and name != "seed" and not isinstance(value, str):
        return parsing.write_numbers(values)
    return ",".join(map(str, values))


def command_line(words: Iterable[str], values: Values) -> str:
    parts = ["tracetui", *words]
    for name, value in values.items():
        flag, text = OPTIONS[name].flag, write_option(name, value)
        parts += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return shlex.join(parts)


def can_be_typed(values: Values) -> bool:
    """Objects given from Python have names, but no command could find them by those."""
    traces = values.get("trace", ())
    own = traces if isinstance(traces, tuple) else (traces,)
    names = (getattr(values.get(name), "name", "") for name in ("task", "walks"))
    unsaved = any(isinstance(trace, OwnTrace) and trace.source is None for trace in own)
    return not unsaved and not any(isinstance(name, FromPython) for name in names)
