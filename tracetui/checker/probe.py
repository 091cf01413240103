"""The child process that runs a user's file. It imports nothing from tracetui.

Usage: probe.py JOB.json RESULT.json
"""

import inspect
import json
import os
import random
import signal
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping, Sized
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import FrameType, ModuleType
from typing import Any, NoReturn

ARGUMENTS = ("env", "episodes", "alpha", "gamma", "lam")


class Misuse(Exception):
    """The function does not keep to the interface."""


class ScriptedEnv:
    """Asked twice for one action, a real policy may give two answers. So may this one.

    With `decoy`, the first (0) or the second (1) answer between two steps is the next action up.
    """

    def __init__(self, case: dict[str, Any], sarsa: bool, decoy: int | None = None) -> None:
        self.n_states, self.n_actions = case["states"], case["actions"]
        self.asked_twice = False
        self._start = case["episodes"][0][0][0]
        self._episodes = list(case["episodes"])
        self._steps: list[list[Any]] = []
        self._fresh = False
        self._sarsa, self._decoy, self._answers = sarsa, decoy, 0

    def reset(self) -> Any:
        if not self._fresh and self._episodes:
            self._steps, self._fresh = list(self._episodes.pop(0)), True
        return self._start

    def policy(self, state: int) -> Any:
        """The scripted action for the step to come. In a terminal state, any will do."""
        if not self._steps:
            return 0
        if self._sarsa and state != (here := self._steps[0][0]):
            raise Misuse(f"env.policy() was given state {state}, but the agent is in state {here}")
        if self._fresh:
            return self._steps[0][1]
        self.asked_twice |= self._answers > 0
        self._answers += 1
        return (self._steps[0][1] + (self._answers - 1 == self._decoy)) % self.n_actions

    def step(self, action: int) -> tuple[Any, ...]:
        if not self._steps:
            raise Misuse("env.step() with no episode under way; reset, and run `episodes` of them")
        if action != self._steps[0][1]:
            raise Misuse("env.step() was not given the action that env.policy() chose")
        self._fresh, self._answers = False, 0
        _, _, reward, next_state, done = self._steps.pop(0)
        return next_state, reward, done


def _entry(table: Any, key: Any) -> Any:
    if isinstance(table, Mapping):
        try:
            return table[key]
        except KeyError:  # a state that was never met
            return 0.0
    return table[key]


def _read(table: Any, case: dict[str, Any], sarsa: bool) -> list[list[float]]:
    def value(state: int, action: int) -> Any:
        if not sarsa:
            return _entry(table, state)
        if isinstance(table, Mapping) and any(isinstance(key, tuple) for key in table):
            return _entry(table, (state, action))
        row = _entry(table, state)
        return row if isinstance(row, float) and isinstance(table, Mapping) else _entry(row, action)

    try:
        actions = range(case["actions"] if sarsa else 1)
        return [[float(value(s, a)) for a in actions] for s in range(case["states"])]
    except (TypeError, ValueError, LookupError, OverflowError):
        wanted = "Q" if sarsa else "V"
        found = "nothing" if table is None else f"a {type(table).__name__}"
        if hasattr(table, "shape"):
            found = f"an array of shape {table.shape}"
        elif isinstance(table, Sized):
            found += f" of length {len(table)}"
        each = "for each action of" if sarsa else "for each of"
        raise Misuse(
            f"it returned {found}, not {wanted}: a number {each} the {case['states']} states, "
            "terminal ones included"
        ) from None


def _caller(function: Callable[..., Any]) -> Callable[..., Any]:
    """Takes the interface's arguments in order. Those that the function names, it gets by name."""
    signature = inspect.signature(function)
    names = list(signature.parameters)
    spare = (name for name in names if name not in ARGUMENTS)
    keywords = [name if name in names else next(spare, name) for name in ARGUMENTS]
    positional = _takes(signature, *ARGUMENTS)
    in_order = keywords == names[:5] or not set(names) & set(ARGUMENTS)
    if not (positional and in_order) and _takes(signature, **dict.fromkeys(keywords)):
        return lambda *values: function(**dict(zip(keywords, values, strict=True)))
    if not positional:
        raise Misuse(f"it must take ({', '.join(ARGUMENTS)})")
    return function


def _takes(signature: inspect.Signature, /, *arguments: object, **keywords: object) -> bool:
    try:
        signature.bind(*arguments, **keywords)
    except TypeError:
        return False
    return True


def _call(function: Callable[..., Any], case: dict[str, Any], sarsa: bool, episodes: int) -> Any:
    def learn(env: ScriptedEnv) -> Any:
        random.seed(0)  # so that random starting values are the same in every call
        if "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed(0)
        return _read(function(env, episodes, *case["parameters"]), case, sarsa)

    values = learn(env := ScriptedEnv(case, sarsa))
    for decoy in (0, 1) if sarsa and env.asked_twice else ():
        with suppress(Misuse):  # it took that answer, so the other is the one that it may misuse
            return learn(ScriptedEnv(case, sarsa, decoy))
    return values


def _initial(function: Callable[..., Any], case: dict[str, Any], sarsa: bool) -> Any:
    """What the function starts from, or None if it cannot be run for no episodes."""
    try:
        return _call(function, case, sarsa, 0)
    except Exception:
        return None


def _probe(function: Callable[..., Any], cases: list[dict[str, Any]], sarsa: bool) -> Any:
    function = _caller(function)
    _initial(function, cases[0], sarsa)  # whatever it imports on first use is seeded from now on
    results = []
    for case in cases:
        initial = _initial(function, case, sarsa)
        values = _call(function, case, sarsa, len(case["episodes"]))
        if str(initial) != str(_initial(function, case, sarsa)):
            raise Misuse("its starting values differ from call to call; make them anew, and fixed")
        results.append({"initial": initial, "values": values})
    return results


def _where(frames: Iterable[traceback.FrameSummary], path: str) -> str:
    own = [frame for frame in frames if frame.filename == path]
    return f" at line {own[-1].lineno}: {own[-1].line}" if own else ""


def _explain(error: BaseException, path: str) -> str:
    where = _where(traceback.extract_tb(error.__traceback__), path)
    if isinstance(error, SyntaxError) and not where:
        where = f" at line {error.lineno}: {(error.text or '').strip()}" * bool(error.lineno)
        return f"SyntaxError ({error.msg}){where}"
    if isinstance(error, SystemExit):
        return f"sys.exit() was called{where}"
    return f"{error}{where}" if isinstance(error, Misuse) else f"{error!r:.200}{where}"


def main(job_file: str, result_file: str) -> NoReturn:
    with open(job_file, encoding="utf-8") as file:
        job = json.load(file)
    path, name = job["path"], ""
    results: dict[str, Any] = {}

    def finish() -> NoReturn:
        with open(result_file, "w", encoding="utf-8") as file:
            json.dump(results, file)
        os._exit(0)  # without waiting for any thread that the file started

    def out_of_time(_: int, frame: FrameType | None) -> None:
        where = _where(traceback.extract_stack(frame), path)
        results[name] = f"no result in {job['timeout']:g} s (an endless loop?){where}"
        finish()

    signal.signal(signal.SIGALRM, out_of_time)
    signal.setitimer(signal.ITIMER_REAL, job["timeout"])
    sys.path.insert(0, os.path.dirname(path))
    sys.argv = [path]
    module = sys.modules["checked"] = ModuleType("checked")
    module.__file__ = path
    try:
        SourceFileLoader("checked", path).exec_module(module)
    except BaseException as error:
        results[name] = _explain(error, path)
        finish()
    for name, method in job["functions"].items():
        if callable(function := getattr(module, name, None)):
            try:
                results[name] = _probe(function, job["cases"][method], method == "sarsa")
            except BaseException as error:
                results[name] = _explain(error, path)
    finish()


if __name__ == "__main__":
    main(*sys.argv[1:])
