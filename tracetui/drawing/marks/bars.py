"""Bars up and down from zero, on a scale of any size and sign, with lines to compare them with."""

from collections.abc import Callable, Sequence
from math import ceil, floor, isnan, log10

import numpy as np

from tracetui.arrays import Floats
from tracetui.drawing.marks.canvas import Canvas, Span
from tracetui.drawing.marks.columns import Columns

RISING = " ▁▂▂▄▅▆▆█"
"""By eighths. Fonts leave a seam under ▃ and ▇, which shows as a stray line below a bar."""
WIDENING = " ▏▎▍▌▋▊▉█"
TRACE_SHADES = 4
PILED = "series4"
"""The ink of the part of a trace that is past 1."""
JOINED = {"value", "moved", "trace3", PILED}
"""Inks that meet inside one bar."""
ROUND_NUMBERS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)
LARGEST = 1e300
SLACK = 1.005
"""A value that is past a scale's end by less than this still counts as on it."""

type Ends = tuple[float, float]
"""The ends of a scale. Zero is never outside them."""


def ends_of(values: Floats, digits: Sequence[float] = ROUND_NUMBERS) -> Ends:
    """Round ends around zero and all the finite values. A sliver on one side is left out."""
    usable = values[np.abs(values) < LARGEST]
    low, high = float(usable.min(initial=0)), float(usable.max(initial=0))
    size = max(-low, high)
    if size < 1 / LARGEST:
        return 0.0, 1.0

    def end(reach: float) -> float:
        if reach <= size * (SLACK - 1):
            return 0.0
        power = 10.0 ** floor(log10(reach))
        return next(digit * power for digit in digits if digit * power * SLACK >= reach)

    return -end(-low), end(high)


def is_beyond(ends: Ends, value: float) -> bool:
    slack = (SLACK - 1) * max(-ends[0], ends[1])
    return value < ends[0] - slack or value > ends[1] + slack


class Bars:
    """A strip of them, which fills its canvas."""

    def __init__(self, canvas: Canvas, columns: Columns, ends: Ends) -> None:
        self.canvas, self.columns = canvas, columns
        self.low, self.high = low, high = ends
        rows = canvas.height
        self.below = round(rows * low / (low - high))
        if low and high:
            self.below = min(max(self.below, 1), rows - 1)
        self.above = rows - self.below
        sides = ((self.above, high), (self.below, -low))
        self.unit = min((room / end for room, end in sides if room > 0 and end), default=0.0)
        """The rows that a value of 1 takes."""
        self.sliver = 1 / 8 / (self.unit or 1)
        """The least value that shows."""
        self.zero = max(self.above - 1, 0)
        """The row of the line at zero."""

    def height(self, value: float) -> float:
        """The height of a value's bar in rows, cut off at the picture's edges."""
        rows = value * self.unit
        return 0.0 if isnan(rows) else min(max(rows, -self.below), self.above)

    def eighths(self, value: float) -> int:
        return round(8 * self.height(value))

    def draw_zero(self) -> None:
        line = ("▁" if self.above else "▔") * (self.columns.right - self.columns.left)
        self.canvas.text(self.columns.left, self.zero, line, "faint")

    def draw_scale(self, write: Callable[[float], str], name: Span | None = None) -> None:
        """Labels for its two ends. A strip without a heading has its name where zero is."""
        ticks = {self.zero: ("0", "dim")}
        if self.low and self.below:
            ticks[self.above - 1 + ceil(-self.height(self.low) - 1e-9)] = write(self.low), "dim"
        if self.high and self.above:
            ticks[self.above - ceil(self.height(self.high) - 1e-9)] = write(self.high), "dim"
        for y, label in (ticks | ({self.zero: name} if name else {})).items():
            self.columns.write_gutter(self.canvas, y, *label)

    def draw(self, column: int, value: float, ink: str, inner: tuple[float, str] = (0, "")) -> None:
        """`inner` is a value and an ink for the part of the bar that is nearer to zero."""
        canvas = self.canvas
        x, width = self.columns.x(column), self.columns.bar
        eighths, part = self.eighths(value), self.eighths(inner[0])
        draw_bar(canvas, x, width, self.above, eighths, ink)
        if part * eighths > 0:
            # A cell has only two colours, so the one with the tip cannot hold the join too.
            whole = 8 * ((abs(eighths) - 1) // 8)
            kept = min(abs(part), whole) * (1 if part > 0 else -1)
            draw_bar(canvas, x, width, self.above, kept, inner[1], ink)
        if isnan(value):
            self.columns.write(canvas, column, self.zero, "?", "alarm bold")
        elif is_beyond((self.low, self.high), value):
            y, arrow = (0, "▲") if value > 0 else (canvas.height - 1, "▼")
            canvas.text(x, y, arrow * width, "alarm bold")

    def draw_level(self, column: int, level: float, value: float, dodge: bool = True) -> None:
        """A line across the bar of `value`, to half a row. It passes behind the bar's tip.

        On the edge between two rows, it can `dodge` into the one without the tip.
        """
        canvas, columns = self.canvas, self.columns
        eighths = self.eighths(value)

        def filled(row: int) -> int:
            return eighths - 8 * row if row >= 0 else 8 * (row + 1) - eighths

        row, half = divmod(round(2 * self.height(level)), 2)
        places = [(row, "━")] if half else [(row, "▁"), (row - 1, "▔")]
        places = [place for place in places if -self.below <= place[0] < self.above]
        row, mark = min(places, key=lambda at: dodge and 0 < filled(at[0]) < 8, default=(0, ""))
        x, y = columns.x(column), self.above - 1 - row
        side = (columns.pitch - columns.bar) // 2
        canvas.text(x - side, y, mark * side, "truth")
        canvas.text(x + columns.bar, y, mark * (columns.pitch - columns.bar - side), "truth")
        if not 0 < filled(row) < 8 or columns.pitch == 1:
            ground = canvas.ink_at(x, y).split()[0] if filled(row) >= 4 else ""
            if ground != "alarm" or columns.pitch == 1:
                canvas.text(x, y, mark * columns.bar, f"truth on {ground}" if ground else "truth")


def draw_bar(
    canvas: Canvas, x: int, width: int, zero: int, eighths: int, ink: str, behind: str = ""
) -> None:
    """From the top edge of row `zero`, up or down. `behind` is the ink of a longer bar there."""
    plain = canvas.look.glyphs == "ascii"
    for index in range(-(-abs(eighths) // 8)):
        filled = min(abs(eighths) - 8 * index, 8)
        if filled == 8:
            char, shade = "█", ink
        elif plain and behind:
            break
        elif eighths > 0:
            char, shade = RISING[filled], f"{ink} on {behind}" if behind else ink
        elif filled == 1 and not behind:
            char, shade = "▔", ink
        elif plain:
            char, shade = "▀" if filled < 5 else "█", ink
        else:  # there are no upper eighths, so draw the lower part and swap the colours
            char, shade = RISING[8 - filled], f"{behind} on {ink}" if behind else f"{ink} reverse"
        canvas.text(x, zero - 1 - index if eighths > 0 else zero + index, char * width, shade)


def trace_ink(trace: float) -> str:
    return f"trace{min(int(min(1, abs(trace)) ** 0.6 * TRACE_SHADES), TRACE_SHADES - 1)}"


def across(share: float, width: int) -> str:
    """A horizontal bar, to an eighth of a cell."""
    whole, part = divmod(round(min(max(share, 0), 1) * width * 8), 8)
    return "█" * whole + WIDENING[part].strip()
