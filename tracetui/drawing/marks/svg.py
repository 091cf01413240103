"""A canvas as an SVG picture of a terminal, with solid bars whatever the viewer's font."""

import io

from rich.console import CONSOLE_SVG_FORMAT, Console  # type: ignore[attr-defined]
from rich.style import Style
from rich.text import Text

from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.marks.theme import Theme

BLOCKS: dict[str, tuple[float, float, float, float]] = {
    **{char: (0, 1 - eighths / 8, 1, 1) for eighths, char in enumerate("▁▂▃▄▅▆▇█", 1)},
    **{char: (0, 0, eighths / 8, 1) for eighths, char in enumerate("▏▎▍▌▋▊▉", 1)},
    "▀": (0, 0, 1, 1 / 2),
    "▔": (0, 0, 1, 1 / 8),
    "▐": (1 / 2, 0, 1, 1),
    "━": (0, 7 / 16, 1, 9 / 16),
}
"""The part of its cell that each fills: left, top, right and bottom."""
WIDE, HIGH, TOP, OVERLAP = 12.2, 24.4, 1.5, 0.25
"""Where Rich puts a cell."""


def as_svg(canvas: Canvas, theme: Theme) -> str:
    console = Console(width=canvas.width, height=canvas.height, file=io.StringIO(), record=True)
    blanked = dict.fromkeys(map(ord, BLOCKS), " ")
    shapes = []
    for y in range(canvas.height):
        spans = ((text.translate(blanked), theme.style(ink)) for text, ink in canvas.spans(y))
        console.print(Text.assemble(*spans), no_wrap=True)
        for x, (char, ink) in enumerate(zip(canvas.chars[y], canvas.inks[y], strict=True)):
            if char in BLOCKS:
                shapes.append(_rectangle(x, y, char, theme.style(ink)))
    layout = CONSOLE_SVG_FORMAT.replace("{backgrounds}", "{backgrounds}" + "".join(shapes))
    return console.export_svg(title="tracetui", code_format=layout)


def _rectangle(x: int, y: int, char: str, style: Style) -> str:
    left, top, right, bottom = BLOCKS[char]
    colour = style.bgcolor if style.reverse else style.color
    assert colour is not None
    return (
        f'<rect fill="{colour.get_truecolor().hex}" shape-rendering="crispEdges"'
        f' x="{(x + left) * WIDE:.2f}" y="{(y + top) * HIGH + TOP:.2f}"'
        f' width="{(right - left) * WIDE:.2f}" height="{(bottom - top) * HIGH + OVERLAP:.2f}"/>'
    )
