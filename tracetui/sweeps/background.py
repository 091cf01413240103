"""A sweep in a process of its own, so that the app's thread never waits for it."""

import os
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any

from tracetui.sweeps.grid import Sweep
from tracetui.sweeps.results import SweepResult
from tracetui.workers import Worker
lazy from tracetui.sweeps.runner import run_sweep

SECONDS_BETWEEN_REPORTS = 0.25


class BackgroundSweep(Worker):
    def __init__(self, sweep: Sweep, jobs: int | None = None) -> None:
        super().__init__(partial(_run, sweep, jobs))
        self._sweep = sweep

    def news(self) -> tuple[float, SweepResult | None, str]:
        """The share done, which ends on 1; the result so far, if that has changed; any notice."""
        share, measured, notice = self.receive()
        result = SweepResult(self._sweep, **measured) if measured else None
        return share, result, notice


def _run(sweep: Sweep, jobs: int | None, connection: Connection) -> None:
    os.nice(10)
    due, latest, has_sent = 0.0, None, False

    def report(share: float, so_far: Callable[[], SweepResult] | None) -> None:
        nonlocal due, latest, has_sent
        latest = so_far or latest
        is_first_result = latest is not None and not has_sent
        if share < 1 and (monotonic() > due or is_first_result):
            has_sent = has_sent or is_first_result
            connection.send((share, _measured(latest()) if latest else None, ""))
            due, latest = monotonic() + SECONDS_BETWEEN_REPORTS, None

    def say(notice: str) -> None:
        connection.send((0.0, None, notice))

    result = run_sweep(sweep, jobs, progress=report, early=True, say=say)
    connection.send((1.0, _measured(result), ""))


def _measured(result: SweepResult) -> dict[str, Any]:
    """The app has the sweep itself, and must not be left to run cells again for their lead."""
    known = {"known_lead": result.lead, "by_run": None, "run_again": None}
    return {f.name: getattr(result, f.name) for f in fields(result) if f.name != "sweep"} | known
