"""Fills in a learner's defaults, and refuses an option that has no meaning for it."""

from functools import lru_cache
from typing import Any

from tracetui.errors import Refusal, quoted
from tracetui.settings.defaults import USUAL, own_defaults
from tracetui.settings.methods import METHODS
from tracetui.settings.options import OPTIONS, RUN_OPTIONS, Values
from tracetui.settings.own_trace import OwnTrace
from tracetui.tasks.car import TILINGS, Car
from tracetui.tasks.catalog import Task, load_task
from tracetui.tasks.chain import load_chain
from tracetui.tasks.features import KINDS
from tracetui.tasks.named import starting_at
from tracetui.tasks.process import Process
from tracetui.tasks.walks_file import Recording, parse_walks

OF_THE_TASK = ("states", "start", "gamma", "initial", "cap", "walks", "steer")
"""Options that are not carried from one task to another."""


@lru_cache(maxsize=32)
def meaningless(task: Task, method_name: str) -> dict[str, str]:
    """The options that have no meaning for this task and method, and why."""
    method, car, process = METHODS[method_name], isinstance(task, Car), isinstance(task, Process)
    implied, for_task = getattr(task, "implied", False), f"for {quoted(task.name)}"
    own_start = car or (process and not task.letters and not implied)
    no_alpha = method.has_alpha, f"for {method_name}, which has no step size"
    reasons = {
        "states": (task.name == "walk19", f"{for_task}: it sizes walk19"),
        "start": (own_start, f"{for_task}, whose start is fixed"),
        "features": (car or process, "in a gridworld, which uses a table"),
        "trace": (method.has_trace, f"for {method_name}, which has no trace"),
        "lam": (not method.has_n, f"for {method_name}, which takes --n"),
        "n": (method.has_n, f"for {method_name}: it belongs to --method n-step"),
        "alpha": no_alpha,
        "tau": no_alpha,
        "epsilon": (not process, "in prediction, where the walk is random"),
        "cap": (not process, "in prediction, which is never cut"),
        "walks": (process, "in control, where the learner chooses its path"),
        "steer": (bool(task.letters), f"{for_task}, whose moves have no directions"),
    }
    if implied:
        reasons["walks"] = False, f"{for_task}, which has its own episodes"
    return {name: why for name, (applies, why) in reasons.items() if not applies}


def fill_in(given: Values, inherited: Values, defaults: Values) -> dict[str, Any]:
    """A value for every option, which is None where the option has no meaning."""
    task, method = _task_and_method(given, inherited)
    old, lacking = inherited.get("task", task), meaningless(task, method)
    dropped = set(lacking)
    if old.name != task.name or "task" not in inherited:
        dropped |= {*own_defaults(old), *own_defaults(task)}
    if old.name != task.name:
        dropped |= set(OF_THE_TASK)
        if isinstance(old, Car) or isinstance(task, Car):  # it explores by optimism, not by ε
            dropped.add("epsilon")
    recording = getattr(task, "recording", None)
    for name, why in lacking.items():
        if name in given and not (name == "walks" and given[name] == recording):
            raise Refusal(f"{OPTIONS[name].flag} has no meaning {why}")

    of_task = {name: getattr(task, name, None) for name in ("gamma", "initial", "cap", "epsilon")}
    usual = {**USUAL, **defaults, **of_task, **own_defaults(task)}
    values: dict[str, Any] = dict.fromkeys(RUN_OPTIONS)
    values |= {name: each for name, each in usual.items() if name not in lacking}
    values |= {n: each for n, each in inherited.items() if n in values and n not in dropped}
    values |= {name: each for name, each in given.items() if name in values}
    values |= {"task": task, "method": method, "steer": values["steer"] or None}
    if values["states"] is not None:
        values["task"] = load_chain("walk19", values["states"])
    if "alpha" in lacking:
        values["alpha"] = 1.0
    _fit_features_and_trace(values, given, lacking)

    another_walk = values["task"] != inherited.get("task", values["task"])
    if "walks" not in given and (another_walk or values["start"] != inherited.get("start")):
        values["walks"] = None
    if recording is not None:
        values["walks"] = recording
    if values["walks"] is not None:
        fresh = "walks" in given or (recording is not None and inherited.get("task") is not task)
        _fit_to_recording(values, given, fresh)
    return values


def _task_and_method(given: Values, inherited: Values) -> tuple[Task, str]:
    """Naming one of the two picks the other, unless the inherited one already fits."""

    def fit(task: Task, method: str) -> bool:
        return isinstance(task, Process) == (METHODS[method].bootstrap is None)

    tasks = [source["task"] for source in (given, inherited) if "task" in source]
    methods = [source["method"] for source in (given, inherited) if "method" in source]
    if "method" in given and "task" not in given:
        tasks = [task for task in tasks if fit(task, given["method"])]
        tasks.append(load_task("grid" if METHODS[given["method"]].bootstrap else "walk19"))
    task = tasks[0] if tasks else load_task("walk19")
    if "method" in given and not fit(task, given["method"]):
        task = getattr(task, "under_random_policy", task)
        if not fit(task, given["method"]):
            fitting = ", ".join(name for name in METHODS if fit(task, name))
            raise Refusal(
                f"--method {given['method']} has no meaning for {quoted(task.name)}; use {fitting}"
            )
    return task, next(name for name in (*methods, *METHODS) if fit(task, name))


def _fit_features_and_trace(values: dict[str, Any], given: Values, lacking: Values) -> None:
    car, method = isinstance(values["task"], Car), values["method"]
    features, trace = values["features"] or "", values["trace"]
    kinds = [kind for kind in KINDS if (kind in TILINGS) == car]
    if (
        "features" not in lacking
        and features.partition(":")[0] + ":K" * (":" in features) not in kinds
    ):
        if "features" in given:
            task, listed = quoted(values["task"].name), ", ".join(kinds)
            raise Refusal(f"--features {features} has no meaning for {task}; use {listed}")
        values["features"] = "tiles:8" if car else "table"
    if trace not in (None, *METHODS[method].traces) and not isinstance(trace, OwnTrace):
        if "trace" in given:
            listed = ", ".join(METHODS[method].traces)
            raise Refusal(f"--trace {trace} has no meaning for {method}, which takes {listed}")
        values["trace"] = USUAL["trace"]


def _fit_to_recording(values: dict[str, Any], given: Values, fresh: bool) -> None:
    task, start, walks = values["task"], values["start"], values["walks"]
    if not isinstance(walks, Recording):
        process = starting_at(task, start) if start else task
        values["walks"] = walks = parse_walks(walks.text, process, walks.name)
    if fresh and "episodes" not in given:
        values["episodes"] = len(walks)
    if values["steer"]:  # steering leaves the recording
        return
    if "seed" in given:
        raise Refusal("--seed has no meaning with recorded walks, which leave nothing to chance")
    values["seed"] = USUAL["seed"]
    if values["episodes"] > len(walks):
        raise Refusal(f"--episodes: {quoted(walks.name)} has only {len(walks):,}")
