"""Line plots: axes, curves that can be told apart without colour, and a legend outside the data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import isfinite

import numpy as np

from tracetui.arrays import Bools, Floats
from tracetui.drawing.marks.axes import Axis
from tracetui.drawing.marks.canvas import Action, Canvas, Span
from tracetui.drawing.marks.labels import Label, place_labels, trail_of
from tracetui.drawing.marks.raster import draw_lines
from tracetui.drawing.marks.theme import SERIES

MARKS = "○■△◆×□▼◇✚▲"
CURSOR = "●"


@dataclass(frozen=True, eq=False)
class Curve:
    x: Floats
    y: Floats
    ink: str = "value"
    mark: str = ""
    label: str = ""
    best: int | None = None
    """The point that its mark stands on. Without one, marks are spread along it."""
    error: Floats | None = None
    """Each point's standard error, which a figure draws as a band."""
    diverged: Bools | None = None
    """The points at which some runs diverged."""

    @classmethod
    def numbered(cls, index: int, x: Floats, y: Floats, label: str) -> Curve:
        return cls(x, y, *series_style(index), label)

    @property
    def swatch(self) -> Span:
        return self.mark or "─", self.ink


def series_style(index: int) -> tuple[str, str]:
    """The ink and the mark of the curve with this index."""
    return f"series{index % SERIES}", MARKS[index % len(MARKS)]


@dataclass(frozen=True, eq=False)
class Plot:
    curves: Sequence[Curve]
    x_label: str = ""
    log_x: bool = False
    log_y: bool = False
    whole_x: bool = False
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    """A curve that leaves it gets an arrow at the edge."""
    cursor: tuple[float, float] | None = None
    on_click: Callable[[int, int], Action] | None = None
    """Is told the curve and the point that are nearest to the click."""
    y_label: str = ""
    """For a figure. In the terminal a heading says it."""

    def axes(self) -> tuple[Axis, Axis]:
        widths = np.array(self.x_range or np.concatenate([[], *(c.x for c in self.curves)]))
        heights = np.array(self.y_range or np.concatenate([[], *(c.y for c in self.curves)]))
        return Axis.over(widths, self.log_x, self.whole_x), Axis.over(heights, self.log_y).padded()


def draw_plot(canvas: Canvas, plot: Plot, labelled: bool = False) -> None:
    """If `labelled`, each curve has its name beside it, where there is room."""
    if canvas.width < 14 or canvas.height < 4:
        return
    curves = [_thinned(curve, canvas.width) for curve in plot.curves]
    # Thinning keeps a curve's span, but not its spikes.
    x_axis, y_axis = plot.axes()[0], replace(plot, curves=curves).axes()[1]
    area = _draw_axes(canvas, x_axis, y_axis, plot.x_label)

    def cells(x: Floats | float, y: Floats | float) -> tuple[Floats, Floats]:
        with np.errstate(all="ignore"):
            across = np.clip(x_axis.place(x) * area.width, 0, area.width - 1)
            return np.floor(across), np.floor((1 - y_axis.place(y)) * area.height - 1e-9)

    lines = [(x_axis.place(c.x), y_axis.place(c.y), c.ink) for c in curves]
    draw_lines(area, lines)
    for index, curve in enumerate(curves):
        _draw_marks(area, curve, *cells(curve.x, curve.y), phase=(index + 0.5) / len(curves))
    minima = [
        None if c.best is None else _cell(area, *cells(c.x[c.best], c.y[c.best]))
        for c in plot.curves
    ]
    for curve, minimum in zip(curves, minima, strict=True):
        if minimum:
            area.text(*minimum, curve.mark, f"{curve.ink} bold")
    if labelled and len(curves) > 1:
        _draw_labels(area, curves, lines, minima)
    if plot.cursor is not None:
        column, row = cells(*plot.cursor)
        if place := _cell(area, column, np.nan_to_num(row).clip(0, area.height - 1)):
            area.text(*place, CURSOR, "truth bold")
    on_click = plot.on_click
    if on_click and curves:

        def nearest(x: int, y: int) -> Action:
            distances = [
                np.nan_to_num(np.hypot(columns - x, 2 * (np.clip(rows, -1, 1e4) - y)), nan=1e9)
                for columns, rows in (cells(curve.x, curve.y) for curve in plot.curves)
            ]
            curve = int(np.argmin([distance.min(initial=np.inf) for distance in distances]))
            return on_click(curve, int(distances[curve].argmin()))

        area.clickable(nearest)


def _cell(area: Canvas, column: Floats, row: Floats) -> tuple[int, int] | None:
    return (int(column), int(row)) if isfinite(column) and 0 <= row < area.height else None


def _draw_labels(
    area: Canvas,
    curves: Sequence[Curve],
    lines: Sequence[tuple[Floats, Floats, str]],
    minima: Sequence[tuple[int, int] | None],
) -> None:
    taken = np.zeros((area.height, area.width), bool)
    taken[0] = True  # for the arrows
    for column, row in filter(None, minima):
        taken[row, max(column - 1, 0) : column + 2] = True
    labels = [
        Label(area.measure([(c.label, "")]), 1, trail_of(x, y, area.width, area.height), minimum)
        for c, (x, y, _), minimum in zip(curves, lines, minima, strict=True)
    ]
    for curve, place in zip(curves, place_labels(labels, taken), strict=True):
        if place:
            area.text(*place, curve.label, f"{curve.ink} bold")


def _thinned(curve: Curve, most: int) -> Curve:
    """Means over stretches, where a curve has more points than there are cells across."""
    if len(curve.x) <= most:
        return curve
    starts = np.linspace(0, len(curve.x), most, endpoint=False).astype(int)
    sizes = np.diff(starts, append=len(curve.x))
    with np.errstate(all="ignore"):
        x, y = (np.add.reduceat(values, starts) / sizes for values in (curve.x, curve.y))
    return replace(curve, x=x, y=y)


def _draw_axes(canvas: Canvas, x_axis: Axis, y_axis: Axis, x_label: str) -> Canvas:
    """Returns the area inside the axes."""
    height = canvas.height - 2
    y_ticks = y_axis.ticks(max(height // 2, 3))
    if len(y_ticks) < 2:  # one label gives no scale
        y_ticks = y_axis.ticks(max(height, 5))
    left = max([4, *(len(label) for _, label in y_ticks)]) + 1
    area = canvas.view(left + 1, 0, canvas.width - left - 2, height)
    for row in range(height):
        canvas.text(left, row, "│", "faint")
    # Where two labels share a row, the outer one stays, so that the scale keeps its ends.
    for place, label in sorted(y_ticks, key=lambda tick: abs(tick[0] - 0.5)):
        row = min(max(int((1 - place) * height), 0), height - 1)
        canvas.line(0, row, [(label.rjust(left), "dim"), ("┤", "faint")])
    canvas.text(left, height, "└" + "─" * area.width, "faint")
    free = 0
    for place, label in x_axis.ticks(max(area.width // 7, 2)):
        column = left + 1 + min(int(place * area.width), area.width - 1)
        start = min(column - len(label) // 2, canvas.width - len(label))
        if start >= free:
            canvas.text(column, height, "┬", "faint")
            free = canvas.text(start, height + 1, label, "dim") + 1
    if x_label:
        canvas.right(height, [(f" {x_label} ", "dim")], margin=3)
    return area


def _draw_marks(area: Canvas, curve: Curve, columns: Floats, rows: Floats, phase: float) -> None:
    """A few marks along the curve, and an arrow wherever it leaves the picture."""
    placed = np.isfinite(columns) & ~np.isnan(rows)
    inside = placed & (rows >= 0) & (rows < area.height)
    if curve.mark and curve.best is None and inside.any():
        points = np.flatnonzero(inside)
        marks = max(area.width // 22, 2)
        for point in points[((np.arange(marks) + phase) / marks * len(points)).astype(int)]:
            area.text(int(columns[point]), int(rows[point]), curve.mark, curve.ink)
    outside = placed & ~inside
    crossings = np.flatnonzero(inside[1:] & outside[:-1] | inside[:-1] & outside[1:])
    pairs = [(k, k + 1) if inside[k] else (k + 1, k) for k in crossings[:8]]
    for near, far in pairs if inside.any() else [(k, k) for k in np.flatnonzero(outside)[:8]]:
        row, arrow = (0, "↑") if rows[far] < 0 else (area.height - 1, "↓")
        share = (row - rows[near]) / (rows[far] - rows[near]) if near != far else 0
        area.text(
            round(columns[near] + share * (columns[far] - columns[near])), row, arrow, curve.ink
        )


def legend(curves: Sequence[Curve], gap: str = "  ") -> list[Span]:
    line: list[Span] = []
    for curve in curves:
        line += [(gap if line else "", "text"), curve.swatch, (f" {curve.label}", "dim")]
    return line


def robust_range(values: Floats, lower_is_better: bool) -> tuple[float, float] | None:
    """A range that leaves out the few far worse values, which would flatten all the rest."""
    turn = 1 if lower_is_better else -1
    bad = turn * values[np.isfinite(values)]
    if not len(bad):
        return None
    best, usual = bad.min(), np.quantile(bad, 0.75)
    worst = min(bad.max(), usual + max(2 * (usual - best), abs(usual), 1))
    low, high = sorted((float(turn * best), float(turn * worst)))
    return low, high


def steady_end(episodes: int) -> int:
    """A round end for the axis. It grows in jumps, which is calmer and costs fewer bytes."""
    ends = (digit * 10**power for power in range(1, 10) for digit in (1, 2, 5))
    return int(next(end for end in ends if end >= episodes))
