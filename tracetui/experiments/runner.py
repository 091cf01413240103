"""Runs a sweep's pieces, here or on an executor, and adds them up in a fixed order."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tracetui.arrays import Floats
from tracetui.experiments import pieces
from tracetui.experiments.lockstep import run_piece
from tracetui.experiments.pieces import Piece, Tally
from tracetui.experiments.results import SweepResult
from tracetui.experiments.sweep import Sweep

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Progress = Callable[[float, Callable[[], SweepResult | None]], object]
"""Is told the share done, and how to get the result so far."""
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
    tuned = _run_grid(
        tuning, alpha, jobs, executor, lambda share, _: progress(share / 2, lambda: None)
    )
    early = tuned.curves[..., :episodes].mean(-1)
    best = replace(tuned, score=early).best_alpha[:, None]
    return _run_grid(
        sweep, best, jobs, executor, lambda share, so_far: progress((1 + share) / 2, so_far)
    )


def _run_grid(
    sweep: Sweep, alpha: Floats, jobs: int | None, executor: "Executor | None", progress: Progress
) -> SweepResult:
    work = pieces.cut(sweep.series, alpha, sweep.runs, sweep.expected_steps)
    size = pieces.updates(sweep.base, alpha.size, sweep.runs, sweep.expected_steps)
    jobs = min(jobs or (cores() if size > pieces.WORTH_SHARING else 1), len(work))
    total = Tally(np.zeros(alpha.shape), np.zeros(alpha.shape), np.zeros(alpha.shape), {})

    def so_far() -> SweepResult:
        return SweepResult.of(sweep, alpha, total)

    with _executor(executor, jobs) as pool:
        borrowed = executor is not None
        tallies = map(run_piece, work) if pool is None else _in_order(pool, work, borrowed)
        for done, (piece, tally) in enumerate(zip(work, tallies, strict=True), 1):
            with np.errstate(all="ignore"):
                total.add(tally, piece.place)
            progress(done / len(work), so_far)
    return so_far()


def _executor(given: "Executor | None", jobs: int) -> AbstractContextManager["Executor | None"]:
    if given is not None or jobs == 1:
        return nullcontext(given)
    from tracetui.experiments.pool import local_pool  # small sweeps skip even this import

    return local_pool(jobs)


def _in_order(pool: "Executor", work: list[Piece], borrowed: bool) -> Iterator[Tally]:
    pending: deque[Future[Tally]] = deque()
    try:
        for piece in work:
            pending.append(pool.submit(run_piece, piece))
            if len(pending) > PIECES_AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        # Our own pool is killed instead, and would complain of futures that were cancelled.
        for future in pending if borrowed else ():
            future.cancel()


def cores() -> int:
    """The cores that this process may use, which on a shared machine may not be all there are."""
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1
