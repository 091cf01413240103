"""Keeps what the terminal shows, so that only the cells that change are sent.

Textual resends a changed row from its left edge, with colour codes around every run, and the whole
screen several times over when a dialog opens. That is ten times the bytes.
"""

from collections.abc import Iterable
from functools import lru_cache
from math import dist

from rich.color import Color, ColorSystem
from rich.segment import Segment
from rich.style import Style

from tracetui.drawing.marks.ansi import patch
from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.marks.theme import Theme


class ChangedCells:
    def __init__(self) -> None:
        self._shown: Canvas | None = None

    def to_show(self, canvas: Canvas, palette: Theme) -> str:
        """What to send, for the terminal to show this canvas."""
        old, self._shown = self._shown, canvas
        if old is not None and (old.width, old.height) != (canvas.width, canvas.height):
            old = None
        return patch(old, canvas, palette)

    def forget(self) -> None:
        """When no cell can be relied on, as after a resize or a message from `wall`."""
        self._shown = None


def overlay(picture: Canvas, rows: Iterable[Iterable[Segment]], palette: Theme) -> Canvas:
    """Textual's rendering of a dialog over the picture, as a canvas."""
    canvas = Canvas(picture.width, picture.height)
    for y, row in zip(range(canvas.height), rows, strict=False):
        x = 0
        for segment in row:
            canvas.text(x, y, segment.text, _ink(segment.style or Style(), palette.colours))
            x += segment.cell_length
        # Where the picture shows through it keeps its inks' names, so as not to be sent again.
        canvas.inks[y] = [
            own if ink == _ink(palette.style(own), palette.colours) else ink
            for ink, own in zip(canvas.inks[y], picture.inks[y], strict=True)
        ]
    return canvas


@lru_cache(maxsize=1024)
def _ink(style: Style, colours: int) -> str:
    def name(colour: Color | None) -> str:
        if colour is None or colour.is_default or not colours:
            return "default"
        if colour.triplet is not None and colours == 256:
            # Rich's own rounding would move the page's grey by a shade.
            return str(min(range(16, 256), key=lambda number: _distance(colour, number)))
        return str((colour if colours == 256 else colour.downgrade(ColorSystem.STANDARD)).number)

    flags = (flag for flag in ("bold", "dim", "reverse") if getattr(style, flag))
    return " ".join([name(style.color), *flags, "on", name(style.bgcolor)])


def _distance(colour: Color, number: int) -> float:
    return dist(colour.get_truecolor(), Color.from_ansi(number).get_truecolor())
