"""Checks each target in a worker, which cannot outlast its time limit or harm the caller."""

import os
import signal
import sys
import warnings
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from math import inf
from multiprocessing.connection import Connection, wait
from time import monotonic
from typing import Any, NamedTuple

from tracetui.checker.adapters.cases import cases
from tracetui.checker.adapters.spellings import use_names
from tracetui.checker.checking import observe_target, verdicts_on
from tracetui.checker.folders import split
from tracetui.checker.judge.judge import Demands
from tracetui.checker.verdict import Verdict, our_fault
from tracetui.workers import Worker, WorkerDied

type CheckTarget = str | Callable[..., Any]
GRACE = 5.0
"""Seconds past the time limit, for reporting the line that was stuck."""
MOST_AT_ONCE = 32


class Request(NamedTuple):
    demands: Demands
    timeout: float
    names: Mapping[str, str]
    """The user's own, each with its quantity."""


def check_all(
    targets: list[CheckTarget], request: Request, report: Callable[[float], None] = lambda _: None
) -> list[Verdict]:
    cases(control=False), cases(control=True)  # made once, before the workers fork
    at_once = min(os.process_cpu_count() or 1, MOST_AT_ONCE)
    waiting = deque(range(len(targets)))
    running: dict[Any, int] = {}
    deadlines: dict[Worker, float] = {}
    found: dict[int, list[Verdict]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                try:
                    worker = _start(targets[waiting[0]], request)
                except OSError:
                    if not running:
                        raise
                    break  # no more processes are allowed, so go on with these
                running[worker] = waiting.popleft()
                deadlines[worker] = monotonic() + request.timeout + GRACE
            soonest = min(deadlines[worker] for worker in running)
            ready = wait(list(running), min(max(soonest - monotonic(), 0), 60))
            for worker, index in list(running.items()):
                if worker in ready:
                    verdicts = _receive(worker, targets[index])
                elif monotonic() > deadlines[worker]:
                    why = f"it was still running after {request.timeout:g} seconds"
                    verdicts = [_unusable(targets[index], why)]
                else:
                    continue
                if verdicts is None:  # the program has run, and judging has a budget of its own
                    deadlines[worker] = inf
                    continue
                worker.stop()
                found[running.pop(worker)] = verdicts
                report(len(found) / len(targets))
    finally:
        for worker in running:
            worker.stop()
    return [verdict for index in sorted(found) for verdict in found[index]]


def _start(target: CheckTarget, request: Request) -> Worker:
    """Forked even beside a notebook's threads, since no other way takes any function or class."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return Worker(partial(_check, target, request), fork=True)


def _receive(worker: Worker, target: CheckTarget) -> list[Verdict] | None:
    try:
        verdicts: list[Verdict] | None = worker.receive()
    except WorkerDied:
        why = f"the process ended with status {worker.stop()} before giving a result"
        return [_unusable(target, why)]
    return verdicts


def _unusable(target: CheckTarget, why: str) -> Verdict:
    file, name = split(target) if isinstance(target, str) else ("", getattr(target, "__name__", ""))
    return Verdict(file, name, "unusable", why)


def _check(target: CheckTarget, request: Request, connection: Connection) -> None:
    _cut_loose()
    use_names(request.names)
    file, thing = split(target) if isinstance(target, str) else ("", target)
    if os.path.isdir(file):
        connection.send([_unusable(target, "it has no .py file and no notebook")])
        return
    try:
        observed = observe_target(file, thing, request.timeout)
        connection.send(None)
        connection.send(verdicts_on(observed, file, request.demands))
    except Exception as error:  # it must not cost the other files their verdicts
        connection.send([_unusable(target, our_fault(error))])


def _cut_loose() -> None:
    """In a session of its own, so that all it starts can be ended, and with no terminal."""
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)
    sys.stdin = os.fdopen(nowhere, closefd=False)
    sys.stdout = sys.stderr = os.fdopen(nowhere, "w", encoding="utf-8", closefd=False)
