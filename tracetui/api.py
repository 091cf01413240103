"""The Python API. Options are those of the command line, with `lam` for --lambda."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from importlib.util import find_spec
from math import inf
from typing import Any
lazy from concurrent.futures import Executor

import numpy as np
lazy from matplotlib.axes import Axes
lazy from pandas import DataFrame

from tracetui import limits
from tracetui.arrays import Floats, Ints
from tracetui.drawing.tabs.sweep_wording import describe_learners, describe_sweep, protocol
from tracetui.drawing.wording import count
from tracetui.errors import Mention, Refusal, as_keywords
from tracetui.export.captions import looking_ahead
from tracetui.export.endings import format_of
from tracetui.export.log import log_of
from tracetui.export.saving import Report, returns_report, run_report, sweep_report, written
from tracetui.files import write_file
from tracetui.runs import run
from tracetui.runs.forward_view import Agreement, ForwardView, agreements, look_ahead
from tracetui.runs.moments import moments, read_learners
from tracetui.runs.prediction import WalkFrame
from tracetui.settings.options import read_named, read_options
from tracetui.settings.parsing import choice, whole
from tracetui.settings.settings import Settings, resolve
from tracetui.sweeps.grid import make_sweep
from tracetui.sweeps.notices import COMPILING
from tracetui.sweeps.presets import PRESETS
from tracetui.sweeps.results import SweepResult
from tracetui.sweeps.runner import run_sweep
lazy from tracetui.export.figures.sheet import draw_panel


class Result(ABC):
    """What every result can do. `log` is for a sweep, and `vectors` for a run."""

    @abstractmethod
    def _report(self, view: str | None, log: bool | None, vectors: bool) -> Report: ...

    def plot(
        self, ax: Axes | None = None, *, view: str | None = None, log: bool | None = None
    ) -> Axes:
        """Draw it with matplotlib, on `ax` or on a new figure. Returns the axes."""
        with as_keywords(view=view):
            return draw_panel(self._report(view, log, False).sheet(), ax, view)

    def to_frame(self, *, vectors: bool = False) -> DataFrame:
        """The CSV's rows and columns, as a pandas DataFrame."""
        if find_spec("pandas") is None:
            raise Refusal("to_frame needs pandas: pip install pandas")
        return DataFrame(self._report(None, None, vectors).records(False).rows)

    def save(
        self,
        file: str | os.PathLike[str],
        *,
        view: str | None = None,
        log: bool | None = None,
        vectors: bool = False,
    ) -> None:
        """As --output does: the name's ending picks a table's format, or a figure's."""
        name = os.fspath(file)
        with as_keywords(view=view):
            write_file(name, written(format_of(name), self._report(view, log, vectors)))


class SweepScores(Result, SweepResult):
    def _report(self, view: str | None, log: bool | None, vectors: bool) -> Report:
        sweep = self.sweep
        view = read_named(Mention("view"), choice(sweep.views), view or sweep.usual_view)
        return sweep_report(self, view, PRESETS[sweep.preset].log if log is None else log)

    def __repr__(self) -> str:
        cells = "{:,} x {:,} cells".format(*self.score.shape)
        return f"<sweep of {cells}: {describe_sweep(self.sweep)}; {protocol(self)}>"


def sweep(
    preset: str | None = None,
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[float], object] = lambda share: None,
    **options: object,
) -> SweepScores:
    """Run a grid of learners. `method`, `features`, `trace`, `lam`, `n`, `alpha` may be lists."""
    with as_keywords(jobs=jobs, **options):
        grid = make_sweep(preset, read_options(options, sweep=True))
        if jobs is not None:
            jobs = read_named(Mention("jobs"), whole(1, limits.JOBS), jobs)
        result = run_sweep(grid, jobs, executor, lambda share, _: progress(share), say=_say_once)
    return SweepScores(**_fields(result))


@cache
def _say_once(notice: str) -> None:
    if notice != COMPILING:
        print(f"tracetui: {notice}", file=sys.stderr)


def _fields(result: Any) -> dict[str, Any]:
    return {column.name: getattr(result, column.name) for column in fields(result)}


class _UpToAFrame(Result):
    frame: run.Frame

    def _report(self, view: str | None, log: bool | None, vectors: bool) -> Report:
        frame = self.frame
        if not frame.step:
            raise Refusal("the run has taken no step yet; seek first")
        return run_report(
            frame.settings, run.frames(frame.settings, frame.step), lambda: frame, vectors
        )


class Run(_UpToAFrame):
    """One learner, which can be sought to any step in either direction."""

    def __init__(self, **options: object) -> None:
        with as_keywords(**options):
            self.settings: Settings = resolve(read_options(options))
            self._run = run.SeekableRun(self.settings)
        self.frame = self._run.frame

    def seek(self, step: int | None = None, *, episode: int | None = None) -> run.Frame:
        """Go to a step, or to the end of an episode. With neither, go to the end of the run."""
        read = whole(0, limits.STEPS)
        with as_keywords(step=step, episode=episode):
            self._run.seek(
                inf if step is None else read_named(Mention("step"), read, step),
                inf if episode is None else read_named(Mention("episode"), read, episode),
            )
        self.frame = self._run.frame
        return self.frame

    def __repr__(self) -> str:
        return f"<run at step {self.frame.step:,}: {describe_learners([self.settings])}>"


@dataclass(frozen=True, eq=False, repr=False)
class Steps(_UpToAFrame):
    """A run's log. Every array has a row a step; the names are the columns of `tracetui steps`."""

    episode: Ints
    step: Ints
    state: np.ndarray[Any, Any]
    action: np.ndarray[Any, Any]
    reward: Floats
    next_state: np.ndarray[Any, Any]
    next_action: np.ndarray[Any, Any]
    delta: Floats
    end: np.ndarray[Any, Any]
    values: Floats
    traces: Floats | None
    rms: Floats | None = None
    traces_cut: Ints | None = None
    frame: run.Frame = field(kw_only=True)
    """After the last step."""

    def __repr__(self) -> str:
        length = f"{count(len(self.step), 'step')} in {count(self.frame.episode, 'episode')}"
        return f"<{length}: {describe_learners([self.frame.settings])}>"


def steps(**options: object) -> Steps:
    """Run one learner and log every step."""
    with as_keywords(**options):
        columns, frame = log_of(resolve(read_options(options)))
    return Steps(**columns, frame=frame)


class _OfAMoment(Result):
    frames: Sequence[WalkFrame]

    def _report(self, view: str | None, log: bool | None, vectors: bool) -> Report:
        return returns_report(self.frames)


@dataclass(frozen=True, eq=False, repr=False)
class Forward(_OfAMoment, ForwardView):
    frames: Sequence[WalkFrame] = field(kw_only=True)

    def __repr__(self) -> str:
        returns = count(len(self.weights), "return")
        return f"<{looking_ahead(self.frames[0])}: {returns}, blended to {self.lambda_return:.6g}>"


class Agreements(dict[str, Agreement]):
    def __repr__(self) -> str:
        return f"<gaps: {', '.join(f'{name} {pair.gap:.3g}' for name, pair in self.items())}>"


class Returns(_OfAMoment, tuple[Forward, Agreements]):
    """It unpacks as the forward view, and how the backward view agrees over its episode."""

    @property
    def frames(self) -> Sequence[WalkFrame]:  # type: ignore[override]
        return self[0].frames


@dataclass(frozen=True, eq=False, repr=False)
class LambdaReturns(_OfAMoment):
    """The λ-return from one moment, against λ."""

    lam: Floats
    lambda_return: Floats
    frames: Sequence[WalkFrame] = field(kw_only=True)

    def __repr__(self) -> str:
        return f"<{looking_ahead(self.frames[0])}: the λ-return at {len(self.lam):,} values of λ>"


def returns(step: int | None = None, **options: object) -> Returns | LambdaReturns:
    """The forward view from a step; or with several values of `lam`, the λ-return against λ."""
    with as_keywords(step=step, **options):
        frames = moments(read_learners(options), step)
        if len(frames) == 1:
            view = Forward(**_fields(look_ahead(frames[0])), frames=frames)
            return Returns((view, Agreements(agreements(frames[0]))))
    blends = [look_ahead(frame).lambda_return for frame in frames]
    lams = [frame.settings.lam for frame in frames]
    return LambdaReturns(np.array(lams), np.array(blends), frames=frames)
