"""The one place that talks to plotext, which turns lines into characters.

Its native kernel aborts the process on a NaN or a far-off point, and hangs on a nearer one. So it
is only ever given finite points inside the unit square.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import isfinite
from typing import Any

import numpy as np
lazy import plotext

from tracetui.arrays import Floats
from tracetui.drawing.marks.canvas import Canvas

type Point = tuple[float, float]
MARKERS = {"braille": "braille", "blocks": "hd", "ascii": "."}
FIRST_COLOUR = 16
_RUN = re.compile(r"\x1b\[([0-9;]*)m([^\x1b]*)")


def load() -> Any:
    """Naming plotext imports it. That takes 100 ms, so the app does it after its first frame."""
    return plotext


def draw_lines(canvas: Canvas, lines: Sequence[tuple[Floats, Floats, str]]) -> None:
    """Each line is x and y, on which the canvas spans 0 to 1, and an ink. Any floats will do."""
    strokes = [(stroke, ink) for x, y, ink in lines for stroke in clip(x, y)]
    if not (strokes and canvas.look.curves and canvas.width > 1 and canvas.height > 1):
        return
    inks = list(dict.fromkeys(ink for _, ink in strokes))
    plotext.terminal.limit(False, False)
    figure = plotext.figure  # global, so this runs on one thread only
    figure.clear()
    figure.plot_size(canvas.width, canvas.height).axes(False)
    for axis in "xy":
        figure.ruler(axis).frequency(0).lim(0, 1).alignment(lim="edge")
    for stroke, ink in strokes:
        colour = plotext.pixel(foreground=FIRST_COLOUR + inks.index(ink))
        marker = plotext.marker(MARKERS[canvas.look.glyphs], pixel=colour)
        x, y = np.clip(stroke, 1e-4, 1 - 1e-4).T.tolist()
        figure.draw(figure.signal(x, y, marker=marker).lines())

    for row, text in enumerate(figure.build().string().split("\n")):
        column, pen = 0, None
        for codes, run in _RUN.findall(text):
            if codes.startswith("38;5;"):
                pen = int(codes.split(";")[2]) - FIRST_COLOUR
            if pen is not None and 0 <= pen < len(inks):
                for mark in re.finditer(r"[^ ⠀]+", run):
                    canvas.text(column + mark.start(), row, mark[0], inks[pen])
            column += len(run)


def clip(x: Floats, y: Floats) -> Iterator[list[Point]]:
    """The connected parts of a line that lie in the unit square. It breaks at non-finite points."""
    points = list(zip(x.tolist(), y.tolist(), strict=True))
    stroke: list[Point] = []
    for start, end in pairwise(points + points[-1:]):
        piece = _clip_segment(start, end) or _clip_segment(start, start)
        if stroke and (piece is None or piece[0] != stroke[-1]):
            yield stroke
            stroke = []
        if piece is not None:
            stroke += piece[1:] if stroke else piece
    if stroke:
        yield stroke


def _clip_segment(start: Point, end: Point) -> tuple[Point, Point] | None:
    """The part of a segment that is in the unit square, by Liang and Barsky's method."""
    if not all(map(isfinite, (*start, *end))):
        return None
    if all(0 <= coordinate <= 1 for coordinate in (*start, *end)):
        return start, end
    # So far out, a line is as good as straight up or across, and nearer points cannot overflow.
    (x0, y0), (x1, y1) = np.clip([start, end], -1e6, 1e6).tolist()
    enter, leave = 0.0, 1.0
    for origin, run in ((x0, x1 - x0), (y0, y1 - y0)):
        if run:
            near, far = sorted((-origin / run, (1 - origin) / run))
            enter, leave = max(enter, near), min(leave, far)
        elif not 0 <= origin <= 1:
            return None
    if enter > leave:
        return None
    first, last = ((x0 + t * (x1 - x0), y0 + t * (y1 - y0)) for t in (enter, leave))
    return first, last
