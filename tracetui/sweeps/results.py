"""What a sweep measured."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.settings.settings import Settings
from tracetui.sweeps.grid import Sweep
from tracetui.sweeps.tally import Tally

type Cell = tuple[int, int]
type RunAgain = Callable[[list[Cell]], Floats]
"""Gives each run's score in these cells."""


@dataclass(frozen=True, eq=False)
class SweepResult:
    """Arrays begin with the axes (series, α). An error that overflowed is inf, never NaN."""

    sweep: Sweep
    alpha: Floats
    runs: Ints
    """How many runs each cell has had so far. A cell that has had none holds NaN."""
    score: Floats
    """The mean of `measure` over episodes and runs."""
    stderr: Floats
    """Of the score, over runs. NaN for a single run."""
    diverged: Ints
    """How many runs diverged."""
    curves: Floats
    """The mean of `measure` for each episode, on a last axis."""
    curve_stderr: Floats
    cost: Floats | None
    """In prediction, the mean number of weights updated by the end of each episode."""
    extras: dict[str, Floats]
    """In control: steps, return, cuts, greedy_finished, greedy_steps and greedy_return."""
    by_run: Floats | None = None
    """Each run's score, on a last axis, if they are few enough to keep. See `run_scores`."""
    run_again: RunAgain | None = None
    known_lead: float | None = None

    @classmethod
    def of(
        cls, sweep: Sweep, alpha: Floats, tally: Tally, by_run: Floats | None, run_again: RunAgain
    ) -> SweepResult:
        runs, sums = tally.runs, dict(tally.sums)

        def mean(total: Floats) -> Floats:
            known = np.where(np.isnan(total), np.inf, total)
            return known / (runs if total.ndim == 2 else runs[..., None])

        with np.errstate(all="ignore"):
            stderr = np.where(runs > 1, np.sqrt(mean(tally.spread) / (runs - 1)), np.nan)
            curves = mean(sums.pop("curves"))
            diverged = sums.pop("diverged").astype(int)
            variance = (mean(sums.pop("squares")) - curves**2).clip(0)
            curve_stderr = np.sqrt(variance / np.where(runs > 1, runs - 1, np.nan)[..., None])
            cost = mean(sums.pop("cost")).cumsum(-1) if "cost" in sums else None
            extras = {name: total / runs for name, total in sums.items()}
            if sweep.base.control:
                extras["cuts"] = sums["cuts"].astype(int)
            score = mean(tally.total)
        measured = score, stderr, diverged, curves, curve_stderr, cost, extras
        return cls(sweep, alpha, runs.astype(int), *measured, by_run, run_again)

    @property
    def series(self) -> tuple[Settings, ...]:
        return self.sweep.series

    @property
    def measure(self) -> str:
        """`rms` in prediction; `steps` or `return` in control."""
        return self.sweep.base.task.measure

    @property
    def rms(self) -> Floats:
        if self.sweep.base.control:
            raise AttributeError("a control sweep has no RMS error; see score and extras")
        return self.score

    @property
    def complete(self) -> bool:
        return bool((self.runs == self.sweep.runs).all())

    @property
    def badness(self) -> Floats:
        """The score, turned so that lower is better, and inf where there is none yet."""
        signed = -self.score if self.measure == "return" else self.score
        return np.where(np.isnan(signed), np.inf, signed)

    @property
    def best(self) -> Ints:
        """The column of each series' best α."""
        columns: Ints = self.badness.argmin(1)
        return columns

    @property
    def best_alpha(self) -> Floats:
        return self.alpha[np.arange(len(self.alpha)), self.best]

    @property
    def best_score(self) -> Floats:
        return self.score[np.arange(len(self.alpha)), self.best]

    def ranking(self) -> list[Cell]:
        """Each series' best cell, the best first."""
        best = self.best
        return [(int(row), int(best[row])) for row in self.badness.min(1).argsort(kind="stable")]

    def run_scores(self, cell: Cell) -> Floats:
        """Each run's score in one cell. A large sweep does not keep them, and runs it again."""
        return np.asarray(self._run_scores([cell])[0])

    def _run_scores(self, cells: list[Cell]) -> Floats:
        if self.by_run is not None:
            scores = np.array([self.by_run[cell][: self.runs[cell]] for cell in cells])
        else:
            assert self.run_again is not None
            scores = self.run_again(cells)
        return np.where(np.isnan(scores), np.inf, scores)

    @cached_property
    def lead(self) -> float:
        """The best series' lead over the next, in standard errors. NaN if it cannot be told.

        Cells share their walks, so it is judged on their differences, run by run.
        """
        if self.known_lead is not None:
            return self.known_lead
        pair = self.ranking()[:2]
        runs = {int(self.runs[cell]) for cell in pair}
        if len(pair) < 2 or len(runs) > 1 or min(runs) < 2:
            return np.nan
        if self.by_run is None and not self.complete:
            return np.nan
        with np.errstate(all="ignore"):
            gaps = np.diff(self._run_scores(pair), axis=0)[0]
            if np.abs(gaps).max() <= 1e-9 * abs(self.score[pair[0]]):  # one learner by two names
                return 0.0
            return float(abs(gaps.mean()) / gaps.std(ddof=1) * len(gaps) ** 0.5)

    def settings(self, cell: Cell) -> Settings:
        """The learner of one cell. A run of it has the random numbers of the sweep's first run."""
        return replace(self.series[cell[0]], alpha=float(self.alpha[cell]))
