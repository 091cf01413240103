"""Runs a sweep's pieces, here or on an executor, and adds them up in a fixed order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tracetui.arrays import Floats
from tracetui.sweeps.grid import Sweep
from tracetui.sweeps.lockstep import run_piece
from tracetui.sweeps.partition import WORTH_SHARING, Partition, Piece, Tally
from tracetui.sweeps.results import SweepResult

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Progress = Callable[[float, Callable[[], SweepResult] | None], object]
"""Is told the share done and, if it has changed, how to get the result so far."""
Finished = Generator[tuple[Piece, Tally], None, None]
Started = tuple[Piece, "Future[Tally]"]
SECONDS_BETWEEN_REPORTS = 0.2
PIECES_AHEAD = 512


def run_sweep(
    sweep: Sweep,
    jobs: int | None = None,
    executor: "Executor | None" = None,
    progress: Progress = lambda share, so_far: None,
) -> SweepResult:
    alpha = np.tile(sweep.alphas, (len(sweep.series), 1))
    if not sweep.tuning_episodes or len(sweep.alphas) == 1:
        return _run_grid(sweep, alpha, jobs, executor, progress)
    episodes = min(sweep.tuning_episodes, sweep.base.episodes)
    tuning = replace(sweep, series=tuple(replace(each, episodes=episodes) for each in sweep.series))
    if sweep.base.walks:  # a file is cut into runs by their length, so that must not change
        tuning = sweep
    tuned = _run_grid(tuning, alpha, jobs, executor, lambda share, _: progress(share / 2, None))
    early = tuned.curves[..., :episodes].mean(-1)
    best = replace(tuned, score=early).best_alpha[:, None]
    return _run_grid(
        sweep, best, jobs, executor, lambda share, so_far: progress((1 + share) / 2, so_far)
    )


def _run_grid(
    sweep: Sweep, alpha: Floats, jobs: int | None, executor: "Executor | None", progress: Progress
) -> SweepResult:
    work = Partition(sweep.series, alpha, sweep.runs, sweep.expected_steps)
    count, added, share = len(work), 0, 0.0
    jobs = min(jobs or (cores() if work.updates > WORTH_SHARING else 1), count)
    total = Tally(np.zeros(alpha.shape), np.zeros(alpha.shape), np.zeros(alpha.shape), {})

    def so_far() -> SweepResult:
        return SweepResult.of(sweep, alpha, total)

    def report(pieces_done: float, news: Callable[[], SweepResult] | None = None) -> None:
        nonlocal share
        share = 1.0 if added == count else min(max(share, pieces_done / count), 0.999)
        progress(share, news)

    if executor is not None:
        finished = _on_executor(work, executor)
    elif jobs > 1:
        finished = _on_local_pool(work, jobs, report)
    else:
        finished = _here(work, report)
    with closing(finished):
        for piece, tally in finished:
            with np.errstate(all="ignore"):
                total.add(tally, piece.place)
            report(added := added + 1, so_far)
    return so_far()


def _here(work: Partition, report: Callable[[float], None]) -> Finished:
    for done, piece in enumerate(work):
        yield piece, run_piece(piece, lambda share: report(done + share))  # noqa: B023


def _on_local_pool(work: Partition, jobs: int, report: Callable[[float], None]) -> Finished:
    # Small sweeps skip even these imports.
    from concurrent.futures import wait
    from multiprocessing import current_process

    from tracetui.sweeps.pool import local_pool

    if current_process().daemon:  # another pool's worker, which may not have children
        yield from _here(work, report)
        return
    with local_pool(jobs) as pool:
        for piece, future in _started(work, pool.start, deque()):
            while wait([future], SECONDS_BETWEEN_REPORTS).not_done:
                report(pool.pieces_done)
            yield piece, future.result()


def _on_executor(work: Partition, executor: "Executor") -> Finished:
    pending: deque[Started] = deque()
    try:
        for piece, future in _started(work, lambda each: executor.submit(run_piece, each), pending):
            yield piece, future.result()
    finally:
        for _, future in pending:
            future.cancel()


def _started(
    work: Partition, start: "Callable[[Piece], Future[Tally]]", pending: deque[Started]
) -> Iterator[Started]:
    """In order, with the pieces to come already started and waiting in `pending`."""
    for piece in work:
        pending.append((piece, start(piece)))
        if len(pending) > PIECES_AHEAD:
            yield pending.popleft()
    while pending:
        yield pending.popleft()


def cores() -> int:
    """The cores that this process may use, which on a shared machine may not be all there are."""
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1
