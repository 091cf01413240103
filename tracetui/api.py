"""The Python API. Options are those of the command line, with `lam` for --lambda."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np

from tracetui import limits
from tracetui.arrays import Floats, Ints
from tracetui.export.records import step_row
from tracetui.runs import run
from tracetui.runs.forward_view import Agreement, ForwardView, agreements, frame_at, look_ahead
from tracetui.settings.options import read_named, read_options
from tracetui.settings.parsing import whole
from tracetui.settings.settings import Settings, resolve
from tracetui.sweeps.grid import make_sweep
from tracetui.sweeps.results import SweepResult
from tracetui.sweeps.runner import run_sweep

if TYPE_CHECKING:
    from concurrent.futures import Executor


def sweep(
    preset: str | None = None,
    *,
    jobs: int | None = None,
    executor: "Executor | None" = None,
    progress: Callable[[float], object] = lambda share: None,
    **options: object,
) -> SweepResult:
    """Run a grid of learners. `features`, `trace`, `lam`, `n` and `alpha` may be sequences."""
    grid = make_sweep(preset, read_options(options, sweep=True))
    if jobs is not None:
        jobs = read_named("jobs", whole(1, limits.JOBS), jobs)
    elif sys.platform != "linux":
        jobs = 1  # elsewhere a worker imports the user's script again, which few scripts expect
    return run_sweep(grid, jobs, executor, lambda share, _: progress(share))


class Run:
    """One learner, which can be sought to any step in either direction."""

    def __init__(self, **options: object) -> None:
        self.settings: Settings = resolve(read_options(options))
        self._run = run.SeekableRun(self.settings)

    def seek(self, step: int | None = None, *, episode: int | None = None) -> run.Frame:
        """Go to a step, or to the end of an episode. With neither, go to the end of the run."""
        count = whole(0, limits.STEPS)
        self._run.seek(
            inf if step is None else read_named("step", count, step),
            inf if episode is None else read_named("episode", count, episode),
        )
        return self._run.frame


@dataclass(frozen=True, eq=False)
class Steps:
    """A run's log. Every array has a row a step; the names are the columns of `tracetui steps`."""

    episode: Ints
    step: Ints
    state: Ints
    action: np.ndarray[Any, Any]
    reward: Floats
    next_state: Ints
    next_action: np.ndarray[Any, Any]
    delta: Floats
    end: np.ndarray[Any, Any]
    values: Floats
    traces: Floats | None
    rms: Floats | None = None
    traces_cut: Ints | None = None


def steps(**options: object) -> Steps:
    """Run one learner and log every step."""
    rows = [step_row(frame, vectors=True) for frame in run.frames(resolve(read_options(options)))]
    columns: dict[str, Any] = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    if rows[0]["traces"] is None:
        columns["traces"] = None
    return Steps(**columns)


def returns(step: int = 1, **options: object) -> tuple[ForwardView, dict[str, Agreement]]:
    """The forward view from a step, and how the backward view agrees over that step's episode."""
    frame = frame_at(read_options(options), read_named("step", whole(0, limits.STEPS), step))
    return look_ahead(frame), agreements(frame)
