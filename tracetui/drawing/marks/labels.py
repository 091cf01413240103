"""Where to write each curve's name: beside that curve, and clear of the others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tracetui.arrays import Bools, Floats
from tracetui.drawing.marks.raster import clip


class Label(NamedTuple):
    """Sizes and places are in the cells of a grid, from its top left."""

    width: int
    height: int
    trail: Bools
    """The cells that its curve passes through."""
    near: tuple[float, float] | None = None
    """The column and row to be close to. Without them, it keeps to the open."""


def trail_of(x: Floats, y: Floats, width: int, height: int) -> Bools:
    """The cells that a line passes through, on a grid that covers the unit square."""
    cells = np.zeros((height, width), bool)
    for stroke in clip(x, y):
        across, up = np.array(stroke).T * [[width], [height]]
        along = np.hypot(np.diff(across, prepend=across[0]), np.diff(up, prepend=up[0])).cumsum()
        steps = np.linspace(0, along[-1], int(3 * along[-1]) + 1)
        columns = np.interp(steps, along, across).astype(int).clip(0, width - 1)
        cells[np.interp(steps, along, height - up).astype(int).clip(0, height - 1), columns] = True
    return cells


def place_labels(
    labels: Sequence[Label], taken: Bools, clearance: int = 0
) -> list[tuple[int, int] | None]:
    """Each label's first column and row, or None where it could be taken for another curve's.

    A label may cover its own curve where there is no room beside it, but nothing that is `taken`.
    Other curves must be further from it than its own, by more than `clearance` cells.
    """
    curves = sum((label.trail.astype(int) for label in labels), np.zeros(taken.shape, int))
    taken = taken.copy()
    places: list[tuple[int, int] | None] = []
    for label in labels:
        others = curves > label.trail
        own = _reach(label.trail, label)
        foreign = _reach(others, label)
        usable = (
            (own <= 1) & (foreign > np.maximum(own + clearance, 1)) & (_reach(taken, label) > 0)
        )
        if not (label.width and usable.any()):
            places.append(None)
            continue
        rows, columns = np.indices(usable.shape)
        column, row = label.near or (taken.shape[1] / 3, taken.shape[0] / 2)
        away = np.hypot(
            (columns + label.width / 2 - column) / taken.shape[1],
            (rows + label.height / 2 - row) / taken.shape[0],
        )
        cost = np.where(usable, away + (own == 0) - (0.05 if label.near else 0.5) * foreign, np.inf)
        top, left = map(int, np.unravel_index(cost.argmin(), cost.shape))
        taken[top : top + label.height, max(left - 1, 0) : left + label.width + 1] = True
        places.append((left, top))
    return places


def _reach(cells: Bools, label: Label, most: int = 4) -> Floats:
    """For each place of the label, how far it must grow to cover one of the cells, up to `most`."""
    rows, columns = cells.shape[0] - label.height + 1, cells.shape[1] - label.width + 1
    reach = np.zeros((max(rows, 0), max(columns, 0)))
    if not reach.size:
        return reach
    sums = np.pad(cells, (most + 1, most)).cumsum(0).cumsum(1)
    for margin in range(most):
        first = most - margin
        bottom, right = most + margin + label.height, most + margin + label.width
        band = sums[bottom : bottom + rows] - sums[first : first + rows]
        reach += band[:, right : right + columns] == band[:, first : first + columns]
    return reach
