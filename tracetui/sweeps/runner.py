"""Runs a sweep's pieces, here, in workers or on an executor, and adds them up in a fixed order."""

import os
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from functools import partial
from math import ceil
lazy from concurrent.futures import Executor, Future

import numpy as np

from tracetui.arrays import Floats
from tracetui.fast.control import can_compile, compile_for, has_loop
from tracetui.sweeps.grid import Sweep
from tracetui.sweeps.measuring import run_piece
from tracetui.sweeps.notices import COMPILING, SLOW_WITHOUT_NUMBA
from tracetui.sweeps.partition import WORTH_SHARING, Partition
from tracetui.sweeps.results import Cell, SweepResult
from tracetui.sweeps.tally import Tally
lazy from tracetui.sweeps import pool

type Progress = Callable[[float, Callable[[], SweepResult] | None], object]
"""Is told the share done and, if it has changed, how to get the result so far."""
type Tallies = Generator[Tally]
MOST_JOBS_UNASKED = 8
PIECES_SUBMITTED_AHEAD = 512
RUN_SCORES_KEPT = 300_000
"""A sweep with more runs its cells again when their scores are wanted, so memory stays level."""
PYTHON_SECONDS_A_STEP = 2e-6
WORTH_COMPILING = 0.6
"""Seconds in Python. Loading Numba takes about as long."""
WORTH_A_HINT = 10.0
PYTHON_IS_SLOWER = 10
"""For sharing out the work, than the compiled loop."""


def run_sweep(
    sweep: Sweep,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress = lambda share, so_far: None,
    early: bool = False,
    say: Callable[[str], object] = lambda notice: None,
) -> SweepResult:
    """With `early` all curves firm up together. `say` is told COMPILING or SLOW_WITHOUT_NUMBA."""
    compiled = _prepare_control(sweep, say, here=executor is None)
    run = _Runner(jobs, executor, early, compiled).run
    alpha = np.tile(sweep.alphas, (len(sweep.series), 1))
    if not sweep.tuning_episodes or len(sweep.alphas) == 1:
        return run(sweep, alpha, progress)
    episodes = min(sweep.tuning_episodes, sweep.base.episodes)
    tuning = replace(sweep, series=tuple(replace(row, episodes=episodes) for row in sweep.series))
    if sweep.base.walks:  # a file is cut into runs by their length, so that must not change
        tuning = sweep
    tuned = run(tuning, alpha, lambda share, _: progress(share / 2, None))
    best = replace(tuned, score=tuned.curves[..., :episodes].mean(-1)).best_alpha[:, None]
    return run(sweep, best, lambda share, so_far: progress((1 + share) / 2, so_far))


def _prepare_control(sweep: Sweep, say: Callable[[str], object], here: bool) -> bool:
    """Returns whether it is compiled. That is done before there are workers, and so only once."""
    if not sweep.base.control:
        return False
    looped = [row for row in sweep.series if has_loop(row)]
    steps = len(looped) * len(sweep.alphas) * sweep.runs * sweep.base.expected_steps
    seconds = steps * PYTHON_SECONDS_A_STEP * (1 + sweep.base.tiles.tilings / 4)
    if seconds < WORTH_COMPILING:
        return False
    if not can_compile():
        if seconds > WORTH_A_HINT:
            say(SLOW_WITHOUT_NUMBA)
        return False
    for row in looped if here else ():
        compile_for(row, lambda: say(COMPILING))
    return True


def cores() -> int:
    """The cores that this process may use, which on a shared machine may not be all there are."""
    return os.process_cpu_count() or 1


def usual_jobs(updates: float) -> int:
    """A worker for each share of work that pays for one, and never a whole shared machine."""
    return min(ceil(updates / WORTH_SHARING), cores(), MOST_JOBS_UNASKED)


class _Runner:
    def __init__(
        self, jobs: int | None, executor: Executor | None, early: bool, compiled: bool
    ) -> None:
        self.jobs, self.executor, self.early, self.compiled = jobs, executor, early, compiled

    def run(
        self, sweep: Sweep, alpha: Floats, progress: Progress, keep: bool = False
    ) -> SweepResult:
        partition = Partition(sweep, alpha, self.early, self.compiled)
        count, added, share = len(partition), 0, 0.0
        total = Tally.empty(alpha.shape)
        keep = keep or alpha.size * sweep.runs <= RUN_SCORES_KEPT
        by_run = np.full((*alpha.shape, sweep.runs), np.nan) if keep else None
        # The caller's executor may be shut by the time that a cell is run again.
        again = partial(_Runner(self.jobs, None, False, self.compiled).run_again, sweep, alpha)

        def so_far() -> SweepResult:
            return SweepResult.of(sweep, alpha, total, by_run, again)

        def report(pieces_done: float, news: Callable[[], SweepResult] | None = None) -> None:
            nonlocal share
            share = 1.0 if added == count else min(max(share, pieces_done / count), 0.999)
            progress(share, news)

        with closing(self._tallies(partition, report)) as tallies:
            for piece, tally in zip(partition, tallies, strict=True):
                total.add(tally, piece.place)
                if by_run is not None:
                    by_run[piece.place][..., piece.runs.start : piece.runs.stop] = tally.scores
                added += 1
                report(added, so_far)
        return so_far()

    def run_again(self, sweep: Sweep, alpha: Floats, cells: list[Cell]) -> Floats:
        """Each run's score, shaped (cells, runs)."""
        few = replace(sweep, series=tuple(sweep.series[row] for row, _ in cells))
        steps = np.array([[alpha[cell]] for cell in cells])
        scores = self.run(few, steps, lambda share, so_far: None, keep=True).by_run
        assert scores is not None
        return scores[:, 0]

    def _tallies(self, partition: Partition, report: Callable[[float], None]) -> Tallies:
        if self.executor is not None:
            yield from _on_executor(partition, self.executor)
            return
        work = partition.updates
        if partition.sweep.base.control and not self.compiled:
            work *= PYTHON_IS_SLOWER
        jobs = min(self.jobs or usual_jobs(work), len(partition))
        if jobs > 1 and os.name == "posix":
            workers = pool.start_workers(partition, jobs)
            try:
                if workers:
                    yield from pool.share_out(len(partition), workers, report)
                    return
            finally:
                for worker in workers:
                    worker.stop()
        for done, piece in enumerate(partition):
            yield run_piece(piece, lambda share: report(done + share))  # noqa: B023


def _on_executor(partition: Partition, executor: Executor) -> Tallies:
    pending: deque[Future[Tally]] = deque()
    try:
        for piece in partition:
            pending.append(executor.submit(run_piece, piece))
            if len(pending) > PIECES_SUBMITTED_AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
