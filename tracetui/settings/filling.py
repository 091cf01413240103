"""Fills in a learner's defaults, and refuses an option that has no meaning for it."""

from functools import lru_cache
from typing import Any

from tracetui.errors import Mention, Refusal, quoted
from tracetui.learning.catalog import METHODS, traces_of
from tracetui.settings.defaults import USUAL, for_task, own_defaults
from tracetui.settings.options import RUN_OPTIONS, Values
from tracetui.settings.own_trace import OwnTrace
from tracetui.tasks.car import Car
from tracetui.tasks.catalog import Task, load_task
from tracetui.tasks.chain import load_chain
from tracetui.tasks.features import KINDS
from tracetui.tasks.named import starting_at
from tracetui.tasks.process import Process
from tracetui.tasks.tiles import TILINGS
from tracetui.tasks.walks_file import Recording, parse_walks

OF_THE_TASK = ("states", "start", "gamma", "initial", "cap", "walks", "steer")
"""Options that are not carried from one task to another."""


@lru_cache(maxsize=32)
def meaningless(task: Task, method_name: str) -> dict[str, tuple[str | Mention, ...]]:
    """The options that have no meaning for this task and method, and why."""
    takes = METHODS[method_name].takes
    is_car, is_process = isinstance(task, Car), isinstance(task, Process)
    is_implied = getattr(task, "implied", False)
    for_it, for_method = f"for {quoted(task.name)}", f"for {method_name}"
    why: dict[str, tuple[str | Mention, ...]] = {}
    if task.name != "walk19":
        why["states"] = (f"{for_it}: it sizes walk19",)
    if not is_car and (not is_process or task.letters or is_implied):
        why["start"] = (f"{for_it}, whose start is fixed",)
    if not is_car and not is_process:
        why["features"] = ("in a gridworld, which uses a table",)
    if "trace" not in takes:
        why["trace"] = (f"{for_method}, which has no trace",)
    if "lam" not in takes:
        why["lam"] = (
            (f"{for_method}, which takes ", Mention("n")) if "n" in takes else (for_method,)
        )
    if "n" not in takes:
        why["n"] = f"{for_method}: it belongs to ", Mention("method", "n-step")
    if "alpha" not in takes:
        why["alpha"] = why["tau"] = (f"{for_method}, which has no step size",)
    if is_process:
        why["epsilon"] = ("in prediction, where the walk is random",)
        why["cap"] = ("in prediction, which is never cut",)
    else:
        why["walks"] = ("in control, where the learner chooses its path",)
    if is_implied:
        why["walks"] = (f"{for_it}, which has its own episodes",)
    if not task.letters:
        why["steer"] = (f"{for_it}, whose moves have no directions",)
    return why


def fill_in(given: Values, inherited: Values, defaults: Values) -> dict[str, Any]:
    """A value for every option, which is None where the option has no meaning."""
    task, method = _task_and_method(given, inherited)
    old = inherited.get("task", task)
    lacking = meaningless(task, method)
    dropped = set(lacking)
    if old.name != task.name or "task" not in inherited:
        dropped |= {*own_defaults(old), *own_defaults(task)}
    if old.name != task.name:
        dropped |= set(OF_THE_TASK)
    recording = getattr(task, "recording", None)
    for name, why in lacking.items():
        if name in given and not (name == "walks" and given[name] == recording):
            raise Refusal(Mention(name), " has no meaning ", *why)

    of_task = {"gamma": task.gamma, "cap": getattr(task, "cap", None)}
    usual = {**USUAL, **defaults, **of_task, **own_defaults(task)}
    values: dict[str, Any] = dict.fromkeys(RUN_OPTIONS)
    values |= {name: value for name, value in usual.items() if name not in lacking}
    values |= {n: value for n, value in inherited.items() if n in values and n not in dropped}
    values |= {name: value for name, value in given.items() if name in values}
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
        return isinstance(task, Process) != METHODS[method].control

    tasks = [source["task"] for source in (given, inherited) if "task" in source]
    methods = [source["method"] for source in (given, inherited) if "method" in source]
    if "method" in given and "task" not in given:
        tasks = [task for task in tasks if fit(task, given["method"])]
        tasks.append(load_task("grid" if METHODS[given["method"]].control else "walk19"))
    task = tasks[0] if tasks else load_task("walk19")
    if "method" in given and not fit(task, given["method"]):
        task = getattr(task, "under_random_policy", task)
        if not fit(task, given["method"]):
            fitting = ", ".join(name for name in METHODS if fit(task, name))
            raise Refusal(
                Mention("method", given["method"]),
                f" has no meaning for {quoted(task.name)}; use {fitting}",
            )
    return task, next(name for name in (*methods, *METHODS) if fit(task, name))


def _fit_features_and_trace(values: dict[str, Any], given: Values, lacking: Values) -> None:
    car, method = isinstance(values["task"], Car), values["method"]
    features, trace = values["features"] or "", values["trace"]
    kinds = [kind for kind in KINDS if (kind in TILINGS) == car]
    given_kind = (features.partition(":")[0] + ":K") if ":" in features else features
    if "features" not in lacking and given_kind not in kinds:
        if "features" in given:
            task, listed = quoted(values["task"].name), ", ".join(kinds)
            raise Refusal(
                Mention("features", features), f" has no meaning for {task}; use {listed}"
            )
        values["features"] = for_task(values["task"], "features")
    if trace not in (None, *traces_of(method)) and not isinstance(trace, OwnTrace):
        if "trace" in given:
            listed = ", ".join(traces_of(method))
            raise Refusal(
                Mention("trace", trace), f" has no meaning for {method}, which takes {listed}"
            )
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
        raise Refusal(
            Mention("seed"), " has no meaning with recorded walks, which leave nothing to chance"
        )
    values["seed"] = USUAL["seed"]
    if values["episodes"] > len(walks):
        raise Refusal(Mention("episodes"), f": {quoted(walks.name)} has only {len(walks):,}")
