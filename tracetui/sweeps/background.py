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

    def news(self) -> tuple[float, SweepResult | None]:
        """The share done, which ends on 1, and the result so far if that has changed."""
        share, measured = self.receive()
        return share, measured and SweepResult(self._sweep, **measured)


def _run(sweep: Sweep, jobs: int | None, connection: Connection) -> None:
    os.nice(10)
    due, latest = 0.0, None

    def report(share: float, so_far: Callable[[], SweepResult] | None) -> None:
        nonlocal due, latest
        latest = so_far or latest
        if share < 1 and monotonic() > due:
            connection.send((share, _measured(latest()) if latest else None))
            due, latest = monotonic() + SECONDS_BETWEEN_REPORTS, None

    connection.send((1.0, _measured(run_sweep(sweep, jobs, progress=report, early=True))))


def _measured(result: SweepResult) -> dict[str, Any]:
    """The app has the sweep itself, and must not be left to run cells again for their lead."""
    known = {"known_lead": result.lead, "by_run": None, "run_again": None}
    return {f.name: getattr(result, f.name) for f in fields(result) if f.name != "sweep"} | known
