"""Checks one file or one function, inside the process that was started for it."""

import os
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tracetui.checker.adapters.calling import Uncallable
from tracetui.checker.adapters.cases import trial_case
from tracetui.checker.adapters.env import ENV
from tracetui.checker.adapters.failures import explain, name_option, why_uncallable
from tracetui.checker.adapters.learners import DOCUMENTED, Learner, find_learners, learner_of
from tracetui.checker.adapters.observing import observe
from tracetui.checker.adapters.script import Script, Style
from tracetui.checker.adapters.source import Program
from tracetui.checker.adapters.unpacking import OUTCOMES
from tracetui.checker.judge.judge import Demands, judge
from tracetui.checker.record import Evidence
from tracetui.checker.report import HOW_TO_LOG
from tracetui.checker.verdict import Verdict
from tracetui.errors import Refusal
from tracetui.settings.time_limit import OutOfTime, within

MOST_NAMES_SHOWN = 8
NO_LEARNER = "it cannot be called"
NO_LAMBDA = "no parameter or variable of it is named like λ"


class Observed(NamedTuple):
    """By learner: its evidence, or why there is none."""

    learners: dict[str, Evidence | Verdict]
    notes: tuple[str, ...] = ()


def observe_target(file: str, thing: str | Callable[..., Any], timeout: float) -> Observed:
    """`thing` is a function or a class, or its name in the file, or empty for all of them."""
    _prepare_process()
    deadline = time.monotonic() + timeout
    if not isinstance(thing, str):
        learner = learner_of(getattr(thing, "__name__", "function"), thing, [])
        codes = [code for entry in learner.entries for code in entry.reach]
        folder = codes[0].co_filename if codes else "?"
        return Observed({learner.name: _observed(learner, None, folder, timeout)})

    path = Path(file).expanduser().absolute()
    folder = f"{path.parent}{os.sep}"
    sys.path.insert(0, str(path.parent))
    sys.argv = [str(path)]
    try:
        program = within(timeout, Program, file, path, [thing] if thing else DOCUMENTED)
    except Refusal as refusal:
        return Observed({thing: _unusable(str(refusal))})
    except (SyntaxError, OutOfTime, RecursionError) as error:
        return Observed({thing: _unusable(explain(error, folder))})

    found: dict[str, Evidence | Verdict] = {}
    for learner in _named(program, thing) if thing else find_learners(program):
        left = timeout if not found else max(deadline - time.monotonic(), 0.5)
        found[learner.name] = _observed(learner, program, folder, round(left, 1))
    for name in _undefined(program, thing):
        found[name] = _unusable(explain(program.errors[name], folder))
    notes = tuple(f"A cell could not be read: {explain(e, folder)}." for e in program.unread)
    return Observed(found or {thing: _nothing_found(program, thing, folder)}, notes)


def _prepare_process() -> None:
    """So that nothing waits, and so that a learner's random numbers are the same every time."""
    warnings.simplefilter("ignore")
    os.environ["MPLBACKEND"] = "Agg"
    vars(time)["sleep"] = lambda _: None
    generator = np.random.default_rng
    vars(np.random)["default_rng"] = lambda seed=None: generator(
        np.random.randint(1 << 30) if seed is None else seed
    )
    ENV.script = Script(trial_case(), Style(OUTCOMES[0]), lambda _: None)


def _named(program: Program, name: str) -> list[Learner]:
    thing = program.namespace.get(name)
    beside = [program.namespace.get(other) for other in program.defined]
    return [learner_of(name, thing, beside)] if callable(thing) else []


def _undefined(program: Program, wanted: str) -> list[str]:
    """The learners whose definitions failed."""
    names = [wanted] if wanted else [*DOCUMENTED, *program.defined, *program.unread_definitions]
    failed = (name for name in names if name in program.errors and name not in program.namespace)
    return list(dict.fromkeys(failed))


def _observed(
    learner: Learner, program: Program | None, folder: str, seconds: float
) -> Evidence | Verdict:
    if not learner.entries:
        return _unusable("no method of it takes an env, episodes or a step", suggest_log=True)
    if not learner.has_lambda:
        option = name_option(learner.entries[0]) or "if it has one, add --name lambda=NAME"
        return _unusable(f"{NO_LAMBDA}; {option}", suggest_log=True)
    try:
        evidence: Evidence = within(seconds, observe, learner, program)
    except OutOfTime as error:
        return _unusable(explain(error, folder))
    except Uncallable as failure:
        why, is_own_fault = why_uncallable(failure, folder)
        return _unusable(why, suggest_log=not is_own_fault)
    if evidence.lacks_lambda:
        option = name_option(learner.entries[0]) or "add --name lambda=NAME"
        return _unusable(f"its λ could be neither set nor read; {option}", suggest_log=True)
    return evidence


def _unusable(why: str, suggest_log: bool = False) -> Verdict:
    if suggest_log:
        return Verdict("", "", "unusable", f"{why}; or use --log", advice=HOW_TO_LOG)
    return Verdict("", "", "unusable", why)


def _nothing_found(program: Program, name: str, folder: str) -> Verdict:
    if program.unread:
        return _unusable(explain(program.unread[0], folder))
    defined = program.defined
    seen = ", ".join(defined[:MOST_NAMES_SHOWN] + (["..."] if defined[MOST_NAMES_SHOWN:] else []))
    if name:
        return _unusable(f"it defines no {name}, only {seen or 'variables'}")
    why = "it defines no function or class"
    if seen:
        why = f"none of {seen} learns from an env, episodes or steps"
    return Verdict("", "", "unusable", f"{NO_LEARNER}: {why}; use --log", advice=HOW_TO_LOG)


def verdicts_on(observed: Observed, file: str, demands: Demands) -> list[Verdict]:
    verdicts = []
    for name, found in observed.learners.items():
        verdict = found if isinstance(found, Verdict) else judge(found, name, demands)
        if isinstance(found, Evidence) and verdict.summary in found.doubts:
            verdict = _unusable(verdict.summary, suggest_log=True)
        verdicts.append(replace(verdict, file=file, function=name))
    kept = _to_report(verdicts, demands)
    others = [verdict for verdict in verdicts if verdict not in kept]
    notes = [f"Not judged: {other.function} ({other.summary})." for other in others]
    kept[-1] = replace(kept[-1], notes=(*kept[-1].notes, *observed.notes, *notes))
    return kept


def _to_report(verdicts: list[Verdict], demands: Demands) -> list[Verdict]:
    """Beside a learner that was judged, one that the checker cannot call is only listed.

    So is a right learner of another method, beside one of the method that is demanded.
    """
    if any(verdict.status != "unusable" for verdict in verdicts):
        verdicts = [v for v in verdicts if v.advice != HOW_TO_LOG or v.function in DOCUMENTED]
    else:
        verdicts = [v for v in verdicts if not v.summary.startswith(NO_LAMBDA)] or verdicts
    if demands.method:
        return [v for v in verdicts if v.method in (demands.method, None)] or verdicts
    return verdicts
