"""Bars over the states of a walk. A state owns one column in every strip."""

from dataclasses import dataclass
from functools import cached_property
from math import isnan

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.wording import brief

RISING = " ▁▂▃▄▅▆▇█"
WIDENING = " ▏▎▍▌▋▊▉█"
GUTTER = 3
TRACE_SHADES = 4


@dataclass(frozen=True)
class Columns:
    """Where there are more states than room, neighbours share a column."""

    states: int
    count: int
    left: int
    pitch: int
    named: bool = False
    """The strips have no headings, so the gutter holds their names in place of their scales."""

    @classmethod
    def across(cls, width: int, states: int, gutter: int = GUTTER) -> "Columns":
        room = max(width - gutter - (gutter == GUTTER), 1)
        pitch = min(room // states, 12)
        if pitch < 2:  # without a gap between columns, the last would touch the right terminal
            room = max(room - 2, 1)
        count, pitch = min(states, room), max(pitch, 1)
        return cls(states, count, gutter + max(room - count * pitch, 0) // 2, pitch)

    @property
    def bar(self) -> int:
        return max(self.pitch - 1 - (self.pitch > 6), 1)

    @property
    def right(self) -> int:
        return self.x(self.count - 1) + self.bar

    def x(self, column: int) -> int:
        return self.left + column * self.pitch

    def middle(self, state: int) -> int:
        return self.x((state - 1) * self.count // self.states) + (self.bar - 1) // 2

    @cached_property
    def first_states(self) -> Ints:
        """Each column's first state, counted from 0."""
        return -(-np.arange(self.count) * self.states // self.count)

    def means(self, by_state: Floats) -> list[float]:
        sizes = np.diff(self.first_states, append=self.states)
        with np.errstate(all="ignore"):
            return list((np.add.reduceat(by_state, self.first_states) / sizes).tolist())

    def peaks(self, by_state: Floats) -> list[float]:
        """The entry farthest from zero in each column."""
        high = np.maximum.reduceat(by_state, self.first_states)
        low = np.minimum.reduceat(by_state, self.first_states)
        return list(np.where(-low > high, low, high).tolist())


def _draw_gutter(
    canvas: Canvas, columns: Columns, ticks: dict[int, str], name: tuple[int, str, str]
) -> None:
    if columns.named:
        canvas.text(columns.left - 2, *name)
    else:
        for row, text in ticks.items():
            canvas.text(columns.left - 3, row, text.rjust(2), "dim")


def draw_bar(
    canvas: Canvas, x: int, width: int, zero: int, eighths: int, ink: str, kept: int | None = None
) -> None:
    """From the top edge of row `zero`, up or down. Cells past the first `kept` have just moved."""
    for index in range(-(-abs(eighths) // 8)):
        filled = min(abs(eighths) - 8 * index, 8)
        shade = ink if kept is None or index < kept else "moved"
        if eighths > 0 or filled == 8:
            char = RISING[filled]
        elif canvas.look.glyphs == "ascii":
            char = "▀" if filled < 5 else "█"
        else:  # there are no upper eighths, so draw the lower part and swap the colours
            char, shade = RISING[8 - filled], f"{shade} reverse"
        canvas.text(x, zero - 1 - index if eighths > 0 else zero + index, char * width, shade)


def eighths_of(value: float, rows: int, lowest: int) -> int:
    """A value of 1 fills `rows` rows. The result stops at the picture's edges."""
    return 0 if isnan(value) else round(min(max(value * rows, -lowest), rows) * 8)


def draw_values(
    canvas: Canvas, columns: Columns, values: Floats, truth: Floats, before: Floats | None
) -> None:
    """Bars from zero against the true values. With `before`, what moved since stands out."""
    below = canvas.height // 2 if truth.min() < -1e-9 else 0
    above = below or canvas.height
    if not canvas.height or not above:
        return
    ticks = {above + below - 1: "−1", above - 1: "0", 0: "+1"}
    _draw_gutter(canvas, columns, ticks, (above - 1, "V", "key bold"))
    canvas.text(columns.left, above - 1, "▁" * (columns.right - columns.left), "faint")
    earlier = columns.means(values if before is None else before)
    heights = zip(columns.means(values), earlier, columns.means(truth), strict=True)
    for column, (value, was, true) in enumerate(heights):
        x, eighths = columns.x(column), eighths_of(value, above, below)
        had = eighths_of(was, above, below)
        kept = min(abs(had), abs(eighths) - 1) // 8 if had * eighths > 0 else 0
        draw_bar(canvas, x, columns.bar, above, eighths, "value", kept if had != eighths else None)
        _draw_truth(canvas, columns, x, true * above, eighths, above, below)
        if isnan(value):
            canvas.text(x, above - 1, "?".center(columns.bar), "alarm bold")
        elif value > 1.005:
            canvas.text(x, 0, "▲" * columns.bar, "alarm bold")
        elif value < (-1.005 if below else -0.005):
            canvas.text(x, above + below - 1, "▼" * columns.bar, "alarm bold")


def _draw_truth(
    canvas: Canvas, columns: Columns, x: int, height: float, eighths: int, above: int, below: int
) -> None:
    """A line across the column, to half a row. It gives way to the bar's tip, but stays beside."""
    halves = min(max(round(2 * height), -2 * below), 2 * above - 1)
    level, mark = halves // 2, "─" if halves % 2 else "▁"
    filled = eighths - 8 * level if level >= 0 else -eighths + 8 * (level + 1)
    y = above - 1 - level
    if filled >= 8:
        canvas.text(x, y, mark * columns.bar, "truth on value")
    elif filled <= 0 or columns.pitch == 1:
        canvas.text(x, y, mark * columns.bar, "truth")
    if columns.pitch > 1:
        canvas.text(x + columns.bar, y, mark, "truth")


def trace_ink(trace: float) -> str:
    return f"trace{min(int(abs(trace) ** 0.6 * TRACE_SHADES), TRACE_SHADES - 1)}"


def draw_traces(canvas: Canvas, columns: Columns, traces: Floats) -> None:
    """Bars that fade in height and brightness. The top row is above the cap of 1, for numbers."""
    numbered = canvas.height > (1 if columns.bar >= 3 else 2)
    rows = canvas.height - numbered
    ticks = {canvas.height - 1: "0", int(numbered): "1"}
    _draw_gutter(canvas, columns, ticks, (canvas.height - 1, "z", "moved bold"))
    for column, trace in enumerate(columns.peaks(traces)):
        x = columns.x(column)
        if not abs(trace) >= 0.005:
            canvas.text(
                x, canvas.height - 1, ("?" if isnan(trace) else "·").center(columns.bar), "faint"
            )
            continue
        ink = trace_ink(min(abs(trace), 1))
        eighths = max(eighths_of(abs(trace), rows, 0), 1)
        draw_bar(canvas, x, columns.bar, canvas.height, eighths, ink)
        text = brief(trace, columns.bar) if columns.bar >= 3 and numbered else ""
        if trace > 1.005:
            canvas.text(x, 0, (text or "▲").center(columns.bar), "page bold on moved")
        elif text:
            canvas.text(x, 0, ("1" if trace > 0.995 else text).center(columns.bar), "dim")


def draw_changes(canvas: Canvas, columns: Columns, change: Floats, ink: str) -> None:
    """How far each value moved: its number, or where there is no room, its direction."""
    moves = {column: by for column, by in enumerate(columns.peaks(change)) if abs(by) >= 0.005}
    arrows = {column: "↑" if by > 0 else "↓" for column, by in moves.items()}
    # Signs would run the numbers together, so where they all agree the label carries it.
    signed = columns.bar > 3 or len(set(arrows.values())) != 1
    canvas.text(columns.left - 3, 0, "ΔV" if signed else f"V{max(arrows.values())}", "dim")
    for column, by in moves.items():
        text = brief(by, min(columns.pitch, 5), True) if signed else brief(abs(by), columns.bar)
        text = text if columns.pitch >= 4 and text else arrows[column]
        canvas.text(columns.x(column), 0, text.center(columns.bar), ink)


def across(share: float, width: int) -> str:
    """A horizontal bar, to an eighth of a cell."""
    whole, part = divmod(round(min(max(share, 0), 1) * width * 8), 8)
    return "█" * whole + WIDENING[part].strip()
