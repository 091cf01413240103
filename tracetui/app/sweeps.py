"""Sweeps in the background: one process each, cancelled when unwanted, and remembered when done."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from tracetui.app.status import sentence
from tracetui.errors import Refusal
from tracetui.sweeps.grid import Sweep
from tracetui.sweeps.results import SweepResult
lazy from tracetui.sweeps.background import BackgroundSweep
lazy from tracetui.sweeps.notices import COMPILING
lazy from tracetui.workers import WorkerDied

SETTLE_SECONDS = 0.08
"""A held key asks for many sweeps in a row; only the last is started."""
POINTS_REMEMBERED = 10_000_000


@dataclass(eq=False)
class Job:
    sweep: Sweep
    share: float = 0.0
    result: SweepResult | None = None
    """The results so far."""
    stopped: str = ""
    """Why it will not finish."""
    cause: str = ""
    """The full message of a failure."""
    compiling: bool = False
    task: asyncio.Task[None] | None = None

    @property
    def running(self) -> bool:
        return self.share < 1 and not self.stopped


class Sweeps:
    """Each place that shows a sweep has a slot, which holds the one that it wants now."""

    def __init__(
        self, changed: Callable[[], None], say: Callable[[str], None], jobs: int | None = None
    ) -> None:
        self._changed, self._say, self._jobs = changed, say, jobs
        self._said: set[str] = set()
        self._slots: dict[str, Job] = {}
        self._finished: dict[Sweep, Job] = {}

    def want(self, slot: str, sweep: Sweep) -> Job:
        job = self._slots.get(slot)
        if job and (job.sweep is sweep or job.sweep == sweep):
            return job
        self.drop(slot)
        running = (job for job in self._slots.values() if job.running and job.sweep == sweep)
        job = self._finished.get(sweep) or next(running, None)
        if job is None:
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
        """Drops the stopped sweeps, so that they start again when they are next wanted."""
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
            await self._follow(job, BackgroundSweep(job.sweep, self._jobs))
        except WorkerDied:
            self._stop(job, "its worker died", "The sweep's worker died. Press r to run it again.")
        except Refusal as refusal:
            self._stop(job, "it failed", sentence(refusal))
        except Exception as error:  # as when the system allows no more processes, or memory
            self._stop(job, "it failed", f"The sweep cannot run: {str(error) or repr(error)}.")

    def _stop(self, job: Job, why: str, message: str) -> None:
        job.stopped, job.cause = why, message
        self._say(message)

    async def _follow(self, job: Job, worker: BackgroundSweep) -> None:
        loop, readable = asyncio.get_running_loop(), asyncio.Event()
        try:
            while job.running:
                # Watched only while waiting, so that one message cannot be announced twice.
                loop.add_reader(worker.fileno(), readable.set)
                await readable.wait()
                loop.remove_reader(worker.fileno())
                readable.clear()
                self._report(job, *worker.news())
        finally:
            loop.remove_reader(worker.fileno())
            worker.stop()

    def _report(self, job: Job, share: float, result: SweepResult | None, notice: str = "") -> None:
        job.share, job.result = share, result or job.result
        job.compiling = notice == COMPILING
        if notice and not job.compiling and notice not in self._said:
            self._said.add(notice)
            self._say(notice)
        if share == 1:
            while sum(map(_points, self._finished.values())) > POINTS_REMEMBERED:
                del self._finished[next(iter(self._finished))]
            self._finished[job.sweep] = job
        self._changed()


def _points(job: Job) -> int:
    return job.result.curves.size + 10_000 if job.result else 0
