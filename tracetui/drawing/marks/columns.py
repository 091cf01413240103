"""Where things stand across a strip of bars. A state owns one column in every strip."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.drawing.marks.canvas import Canvas

GUTTER = 3
WIDEST = 24


@dataclass(frozen=True)
class Columns:
    """Where there are more states than room, neighbours share a column."""

    states: int
    count: int
    left: int
    pitch: int

    @classmethod
    def across(cls, width: int, states: int, gutter: int = GUTTER, margin: int = 1) -> Columns:
        """Centred between a gutter on the left and a margin on the right."""
        room = max(width - gutter - margin, 1)
        pitch = min(room // states, WIDEST)
        if pitch < 2:  # without a gap between columns, the last would touch what is in the margin
            room = max(room - 2, 1)
        count, pitch = min(states, room), max(pitch, 1)
        return cls(states, count, gutter + max(room - count * pitch, 0) // 2, pitch)

    @cached_property
    def bar(self) -> int:
        """A bar's width. From a pitch of 4, a line across it shows on both sides."""
        return max(self.pitch - 1, 1) if self.pitch < 4 else self.pitch - 2 * (self.pitch // 4)

    @property
    def right(self) -> int:
        return self.left + self.count * self.pitch

    @property
    def shared(self) -> bool:
        return self.count < self.states

    def x(self, column: int) -> int:
        """The left edge of the column's bar."""
        return self.left + column * self.pitch + (self.pitch - self.bar) // 2

    def middle(self, state: int) -> int:
        return self.x((state - 1) * self.count // self.states) + (self.bar - 1) // 2

    def write(self, canvas: Canvas, column: int, y: int, text: str, ink: str) -> int:
        """Centred on the column's bar. Returns where the text ends."""
        spare = self.bar - canvas.measure([(text, ink)])
        return canvas.text(self.x(column) + (spare + (self.bar == 1)) // 2, y, text, ink)

    def write_gutter(self, canvas: Canvas, y: int, text: str, ink: str = "dim") -> None:
        """Half a number would mislead, so one that does not fit is left out."""
        x = self.left - 1 - canvas.measure([(text, ink)])
        if x >= 0:
            canvas.text(x, y, text, ink)

    def write_row(self, canvas: Canvas, y: int, name: str, texts: Sequence[str], ink: str) -> None:
        self.write_gutter(canvas, y, name)
        for column, text in enumerate(texts):
            self.write(canvas, column, y, canvas.shorten(text, self.pitch - 1), ink)

    def write_names(self, canvas: Canvas, y: int, names: Sequence[str]) -> None:
        """Under each column, its first state's. Where they would touch, only every so many."""
        shown = [names[first] for first in self.first_states.tolist()]
        longest = max(canvas.measure([(name, "")]) for name in shown)
        cut_to = 8 if self.shared or shown[-1].isdecimal() else 3
        gap = 4 if self.shared else 1
        every = -(-(min(longest, cut_to) + gap) // self.pitch)
        for column in range(0, self.count, every):
            name = canvas.shorten(shown[column], every * self.pitch - 1)
            if self.x(column) + canvas.measure([(name, "")]) // 2 < canvas.width:
                self.write(canvas, column, y, name, "dim")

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
