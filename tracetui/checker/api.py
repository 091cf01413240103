"""`tracetui.check`, and what the command shares with it."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from tracetui.checker.algorithms import METHODS, PAIRED
from tracetui.checker.checking import check_file, check_function
from tracetui.checker.judge import Demands
from tracetui.checker.probing.cases import cases
from tracetui.checker.probing.child import run_all
from tracetui.checker.verdict import Verdict
from tracetui.errors import Refusal, quoted
from tracetui.settings.options import read_named
from tracetui.settings.parsing import choice, number
from tracetui.sweeps.runner import cores

Target = str | Callable[..., Any]
TRACES = (*PAIRED, "dutch")
SUFFIXES = (".py", ".ipynb")
NOT_SUBMISSIONS = ("__pycache__", "__MACOSX", "site-packages", "venv", "node_modules")
GRACE = 5.0
"""Seconds past the time limit for judging, or for reporting the line that was stuck."""
MOST_AT_ONCE = 32


def check(
    target: str | os.PathLike[str] | Callable[..., Any],
    trace: str | None = None,
    timeout: float = 10.0,
    method: str | None = None,
) -> list[Verdict]:
    """Check a function, a class, `FILE`, `FILE:name` or a folder: a verdict for each learner.

    The code is run, in a process of its own.
    """
    if isinstance(target, str | os.PathLike):
        targets: list[Target] = [*expand(os.fspath(target))]
    elif callable(target) and not isinstance(target, type(print)):
        targets = [target]
    else:
        raise Refusal("check takes a Python function, a class, or the name of a file or folder")
    return check_all(targets, read_demands(method, trace), read_timeout(timeout))


def read_demands(method: str | None, trace: str | None) -> Demands:
    return Demands(
        None if method is None else read_named("--method", choice(METHODS), method),
        None if trace is None else read_named("--trace", choice(TRACES), trace),
    )


def read_timeout(timeout: object) -> float:
    return read_named("--timeout", number(0.1, 3600), timeout)


def expand(target: str) -> list[str]:
    """A folder stands for its files and notebooks, and for each subfolder that has neither."""
    if not os.path.isdir(folder := os.path.expanduser(target)):
        return [target]
    found = []
    for entry in _entries(Path(folder)):
        found += list(map(str, _code_in(entry))) or [str(entry)] * entry.is_dir()
    if all(map(os.path.isdir, found)):
        raise Refusal(f"{quoted(target)} has no .py file and no notebook")
    return found


def _entries(folder: Path) -> list[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        return []
    kept = (each for each in entries if each.name[0] != "." and each.name not in NOT_SUBMISSIONS)
    return [each for each in kept if not os.path.exists(each / "pyvenv.cfg")]


def _code_in(path: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    if not os.path.isdir(path):
        yield from [path] * (path.suffix.lower() in SUFFIXES)
    elif (real := path.resolve()) not in above and real not in path.parent.resolve().parents:
        for entry in _entries(path) if real != path.parent.resolve() else ():
            yield from _code_in(entry, above | {real})


def split(target: str) -> tuple[str, str]:
    """FILE:name as its two parts. The name is empty if there is none."""
    file, _, name = target.rpartition(":")
    named = file and name.isidentifier() and not os.path.exists(target)
    return (file, name) if named else (target, "")


def check_all(
    targets: list[Target],
    demands: Demands,
    timeout: float,
    report: Callable[[float], None] = lambda _: None,
) -> list[Verdict]:
    def job(target: Target) -> list[Verdict]:
        try:
            if not isinstance(target, str):
                return check_function(target, demands, timeout)
            if os.path.isdir(target):
                return _unusable(target, "it has no .py file and no notebook")
            return check_file(*split(target), demands, timeout)
        except Exception as error:  # one odd file must not cost the others their verdicts
            return _unusable(target, f"the checker could not follow it ({error!r:.200}); use --log")

    for control in (False, True):
        cases(control)  # once, before the processes fork
    found: dict[int, list[Verdict]] = {}
    jobs = [partial(job, target) for target in targets]
    for index, result in run_all(jobs, min(cores(), MOST_AT_ONCE), timeout + GRACE):
        if not isinstance(result, list):
            ended = f"the process ended with status {result} before giving a result"
            stuck = f"no result in {timeout:g} s (an endless loop?)"
            result = _unusable(targets[index], stuck if result is None else ended)
        found[index] = result
        report(len(found) / len(targets))
    return [verdict for index in sorted(found) for verdict in found[index]]


def _unusable(target: Target, why: str) -> list[Verdict]:
    where = split(target) if isinstance(target, str) else ("", getattr(target, "__name__", ""))
    return [Verdict(*where, "unusable", why)]
