"""Checks one file or one function, inside the process that was forked for it."""

import inspect
import os
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from tracetui.checker.judge import Demands, judge
from tracetui.checker.probing.calling import Uncallable
from tracetui.checker.probing.candidates import DOCUMENTED, Candidate, candidate, find
from tracetui.checker.probing.cases import cases
from tracetui.checker.probing.env import ENV
from tracetui.checker.probing.fields import OUTCOMES
from tracetui.checker.probing.probe import probe
from tracetui.checker.probing.source import Program
from tracetui.checker.probing.world import Misuse, Style, World
from tracetui.checker.record import Evidence
from tracetui.checker.report import HOW_TO_LOG
from tracetui.checker.verdict import Verdict
from tracetui.errors import Refusal

OWN_FAULTS = (NameError, ZeroDivisionError, SystemExit, EOFError)
"""No way of calling a learner brings these about."""
MOST_NAMES_SHOWN = 8
GRAFT_TIME = 2.5
GRAFTED = "Only its learning was checked: its own world, and any line that failed, were set aside."


class OutOfTime(BaseException):
    pass


def check_file(file: str, name: str, demands: Demands, timeout: float) -> list[Verdict]:
    """As it stands if that can be done, and else grafted onto the checker's world."""
    verdicts = _check_file(file, name, demands, timeout, grafted=False)
    is_open = all(each.status == "unusable" for each in verdicts)
    if is_open and any(each.advice for each in verdicts):
        with suppress(Exception):
            again = _check_file(file, name, demands, min(timeout, GRAFT_TIME), grafted=True)
            if any(each.status != "unusable" for each in again):
                return [replace(each, notes=(GRAFTED, *each.notes)) for each in again]
    return verdicts


def _check_file(
    file: str, name: str, demands: Demands, timeout: float, grafted: bool
) -> list[Verdict]:
    path = Path(file).expanduser().absolute()
    sys.path.insert(0, str(path.parent))
    sys.argv = [str(path)]
    with _time_limit(timeout):
        try:
            program = Program(file, path, [name] if name else DOCUMENTED, grafted=grafted)
        except Refusal as refusal:
            return [Verdict(file, name, "unusable", str(refusal))]
        except (SyntaxError, OutOfTime, RecursionError) as error:
            return [Verdict(file, name, "unusable", _explain(error, str(path)))]
        namespace = program.namespace
        if not name:
            learners = find(program)
        else:
            beside = [namespace.get(each) for each in program.defined]
            found = callable(thing := namespace.get(name))
            learners = [candidate(name, thing, beside, asked_for=True)] if found else []
        if not learners:
            return [_nothing_found(file, name, program)]
        results = [_probed(learner, program, str(path)) for learner in learners]
    verdicts = [
        _judged(learner, result, demands, program.text)
        for learner, result in zip(learners, results, strict=True)
    ]
    return [replace(verdict, file=file) for verdict in _chosen(verdicts, demands)]


def check_function(function: Callable[..., Any], demands: Demands, timeout: float) -> list[Verdict]:
    learner = candidate(getattr(function, "__name__", "function"), function, [], asked_for=True)
    with _time_limit(timeout):
        code = [each for entry in learner.entries for each in entry.reach]
        result = _probed(learner, None, code[0].co_filename if code else "?")
    return [_judged(learner, result, demands, "")]


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """It also makes the process fit to run a learner, so it is for a child process only."""

    def out_of_time(*_: object) -> NoReturn:
        raise OutOfTime(f"no result in {seconds:g} s (an endless loop?)")

    warnings.simplefilter("ignore")
    os.environ["MPLBACKEND"] = "Agg"  # a plot window would wait to be closed
    vars(time)["sleep"] = lambda _: None
    generator = np.random.default_rng
    vars(np.random)["default_rng"] = lambda seed=None: generator(
        np.random.randint(1 << 30) if seed is None else seed
    )
    vars(np).update(float=float, int=int, Inf=np.inf)  # as older courses spell them
    ENV.world = World(cases(True)[0], Style(OUTCOMES[0]), lambda _: None)
    signal.signal(signal.SIGALRM, out_of_time)
    signal.setitimer(signal.ITIMER_REAL, seconds, 0.2)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _probed(learner: Candidate, program: Program | None, path: str) -> Evidence | Verdict:
    def unusable(summary: str, advice: str | None = None) -> Verdict:
        return Verdict("", learner.name, "unusable", summary, advice=advice)

    if not learner.entries:
        return unusable("no method of it takes an env, episodes or a step; use --log", HOW_TO_LOG)
    try:
        return probe(learner, program)
    except OutOfTime as error:
        return unusable(_explain(error, path))
    except Uncallable as failure:
        call, cause = failure.call, failure.__cause__
    assert cause
    if program and isinstance(cause, NameError) and cause.name in program.errors:
        cause = program.errors[cause.name]
    left_out = program and isinstance(cause, NameError) and cause.name in program.left_out
    missing = sorted(set(program.missing)) if program else []
    documented = call.world.own_policy_asked and not (call.guesses or call.unknown)
    if (documented or isinstance(cause, OWN_FAULTS)) and not (missing or left_out):
        return unusable(_explain(cause, path))
    # The fault may well be in the call, so no line of the user's is blamed.
    what = str(cause) if isinstance(cause, Misuse) else f"got {type(cause).__name__}: {cause}"
    parts = [f"the checker tried {'.'.join(call.tried)}, and {what:.200}"]
    parts += [f"it does not know {', '.join(map(repr, call.unknown))}"] * bool(call.unknown)
    parts += [f"{', '.join(missing)} could not be imported"] * bool(missing)
    return unusable("; ".join([*parts, "use --log"]), HOW_TO_LOG)


def _judged(
    learner: Candidate, result: Evidence | Verdict, demands: Demands, about: str
) -> Verdict:
    if isinstance(result, Verdict):
        return result
    entry = learner.entries[0]
    about += f"{inspect.getdoc(entry.function)} {entry.owner and entry.owner.__doc__}"
    verdict = judge(result, learner.name, demands, about)
    unsure = verdict.status == "unusable" and "as called" in verdict.summary
    return replace(verdict, advice=HOW_TO_LOG) if unsure else verdict


def _chosen(verdicts: list[Verdict], demands: Demands) -> list[Verdict]:
    """Beside a learner that was judged, what could not be called is only mentioned."""
    kept = [v for v in verdicts if v.status != "unusable" or v.function in DOCUMENTED]
    kept = kept if any(verdict.status != "unusable" for verdict in kept) else verdicts
    if demands.method:
        kept = [v for v in kept if v.method == demands.method or not v.method] or kept
    others = [f"{v.function} ({v.summary})" for v in verdicts if all(v is not k for k in kept)]
    notes = tuple(f"Also seen: {other}." for other in others)
    return [*kept[:-1], replace(kept[-1], notes=kept[-1].notes + notes)]


def _nothing_found(file: str, name: str, program: Program) -> Verdict:
    broken = [error for key, error in program.errors.items() if key in ("", name, *program.defined)]
    if broken:
        return Verdict(file, name, "unusable", _explain(broken[0], str(program.path)))
    defined = program.defined
    seen = ", ".join(defined[:MOST_NAMES_SHOWN]) + ", ..." * (len(defined) > MOST_NAMES_SHOWN)
    if name:
        return Verdict(file, name, "unusable", f"it defines no {name}, only {seen or 'variables'}")
    why = f"none of {seen} learns with a λ from an env, episodes or steps"
    summary = (
        f"it cannot be called: {why if seen else 'it defines no function or class'}; use --log"
    )
    return Verdict(file, name, "unusable", summary, advice=HOW_TO_LOG)


def _explain(error: BaseException, path: str) -> str:
    def at(file: str, line: int | None, text: str | None) -> str:
        return f" at{file.removeprefix(path)} line {line}: {(text or '').strip():.100}"

    own = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(path)]
    where = at(own[-1].filename, own[-1].lineno, own[-1].line) if own else ""
    if isinstance(error, SyntaxError) and not where:
        where = at(error.filename or "", error.lineno, error.text) * bool(error.lineno)
        return f"SyntaxError ({error.msg}){where}"
    if isinstance(error, SystemExit):
        return f"sys.exit() was called{where}"
    return f"{error}{where}" if isinstance(error, Misuse | OutOfTime) else f"{error!r:.200}{where}"
