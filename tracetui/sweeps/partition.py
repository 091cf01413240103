"""Splits a sweep into pieces: a block of its cells, and a stretch of its runs.

The pieces depend on the sweep alone, so results are the same whoever runs them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import merge
from itertools import chain, pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from tracetui.arrays import Floats
from tracetui.fast.control import has_loop
from tracetui.fast.prediction import QUICK_FORMS, quickest_form
from tracetui.fast.whole import WholeTD
from tracetui.settings.settings import Settings
from tracetui.sweeps.grid import Sweep
from tracetui.sweeps.tally import Block

WORTH_SHARING = 30e6
"""Updates in a sweep from which a second process pays for itself."""
MOST_STEP_SIZES = 256
NUMBERS_HELD = 10_000_000
"""By one piece."""

# In prediction:
CELLS_IN_STEP = 11_000
"""Cells times runs in a piece: enough to hide numpy's overhead, few enough to stay in the cache."""
MANY_RUNS = 500
"""From here pieces are twice as large, which is a little quicker for a few MB more."""
WHOLE_NUMBERS = 32_000
"""In the weights of a form that makes many whole arrays at each step."""
USUAL_STEPS_DRAWN = 400_000
MOST_STEPS_DRAWN = 2_000_000
ENOUGH_RUNS = 700
"""More in a piece would cost much memory, and save little time."""
FEW_EPISODES = 10
"""So many of each run are drawn at once, since with fewer most runs wait for the longest."""

# In control, and for any method that is swept on its own class:
STEPS_A_PIECE = 2_000_000
PLAIN_STEPS_A_PIECE = 50_000
CONTROL_NUMBERS = 1_000_000


@dataclass(frozen=True, eq=False)
class Piece:
    series: Sequence[Settings]
    """They differ in λ or n alone."""
    alpha: Floats
    """Shaped (series, step sizes)."""
    runs: range
    place: Block
    episodes_at_once: int
    truth: tuple[Floats, float] | None
    """The true values and the limit of divergence, solved once so that all workers agree."""
    by_last: bool
    """A run is scored by its last episode."""
    compiled: bool
    """Control is to be compiled. That changes its speed alone."""


class Room(NamedTuple):
    """The most that a piece may have."""

    learners: int
    """Series times runs."""
    runs: int


class Group(NamedTuple):
    """Series that differ in λ or n alone."""

    blocks: list[Block]
    most_runs: int


class Partition:
    """A sweep's pieces, made as they are needed."""

    def __init__(
        self, sweep: Sweep, alpha: Floats, early: bool = False, compiled: bool = False
    ) -> None:
        """With `early`, all the curves firm up together."""
        self.sweep, self._alpha, self._early, self._compiled = sweep, alpha, early, compiled
        base = sweep.base
        self._truth = None if base.control else (base.true_values, base.divergence_limit)
        self.updates = sweep.updates(alpha.size)
        self._groups = [self._group(rows) for rows in sweep.groups]

    def __len__(self) -> int:
        return sum(len(group.blocks) * self._stretches(group) for group in self._groups)

    def __iter__(self) -> Iterator[Piece]:
        groups = map(self._pieces, self._groups)
        if self._early:
            return merge(*groups, key=lambda piece: piece.runs.start)
        return chain(*groups)  # a group's pieces take equally long, so workers keep abreast

    def _group(self, rows: range) -> Group:
        settings = self.sweep.series[rows.start]
        all_columns = range(self._alpha.shape[1])
        most_columns = MOST_STEP_SIZES
        if settings.control:
            most_columns = min(most_columns, _control_cells(settings))
        columns = _split(all_columns, ceil(len(all_columns) / most_columns))
        room = _room(settings, len(columns[0]), self.sweep.runs)
        row_parts = _split(rows, ceil(len(rows) / max(room.learners, 1)))
        blocks = [np.s_[r.start : r.stop, c.start : c.stop] for r in row_parts for c in columns]
        most_runs = min(room.runs, room.learners // len(row_parts[0]))
        return Group(blocks, max(most_runs, 1))

    def _stretches(self, group: Group) -> int:
        """Into how many the runs are split. A large sweep has an even number of pieces."""
        count = ceil(self.sweep.runs / group.most_runs)
        # Where a step is little work, its time is numpy's overhead, which each half pays in full.
        is_wide = self.updates / self.sweep.base.expected_steps > CELLS_IN_STEP / 2
        is_odd = len(self._groups) * len(group.blocks) * count % 2 == 1
        if is_odd and is_wide and self.updates > WORTH_SHARING:
            count += 1
        return min(count, self.sweep.runs)

    def _pieces(self, group: Group) -> Iterator[Piece]:
        sweep = self.sweep
        for runs in _split(range(sweep.runs), self._stretches(group)):
            steps_an_episode = len(runs) * sweep.base.expected_steps / sweep.base.episodes
            steps = min(max(USUAL_STEPS_DRAWN, FEW_EPISODES * steps_an_episode), MOST_STEPS_DRAWN)
            for block in group.blocks:
                yield Piece(
                    series=sweep.series[block[0]],
                    alpha=self._alpha[block],
                    runs=runs,
                    place=block,
                    episodes_at_once=max(round(steps / steps_an_episode), 1),
                    truth=self._truth,
                    by_last=sweep.score == "last",
                    compiled=self._compiled,
                )


def _control_cells(settings: Settings) -> int:
    """How many cells times runs make a piece."""
    steps = STEPS_A_PIECE if has_loop(settings) else PLAIN_STEPS_A_PIECE
    numbers = settings.tiles.size + 3 * settings.episodes
    return max(int(min(steps / settings.expected_steps, CONTROL_NUMBERS / numbers)), 1)


def _room(settings: Settings, step_sizes: int, runs: int) -> Room:
    if settings.control:
        return Room(_control_cells(settings) // step_sizes, runs)
    if settings.algorithm not in QUICK_FORMS:
        return Room(int(PLAIN_STEPS_A_PIECE / settings.expected_steps), runs)

    steps = settings.expected_steps
    if settings.applies("alpha"):
        steps *= min(FEW_EPISODES / settings.episodes, 1)
    if not settings.walks:  # every run is padded to the length of the longest
        steps = max(steps, settings.process.longest_expected)
    features = settings.feature_set.stored
    cells = 2 * CELLS_IN_STEP if runs >= MANY_RUNS else CELLS_IN_STEP
    form = quickest_form(settings, cells, step_sizes)
    if form is WholeTD:
        cells = min(cells, WHOLE_NUMBERS // features)
    held = form.scratch(features, step_sizes, steps)
    learners = min(cells // (step_sizes + 2), int(NUMBERS_HELD / held))
    enough = max(ENOUGH_RUNS, USUAL_STEPS_DRAWN / steps)
    return Room(learners, max(int(min(MOST_STEPS_DRAWN / steps, enough)), 8))


def _split(whole: range, count: int) -> list[range]:
    """Parts of nearly equal length, the longest first."""
    edges = (ceil(part * len(whole) / count) for part in range(count + 1))
    return [whole[first:last] for first, last in pairwise(edges)]
