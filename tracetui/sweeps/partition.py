"""Splits a sweep into pieces that each learn in lockstep.

The pieces depend on the sweep alone, so results are the same whoever runs them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import merge
from itertools import chain, groupby, pairwise
from math import ceil

import numpy as np

from tracetui.arrays import Floats
from tracetui.engine.agents import first_run_differs
from tracetui.engine.learners import TD
from tracetui.engine.prediction import LEARNERS, quickest_learner
from tracetui.settings.settings import Settings
from tracetui.sweeps.grid import Sweep
from tracetui.sweeps.tally import Place

CELLS_IN_STEP = 11_000
"""Cells times runs in a piece: enough to hide numpy's overhead, few enough to stay in the cache."""
MANY_RUNS = 500
"""From here pieces are twice as large, which is a little quicker for a few MB more."""
PLAIN_NUMBERS = 32_000
NUMBERS_HELD = 10_000_000
USUAL_TAPE_STEPS = 400_000
MOST_TAPE_STEPS = 2_000_000
ENOUGH_RUNS = 700
"""A tape grows to hold this many runs. More would cost much memory, and save little time."""
FEW_EPISODES = 10
"""A tape grows to hold this many of each run, since with fewer most runs wait for the longest."""
CONTROL_LANES = 5000
CONTROL_NUMBERS = 4_000_000
WORTH_SHARING = 30e6
"""Updates in a sweep from which a second process pays for itself."""


@dataclass(frozen=True, eq=False)
class Piece:
    series: Sequence[Settings]
    """They differ in λ or n alone."""
    alpha: Floats
    """Shaped (series, columns)."""
    runs: range
    place: Place
    episodes_a_tape: int
    truth: tuple[Floats, float] | None
    """The true values and the limit of divergence, solved once so that all workers agree."""
    by_last: bool
    """A run is scored by its last episode."""


class Partition:
    """A sweep's pieces, made as they are needed."""

    def __init__(self, sweep: Sweep, alpha: Floats, early: bool = False) -> None:
        """With `early`, all curves firm up together, and long runs come a few at first."""
        self.sweep, self._alpha, base = sweep, alpha, sweep.base
        self._truth = None if base.control else (base.true_values, base.divergence_limit)
        self.updates = sweep.updates(alpha.size)
        # Where a step is little work, its time is numpy's overhead, which each half pays in full.
        wide = self.updates / base.expected_steps > CELLS_IN_STEP / 2
        self._halves = 2 if wide and self.updates > WORTH_SHARING else 1
        self._together = early
        self._few_first = early and base.control and self.updates > 20 * WORTH_SHARING
        self._groups = [self._plan(part) for rows in sweep.groups for part in self._apart(rows)]

    def __len__(self) -> int:
        return sum(
            len(places) * self._parts(runs, most, len(places))
            for places, stretches, most in self._groups
            for runs in stretches
        )

    def __iter__(self) -> Iterator[Piece]:
        groups = (self._pieces(*group) for group in self._groups)
        if self._together:
            return merge(*groups, key=lambda piece: piece.runs.start)
        return chain(*groups)  # a group's pieces take equally long, so workers keep abreast

    def _apart(self, rows: range) -> Iterator[range]:
        """In a table, learners with λ = 0 take the most steps by far, and the cheapest."""
        series = self.sweep.series
        table = series[rows.start].control and first_run_differs(series[rows.start])
        for _, members in groupby(rows, lambda row: table and not series[row].lam):
            yield range((part := list(members))[0], part[-1] + 1)

    def _plan(self, rows: range) -> tuple[list[Place], list[range], int]:
        """These rows' blocks of cells, the stretches of runs, and the most runs in a piece."""
        settings, runs = self.sweep.series[rows.start], range(self.sweep.runs)
        columns = list(_split(range(self._alpha.shape[1]), ceil(self._alpha.shape[1] / 256)))
        width, edges = len(columns[0]), [0]
        if settings.control:
            held = settings.coding.size + 2.0 * settings.episodes
            lanes, most_runs = (
                min(CONTROL_LANES, int(CONTROL_NUMBERS / held)) // width,
                CONTROL_LANES,
            )
            alone = first_run_differs(settings) and settings.lam
            edges = [0, 1, 3, 10, 30] if self._few_first else [0, 1] if alone else [0]
        else:
            steps = settings.expected_steps * min(FEW_EPISODES / settings.episodes, 1)
            steps = steps if settings.learning.has_alpha else settings.expected_steps
            if not settings.walks:  # every run on a tape is as long as the longest
                steps = max(steps, settings.process.longest_expected)
            held = LEARNERS[settings.method].scratch(settings.feature_set.stored, width, steps)
            cells = CELLS_IN_STEP * (1 + (len(runs) >= MANY_RUNS))
            if quickest_learner(settings, cells, width) is TD:  # it makes many whole arrays a step
                cells = min(cells, PLAIN_NUMBERS // settings.feature_set.stored)
            lanes = min(cells // (width + 2), int(NUMBERS_HELD / held))
            enough = max(ENOUGH_RUNS, USUAL_TAPE_STEPS / steps)
            most_runs = max(int(min(MOST_TAPE_STEPS / steps, enough)), 8)
        row_parts = list(_split(rows, ceil(len(rows) / max(lanes, 1))))
        places = [np.s_[r.start : r.stop, c.start : c.stop] for r in row_parts for c in columns]
        stretches = [runs[first:last] for first, last in pairwise([*edges, len(runs)])]
        return places, stretches, max(min(most_runs, lanes // len(row_parts[0])), 1)

    def _parts(self, runs: range, most: int, places: int) -> int:
        """A large sweep has an even number of pieces, so that two cores finish together."""
        odd = places * len(self._groups) % 2 or (self.sweep.base.control and len(runs) > most / 2)
        multiple = self._halves if odd and not self._few_first else 1
        return min(ceil(len(runs) / most / multiple) * multiple, len(runs))

    def _pieces(self, places: list[Place], stretches: list[range], most: int) -> Iterator[Piece]:
        series, base = self.sweep.series, self.sweep.base
        scoring = self._truth, self.sweep.score == "last"
        for stretch in filter(None, stretches):
            for runs in _split(stretch, self._parts(stretch, most, len(places))):
                all_runs = len(runs) * base.expected_steps / base.episodes
                tape_steps = min(max(USUAL_TAPE_STEPS, FEW_EPISODES * all_runs), MOST_TAPE_STEPS)
                episodes = max(round(tape_steps / all_runs), 1)
                for at in places:
                    yield Piece(series[at[0]], self._alpha[at], runs, at, episodes, *scoring)


def _split(whole: range, count: int) -> Iterator[range]:
    """Parts of nearly equal length, the longest first."""
    edges = (ceil(part * len(whole) / count) for part in range(count + 1))
    return (whole[first:last] for first, last in pairwise(edges))
