"""What a sweep measured."""

from dataclasses import dataclass, replace

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.settings.settings import Settings
from tracetui.sweeps.grid import Sweep
from tracetui.sweeps.partition import Tally

Cell = tuple[int, int]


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
    cost: Floats | None
    """In prediction, the mean number of weights updated by the end of each episode."""
    extras: dict[str, Floats]
    """In control: steps, return, cuts, greedy_finished, greedy_steps and greedy_return."""

    @classmethod
    def of(cls, sweep: Sweep, alpha: Floats, tally: Tally) -> "SweepResult":
        runs, sums = tally.runs, dict(tally.sums)

        def mean(total: Floats) -> Floats:
            known = np.where(np.isnan(total), np.inf, total)
            return known / (runs if total.ndim == 2 else runs[..., None])

        with np.errstate(all="ignore"):
            stderr = np.where(runs > 1, np.sqrt(mean(tally.spread) / (runs - 1)), np.nan)
            curves, diverged = mean(sums.pop("curves")), sums.pop("diverged").astype(int)
            cost = mean(sums.pop("cost")).cumsum(-1) if "cost" in sums else None
            extras = {name: mean(total) for name, total in sums.items()}
            if sweep.base.control:
                extras["cuts"] = sums["cuts"].astype(int)
                for name in ("greedy_steps", "greedy_return"):
                    extras[name] = sums[name] / sums["greedy_finished"]
            score = mean(tally.total)
        return cls(sweep, alpha, runs.astype(int), score, stderr, diverged, curves, cost, extras)

    @property
    def series(self) -> tuple[Settings, ...]:
        return self.sweep.series

    @property
    def measure(self) -> str:
        """`rms` in prediction; `steps` or `return` in control."""
        return self.sweep.base.world.measure if self.sweep.base.control else "rms"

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

    @property
    def lead(self) -> float:
        """Of the best series over the next, in standard errors. NaN where that cannot be told."""
        best, *rest = self.ranking()
        noise = np.hypot(self.stderr[best], self.stderr[rest[0]]) if rest else 0
        return float(abs(self.score[rest[0]] - self.score[best]) / noise) if noise else np.nan

    def settings(self, cell: Cell) -> Settings:
        """The learner of one cell. A single run with these settings is the sweep's first run."""
        return replace(self.series[cell[0]], alpha=float(self.alpha[cell]))
