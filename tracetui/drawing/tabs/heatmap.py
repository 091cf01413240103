"""A sweep as a λ × α heat map, with each cell's score where there is room for it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from tracetui.arrays import Floats, Ints
from tracetui.drawing.marks.axes import Axis
from tracetui.drawing.marks.canvas import Action, Canvas
from tracetui.drawing.marks.plot import CURSOR, robust_range
from tracetui.drawing.tabs.sweep_views import nearby_rows, untaught_error
from tracetui.drawing.tabs.sweep_wording import series_labels, short_measure
from tracetui.drawing.wording import alpha_name, brief, number
from tracetui.sweeps.results import Cell, SweepResult

TEXTURES = "@#%*+=~-:."
"""From best to worst. Each is drawn in its own ground's colour, so it shows only without colour."""
LEVELS = len(TEXTURES)
ROWS_BELOW = 2
BEST = "◆"


def heat_scale(result: SweepResult, rows: range, columns: range) -> Axis:
    """What the colours span, for these cells. Far worse ones all take the last colour."""
    shown = np.ix_(rows, columns)
    sound = result.score[shown][result.diverged[shown] == 0]
    low, high = robust_range(sound, result.measure != "return") or (0.0, 1.0)
    if result.measure == "rms":
        high = min(high, max(untaught_error(result.sweep.base), 1.5 * low))
    return Axis.over(np.array([low, high]))


def _levels(result: SweepResult, places: Floats) -> Ints:
    worse = 1 - places if result.measure == "return" else places
    return np.array(np.nan_to_num(worse).clip(0, 0.999) * LEVELS, int)


def _pen(level: int) -> str:
    return "black" if level < LEVELS // 2 else "white"


def _fill(canvas: Canvas, level: int, textured: bool = True) -> None:
    char = TEXTURES[level] if textured else " "
    for y in range(canvas.height):
        canvas.text(0, y, char * canvas.width, f"level{level} on level{level}")


def draw_heatmap(canvas: Canvas, result: SweepResult, cursor: Cell | None) -> None:
    if canvas.height <= ROWS_BELOW:
        return
    here = cursor or result.ranking()[0]
    height = canvas.height - ROWS_BELOW
    rows = nearby_rows(result, here[0], height)
    labels = series_labels(result, rows)
    corner = alpha_name(result.sweep.base)
    left = max(canvas.measure([(label, "")]) for label in (*labels, corner)) + 4
    area = canvas.view(left, 0, max(canvas.width - left - 1, 0), height)
    room, alphas = max(area.width, 1), result.alpha.shape[1]
    first = min(max(here[1] - room // 2, 0), max(alphas - room, 0))
    columns = range(alphas)[first : first + room]
    xs = np.arange(len(columns) + 1) * room // len(columns)
    ys = np.arange(len(rows) + 1) * height // len(rows)

    scale = heat_scale(result, rows, columns)
    best = result.best
    width = room // len(columns)
    levels = _levels(result, scale.place(result.score))
    # Two digits and a space are the least that can be read.
    hundredths = width == 3 and scale.low >= 0 and scale.high < 1
    for row, name, top, bottom in zip(rows, labels, ys.tolist(), ys[1:].tolist(), strict=False):
        chosen = cursor is not None and row == cursor[0]
        middle = (bottom - top) // 2
        canvas.text(1, top + middle, name, "text bold" if chosen else "dim")
        canvas.text(left - 2, top + middle, "►" if chosen else "", "truth bold")
        for column, start, end in zip(columns, xs.tolist(), xs[1:].tolist(), strict=False):
            cell = row, column
            box = area.view(start, top, end - start, bottom - top)
            if not result.runs[cell]:
                continue
            text = _cell_text(result.score[cell], width, hundredths)
            # One space between numbers is too little, so a tight row has every other one.
            if width - len(text) < 2 and (columns[-1] - column) % 2:
                text = ""
            ink = f"{_pen(levels[cell])} on level{levels[cell]}"
            if result.diverged[cell]:
                text, ink = "×", "alarm"
            else:
                _fill(box, levels[cell], textured=not text)
            sign = CURSOR if cell == cursor else BEST if column == best[row] else ""
            if text and box.height == 1:  # the score has the only row, so it is the sign too
                if sign:
                    ink += " bold reverse" if cell == cursor else " bold"
            elif sign:
                box.centre(middle - 1 if text else middle, sign, ink + " bold")
            box.centre(middle, text, ink)
    area.clickable(partial(_cell_at, rows, columns, xs, ys))

    below = canvas.view(0, height)
    if alphas > 1:
        below.text(1, 0, corner, "dim")
        ticks = [
            ((start + end) / 2, f"{result.alpha[0, column]:.3g}")
            for column, start, end in zip(columns, xs, xs[1:], strict=False)
        ]
        _draw_ticks(below.view(left, 0), ticks, cursor and columns.index(cursor[1]))
    _draw_scale(below.view(1, 1), result, scale, hundredths)


def _cell_text(score: float, width: int, hundredths: bool) -> str:
    if hundredths:
        return f"{100 * score:.0f}" if score < 0.995 else ""
    if width > 6 and abs(score) < 10:
        return number(score, 3)
    return brief(score, min(width - 1, 5)) if width > 3 else ""


def _draw_ticks(canvas: Canvas, ticks: Sequence[tuple[float, str]], chosen: int | None) -> None:
    """Evenly spaced ones, as many as fit, which make way for the chosen one."""
    longest = max(len(text) for _, text in ticks) + 1
    stride = -(-longest // max(canvas.width // len(ticks), 1))
    for index in (*range(len(ticks) - 1, -1, -stride), *([] if chosen is None else [chosen])):
        middle, text = ticks[index]
        if index == chosen or chosen is None or abs(middle - ticks[chosen][0]) >= longest:
            x = min(max(int(middle - len(text) / 2 + 0.5), 0), canvas.width - len(text))
            canvas.text(x, 0, text, "text bold reverse" if index == chosen else "dim")


def _draw_scale(canvas: Canvas, result: SweepResult, scale: Axis, hundredths: bool) -> None:
    """A bar of the colours, with round scores written on it where they fall."""
    signs = [(BEST, "text"), (" row's best", "dim")]
    if result.diverged.any():
        signs += [("  ×", "alarm"), (" diverged", "dim")]
    end = canvas.right(0, signs)
    name = short_measure(result) + (" (cells × 100)" if hundredths else "")
    start = canvas.text(0, 0, name, "dim") + 1
    bar = canvas.view(start, 0, max(min(end - start - 2, 90), 0), 1)
    levels = _levels(result, (np.arange(bar.width) + 0.5) / max(bar.width, 1)).tolist()
    for x, level in enumerate(levels):
        _fill(bar.view(x, 0, 1), level)
    for place, text in scale.ticks(max(bar.width // 7, 2)):
        text = f" {text} "
        first = max(min(int(place * bar.width) - len(text) // 2, bar.width - len(text)), 0)
        grounds = levels[first : first + len(text)]
        for x, (char, level) in enumerate(zip(text, grounds, strict=False), first):
            bar.text(x, 0, char, f"{_pen(grounds[len(grounds) // 2])} on level{level}")


def _cell_at(rows: range, columns: range, xs: Ints, ys: Ints, x: int, y: int) -> Action:
    return "open_cell", (
        rows[ys.searchsorted(y, "right") - 1],
        columns[xs.searchsorted(x, "right") - 1],
    )
