"""The widget that shows a canvas."""

from collections.abc import Callable

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.marks.theme import Theme


class Picture(Widget):
    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[int, int], Canvas], palette: Theme) -> None:
        super().__init__()
        self._draw, self.palette = draw, palette
        self.canvas = Canvas(0, 0)

    def redraw(self) -> Canvas:
        self.canvas = self._draw(*self.size)
        return self.canvas

    def render_lines(self, crop: Region) -> list[Strip]:
        if (self.canvas.width, self.canvas.height) != self.size:
            self.redraw()
        return [self.render_line(y).crop(crop.x, crop.right) for y in crop.line_range]

    def render_line(self, y: int) -> Strip:
        spans = self.canvas.spans(y) if y < self.canvas.height else []
        return Strip([Segment(text, self.palette.style(ink)) for text, ink in spans])
