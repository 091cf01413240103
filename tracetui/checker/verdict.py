"""Decides which algorithm a function is, or where it first goes wrong and why."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tracetui.arrays import Floats
from tracetui.checker.cases import cases
from tracetui.checker.child import probe
from tracetui.checker.mistakes import MISTAKES
from tracetui.checker.record import Case, Record
from tracetui.checker.replay import Replay
from tracetui.errors import Refusal, quoted
from tracetui.export.records import run_command
from tracetui.files import read_text
from tracetui.settings.methods import METHODS
from tracetui.settings.options import OPTIONS, read_named, read_options
from tracetui.settings.parsing import choice, number
from tracetui.settings.settings import resolve

FUNCTIONS = {"td_lambda": "td", "sarsa_lambda": "sarsa"}
TOLERANCE = 1e-5
"""Wide enough for float32 and for dropping traces below 1e-8; every mistake is far beyond it."""


@dataclass(frozen=True, eq=False)
class Counterexample:
    case: Case
    trace: str
    initial: Floats
    expected: Floats
    actual: Floats
    """Like the other two, shaped (states, actions), with one action for TD(λ)."""

    @property
    def differs(self) -> np.ndarray[Any, Any]:
        return _differs(self.case, self.expected, self.actual)

    @property
    def trace_matters(self) -> bool:
        traces = METHODS["sarsa" if self.case.control else "td"].traces
        others = (_run(Replay, self.case, trace, self.initial) for trace in traces)
        return any(_differs(self.case, self.expected, each).any() for each in others)

    @property
    def command(self) -> str | None:
        """It plays the episodes in the app, and starts paused."""
        if not self.case.options:
            return None
        start = self.initial[self.case.live_states]
        uniform = np.isfinite(start).all() and np.ptp(start) == 0
        initial = float(start[0, 0]) if uniform else None
        settings = resolve(read_options(self.case.options)).change(
            alpha=self.case.alpha,
            gamma=self.case.gamma,
            lam=self.case.lam,
            trace=self.trace,
            initial=initial,
        )
        return run_command(["--paused"], settings, {"episodes": 100})


@dataclass(frozen=True)
class Verdict:
    file: str
    function: str
    status: str
    """`right`, `wrong` or `unusable`."""
    summary: str
    trace: str | None = None
    """The kind that it has, where that can be told."""
    mistake: str | None = None
    advice: str | None = None
    counterexample: Counterexample | None = None


def read_demands(
    trace: str | None, timeout: object, method: str | None
) -> tuple[str | None, float, str | None]:
    """The arguments of `check_file` after the first, as the user gave them."""
    return (
        None if trace is None else read_named("--trace", OPTIONS["trace"].read, trace),
        read_named("--timeout", number(0.1, 3600), timeout),
        None if method is None else read_named("--method", choice(FUNCTIONS.values()), method),
    )


def expand(target: str) -> list[str]:
    """A folder stands for its own .py files. Its subfolders may hold code that nobody meant."""
    if not os.path.isdir(folder := os.path.expanduser(target)):
        return [target]
    if not (files := sorted(map(str, Path(folder).glob("*.py")))):
        raise Refusal(f"{quoted(target)} has no .py file directly in it; try FOLDER/*/*.py")
    return files


def check_file(target: str, trace: str | None, timeout: float, method: str | None) -> list[Verdict]:
    """`target` is FILE or FILE:name. A named function is Sarsa if `method` or its name says so."""
    file, _, name = target.rpartition(":")
    if not (file and name.isidentifier()) or os.path.exists(target):
        file, name = target, ""
    functions = {each: kind for each, kind in FUNCTIONS.items() if method in (None, kind)}
    if name:
        functions = {name: method or ("sarsa" if "sarsa" in name.lower() else "td")}
    try:
        read_text(file)
    except Refusal as refusal:
        return [Verdict(file, name, "unusable", str(refusal))]
    results = probe(Path(file).expanduser().absolute(), functions, timeout)
    if not results:
        return [Verdict(file, name, "unusable", f"it defines no {' or '.join(functions)}")]
    return [
        Verdict(file, function, "unusable", result)
        if isinstance(result, str)
        else _Judge(functions[function], result).verdict(file, function, trace)
        for function, result in results.items()
    ]


def _differs(case: Case, expected: Floats, actual: Floats) -> np.ndarray[Any, Any]:
    differs = ~np.isclose(actual, expected, TOLERANCE, TOLERANCE)
    ends = {step.next_state for episode in case.episodes for step in episode if step.done}
    differs[[s for s in range(case.states) if s in ends or s not in case.live_states]] = False
    return differs


class _Judge:
    def __init__(self, method: str, results: list[dict[str, Any]]) -> None:
        self.method, self.cases = method, cases(method == "sarsa")
        self.actual = [np.array(result["values"]) for result in results]
        self.initial = [
            np.zeros_like(actual) if result["initial"] is None else np.array(result["initial"])
            for result, actual in zip(results, self.actual, strict=True)
        ]

    def first_failure(self, rules: type[Replay], trace: str) -> Counterexample | None:
        for case, initial, actual in zip(self.cases, self.initial, self.actual, strict=True):
            with np.errstate(all="ignore"):
                expected = _run(rules, case, trace, initial)
                if _differs(case, expected, actual).any():
                    return Counterexample(case, trace, initial, expected, actual)
        return None

    def verdict(self, file: str, function: str, demanded: str | None) -> Verdict:
        method = METHODS[self.method]
        if demanded not in (None, *method.traces):
            summary = f"--trace {demanded} has no meaning for {method.title}"
            return Verdict(file, function, "unusable", summary)
        failures = {trace: self.first_failure(Replay, trace) for trace in method.traces}
        if right := next((trace for trace in failures if failures[trace] is None), None):
            summary = f"{method.title} with {right} traces"
            if demanded in (None, right):
                return Verdict(file, function, "right", summary, right)
            assert demanded is not None
            summary = f"it is {summary}, not {demanded} ones"
            return Verdict(file, function, "wrong", summary, right, None, None, failures[demanded])

        for mistake in MISTAKES:
            if (mistake.control_only and self.method != "sarsa") or mistake is MISTAKES[0]:
                continue
            if fits := [each for each in method.traces if not self.first_failure(mistake, each)]:
                name, trace = mistake.name, fits[0] if len(fits) == 1 else None
                example = failures[demanded or fits[0]]
                return Verdict(file, function, "wrong", name, trace, name, mistake.__doc__, example)
        # With no mistake to name, hold it against the kind of trace that it follows longest.
        order = {
            trace: self.cases.index(failure.case) for trace, failure in failures.items() if failure
        }
        held = demanded or max(order, key=order.__getitem__)
        summary = "it matches no right algorithm and no known mistake"
        return Verdict(file, function, "wrong", summary, counterexample=failures[held])


def _run(rules: type[Replay], case: Case, trace: str, initial: Floats) -> Floats:
    learner = rules(Record(case, initial, initial), trace)
    for episode in case.episodes:
        for step, following in zip(episode, [*episode[1:], None], strict=True):
            seen = step._replace(next_action=following and following.action)
            learner = learner.after(seen, following is None)
    return learner.table
