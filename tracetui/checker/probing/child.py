"""Runs each job in a process of its own, which cannot outlast its time limit or harm the caller.

The processes are forked, so they import nothing anew, and a job may be any function at all.
"""

import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from select import select
from time import monotonic
from typing import NoReturn


@dataclass
class Child[Result]:
    index: int
    pid: int
    deadline: float
    received: bytearray = field(default_factory=bytearray)

    def end(self) -> int:
        """With all that it started. Gives its exit status."""
        for kill in (os.killpg, os.kill):
            with suppress(ProcessLookupError, PermissionError):
                kill(self.pid, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


def run_all[Result](
    jobs: Sequence[Callable[[], Result]], at_once: int, limit: float
) -> Iterator[tuple[int, Result | int | None]]:
    """Each job's index as it ends, with its result, or its exit status, or None if out of time."""
    waiting = list(enumerate(jobs))[::-1]
    running: dict[int, Child[Result]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                try:
                    pipe, pid = _start(waiting[-1][1])
                except OSError:
                    if not running:
                        raise
                    break  # no more processes are allowed, so go on with these
                running[pipe] = Child(waiting.pop()[0], pid, monotonic() + limit)
            soonest = min(child.deadline for child in running.values())
            ready = select(list(running), [], [], max(soonest - monotonic(), 0))[0]
            for pipe, child in list(running.items()):
                if pipe in ready and (chunk := os.read(pipe, 1 << 20)):
                    child.received += chunk
                elif pipe in ready or monotonic() > child.deadline:
                    os.close(pipe)
                    status = running.pop(pipe).end()
                    try:
                        result = pickle.loads(child.received)
                    except EOFError, pickle.UnpicklingError:
                        result = status if pipe in ready else None
                    yield child.index, result
    finally:
        for pipe, child in running.items():
            os.close(pipe)
            child.end()


def _start(job: Callable[[], object]) -> tuple[int, int]:
    reading, writing = os.pipe()
    try:
        with warnings.catch_warnings(action="ignore"):  # a notebook's kernel has threads
            pid = os.fork()
        if pid == 0:
            _work(job, writing)
    except OSError:
        os.close(reading)
        raise
    finally:
        os.close(writing)
    return reading, pid


def _work(job: Callable[[], object], pipe: int) -> NoReturn:
    status = 1
    try:
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in range(3):
            os.dup2(nowhere, descriptor)
        with open(os.devnull) as sys.stdin, open(os.devnull, "w") as sys.stdout:
            sys.stderr = sys.stdout
            result = pickle.dumps(job())
        with open(pipe, "wb", closefd=False) as file:
            file.write(result)
        status = 0
    finally:
        os._exit(status)  # without waiting for any thread that the job started
