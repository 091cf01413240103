"""Sweeps in the background: one process each, cancelled when unwanted, and remembered when done."""

import asyncio
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from tracetui.app.status import sentence
from tracetui.errors import Refusal
from tracetui.sweeps.grid import Sweep
from tracetui.sweeps.results import SweepResult
from tracetui.sweeps.worker import LENGTH_BYTES

WORKER = "tracetui.sweeps.worker"
SETTLE_SECONDS = 0.08
"""A held key asks for many sweeps in a row; only the last is started."""
POINTS_REMEMBERED = 10_000_000


@dataclass(eq=False)
class Job:
    sweep: Sweep
    share: float = 0.0
    result: SweepResult | None = None
    """So far."""
    stopped: str = ""
    """Why it will not finish."""
    task: asyncio.Task[None] | None = None

    @property
    def running(self) -> bool:
        return self.share < 1 and not self.stopped


class Sweeps:
    """Each place that shows a sweep has a slot, which holds the one that it wants now."""

    def __init__(
        self, changed: Callable[[], None], failed: Callable[[str], None], jobs: int | None = None
    ) -> None:
        self._changed, self._failed, self.jobs = changed, failed, jobs
        self._slots: dict[str, Job] = {}
        self._finished: dict[Sweep, Job] = {}

    def want(self, slot: str, sweep: Sweep) -> Job:
        if (job := self._slots.get(slot)) and (job.sweep is sweep or job.sweep == sweep):
            return job
        self.drop(slot)
        running = (each for each in self._slots.values() if each.running and each.sweep == sweep)
        if (job := self._finished.get(sweep) or next(running, None)) is None:
            job = Job(sweep)
            self._start(job)
        self._slots[slot] = job
        return job

    def drop(self, slot: str) -> None:
        job = self._slots.pop(slot, None)
        if job is not None and job not in self._slots.values():
            self.cancel(job)

    def cancel(self, job: Job) -> None:
        if job.running and job.task is not None:
            job.stopped = "cancelled"
            job.task.cancel()

    def forget_stopped(self) -> None:
        """So that they start again when they are next wanted."""
        self._slots = {slot: job for slot, job in self._slots.items() if not job.stopped}

    async def close(self) -> None:
        tasks = [job.task for job in self._slots.values() if job.task]
        for slot in list(self._slots):
            self.drop(slot)
        await asyncio.gather(*tasks, return_exceptions=True)

    def _start(self, job: Job) -> None:
        job.task = asyncio.create_task(self._run(job))

    async def _run(self, job: Job) -> None:
        await asyncio.sleep(SETTLE_SECONDS)
        try:
            await self._follow_worker(job)
        except (asyncio.IncompleteReadError, OSError):
            job.stopped = "its worker died"
            self._failed("The sweep's worker died. Press r to run it again.")
        except Refusal as refusal:
            job.stopped = "it failed"
            self._failed(sentence(refusal))
        self._changed()

    async def _follow_worker(self, job: Job) -> None:
        pipe = asyncio.subprocess.PIPE
        worker = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", WORKER),
            stdin=pipe,
            stdout=pipe,
            stderr=asyncio.subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            process_group=0,
        )
        assert worker.stdin is not None and worker.stdout is not None
        try:
            worker.stdin.write(pickle.dumps(job.sweep))
            while job.running:
                length = int.from_bytes(await worker.stdout.readexactly(LENGTH_BYTES))
                share, measured = pickle.loads(await worker.stdout.readexactly(length))
                if isinstance(measured, str):
                    raise Refusal(measured)
                self._report(job, share, measured and SweepResult(job.sweep, **measured))
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(worker.pid, signal.SIGKILL)
            worker.stdin.close()
            await worker.communicate()

    def _report(self, job: Job, share: float, result: SweepResult | None) -> None:
        job.share, job.result = share, result or job.result
        if share == 1:
            while sum(map(_points, self._finished.values())) > POINTS_REMEMBERED:
                del self._finished[next(iter(self._finished))]
            self._finished[job.sweep] = job
        self._changed()


def _points(job: Job) -> int:
    return job.result.curves.size + 10_000 if job.result else 0
