"""What a sweep's pieces measured, added up."""

from dataclasses import dataclass

import numpy as np

from tracetui.arrays import Floats

type Block = tuple[slice, slice]
"""Rows and columns in the sweep."""


@dataclass(eq=False)
class Tally:
    """Every array begins with the axes (series, columns)."""

    runs: Floats
    total: Floats
    """The sum of the runs' scores."""
    spread: Floats
    """The sum of their squared distances from their mean."""
    sums: dict[str, Floats]
    """Anything else that was measured, summed over runs."""
    scores: Floats | None = None
    """Of one piece, with its runs on the last axis."""

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> Tally:
        return cls(np.zeros(shape), np.zeros(shape), np.zeros(shape), {})

    @classmethod
    def of(cls, scores: Floats, sums: dict[str, Floats]) -> Tally:
        """From scores shaped (runs, series, columns)."""
        total, by_run = scores.sum(0), scores.transpose(1, 2, 0)
        spread = np.square(scores - total / len(scores)).sum(0)
        return cls(np.full(total.shape, float(len(scores))), total, spread, sums, by_run)

    @np.errstate(all="ignore")
    def add(self, other: Tally, place: Block) -> None:
        """The pairwise update of Chan, Golub and LeVeque."""
        had = self.runs[place]
        gap = other.total / other.runs - self.total[place] / np.maximum(had, 1)
        between = np.where(had > 0, gap**2 * had * other.runs / (had + other.runs), 0)
        self.spread[place] += other.spread + between
        self.total[place] += other.total
        self.runs[place] += other.runs
        for name, amount in other.sums.items():
            if name not in self.sums:
                self.sums[name] = np.zeros(self.runs.shape + amount.shape[2:])
            self.sums[name][place] += amount
