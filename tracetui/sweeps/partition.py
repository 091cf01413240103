"""Cuts a sweep into pieces that each learn in lockstep, and adds up what they measured.

The cut depends on the sweep alone, so results are the same whoever runs the pieces.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import merge
from itertools import groupby, pairwise, starmap
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from tracetui.arrays import Floats
from tracetui.runs.batch import learner_type
from tracetui.settings.settings import Settings

if TYPE_CHECKING:
    from tracetui.sweeps.grid import Sweep

CELLS_IN_STEP = 10_000
"""Cells times runs in a piece: enough to hide numpy's overhead, few enough to stay in the cache."""
NUMBERS_HELD = 10_000_000
USUAL_TAPE_STEPS = 800_000
MOST_TAPE_STEPS = 2_000_000
FEW_EPISODES = 10
"""A tape grows to hold this many of each run, since with fewer most runs wait for the longest."""
CONTROL_LANES = 800
CONTROL_PAIRS = 2_000_000
WORTH_SHARING = 30e6
"""Updates in a sweep from which a second process pays for itself."""

Place = tuple[slice, slice]
"""Rows and columns in the sweep."""


@dataclass(frozen=True, eq=False)
class Piece:
    series: Sequence[Settings]
    """They differ in λ or n alone."""
    alpha: Floats
    """Shaped (series, columns)."""
    runs: range
    place: Place
    episodes_a_tape: int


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
    def empty(cls, shape: tuple[int, ...]) -> "Tally":
        return cls(np.zeros(shape), np.zeros(shape), np.zeros(shape), {})

    @classmethod
    def of(cls, scores: Floats, sums: dict[str, Floats]) -> "Tally":
        """From scores shaped (runs, series, columns)."""
        total, by_run = scores.sum(0), scores.transpose(1, 2, 0)
        spread = np.square(scores - total / len(scores)).sum(0)
        return cls(np.full(total.shape, float(len(scores))), total, spread, sums, by_run)

    @np.errstate(all="ignore")
    def add(self, other: "Tally", place: Place) -> None:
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


def updates(settings: Settings, cells: int, runs: int, steps: float) -> float:
    """About how much work a sweep is, in units of one cell's step on walk19."""
    if settings.control:
        weight = 5 + settings.world.states * settings.world.actions / 25
    elif learner_type(settings).ONE_EPISODE_A_TAPE:
        weight = steps / settings.episodes / 4
    else:
        features = settings.feature_set
        weight = 1 + features.size / (10 if features.index is None else 300)
    return (cells + 4) * runs * steps * weight


class Partition:
    """A sweep's pieces, made as they are needed. Early runs come first, so that curves firm up."""

    def __init__(self, sweep: "Sweep", alpha: Floats, early: bool = False) -> None:
        series, runs, steps = sweep.series, sweep.runs, sweep.expected_steps
        self._series, self._alpha, self._runs, self._steps = series, alpha, runs, steps
        self.updates = updates(series[0], alpha.size, runs, steps)
        # Where a step is little work, its time is numpy's overhead, which each half pays in full.
        large = self.updates > WORTH_SHARING and self.updates / steps > CELLS_IN_STEP / 2
        self._groups: list[tuple[list[Place], int]] = []
        first = 0
        for _, members in groupby(series, key=lambda each: (each.features, each.trace)):
            rows = range(first, first := first + len(list(members)))
            self._groups.append(self._plan(rows, fewest=2 if large else 1))

    def __len__(self) -> int:
        return sum(len(places) * ceil(self._runs / most) for places, most in self._groups)

    def __iter__(self) -> Iterator[Piece]:
        return merge(*starmap(self._pieces, self._groups), key=lambda piece: piece.runs.start)

    def _plan(self, rows: range, fewest: int) -> tuple[list[Place], int]:
        """The blocks of cells that these rows are cut into, and the most runs in a piece."""
        settings, steps = self._series[rows.start], self._steps
        columns = list(_split(range(self._alpha.shape[1]), 256))
        width = len(columns[0])
        if settings.control:
            pairs = settings.world.states * settings.world.actions
            lanes, most_runs = min(CONTROL_LANES, CONTROL_PAIRS // pairs) // width, self._runs
        else:
            tape_steps = min(steps, FEW_EPISODES * steps / settings.episodes)
            held = learner_type(settings).scratch(settings.feature_set.stored, width, tape_steps)
            lanes = min(CELLS_IN_STEP // (width + 2), int(NUMBERS_HELD / held))
            most_runs = max(int(MOST_TAPE_STEPS / tape_steps), 8)
        row_parts = list(_split(rows, lanes))
        places = [np.s_[r.start : r.stop, c.start : c.stop] for r in row_parts for c in columns]
        most_runs = min(most_runs, lanes // len(row_parts[0]))
        if len(places) < fewest:
            most_runs = min(most_runs, ceil(self._runs / fewest))
        return places, max(most_runs, 1)

    def _pieces(self, places: list[Place], most_runs: int) -> Iterator[Piece]:
        episode_steps = self._steps / self._series[0].episodes
        for runs in _split(range(self._runs), most_runs):
            all_runs = len(runs) * episode_steps
            tape_steps = min(max(USUAL_TAPE_STEPS, FEW_EPISODES * all_runs), MOST_TAPE_STEPS)
            episodes_a_tape = max(round(tape_steps / all_runs), 1)
            for place in places:
                yield Piece(
                    self._series[place[0]], self._alpha[place], runs, place, episodes_a_tape
                )


def _split(whole: range, most: int) -> Iterator[range]:
    """Parts of nearly equal length, the longest first."""
    count = ceil(len(whole) / max(most, 1))
    edges = (ceil(part * len(whole) / count) for part in range(count + 1))
    return (whole[first:last] for first, last in pairwise(edges))
