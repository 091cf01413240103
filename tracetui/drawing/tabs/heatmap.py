"""A sweep as a λ × α heat map. Each cell has a digit as well as a colour."""

from functools import partial

import numpy as np

from tracetui.drawing.marks.canvas import Action, Canvas
from tracetui.drawing.marks.plot import robust_range
from tracetui.drawing.tabs.sweep_views import nearby_rows, series_labels, untaught_error
from tracetui.drawing.wording import brief, number
from tracetui.sweeps.results import Cell, SweepResult

LEVELS = 10


def _ink(level: int) -> str:
    return f"{'black' if level < 5 else 'white'} on level{level}"


def draw_heatmap(canvas: Canvas, result: SweepResult, cursor: Cell | None) -> None:
    if canvas.height < 3:
        return
    here = cursor or result.ranking()[0]
    rows = nearby_rows(result, here[0], canvas.height - 2)
    labels = series_labels(result, rows)
    left = max(canvas.measure([(each, "")]) for each in labels) + 2
    room, alphas = max(canvas.width - left - 1, 1), result.alpha.shape[1]
    first = min(max(here[1] - room // 2, 0), max(alphas - room, 0))
    columns = range(alphas)[first : first + room]
    width, height = min(room // len(columns), 9), min((canvas.height - 2) // len(rows), 4)

    badness = result.badness
    best, worst = robust_range(badness, lower_is_better=True) or (0.0, 1.0)
    if result.measure == "rms":
        worst = min(worst, max(untaught_error(result.sweep.base), 1.5 * best))
    with np.errstate(all="ignore"):
        share = np.nan_to_num((badness - best) / (worst - best))
    levels = (np.clip(share, 0, 0.999) * LEVELS).astype(int)

    for index, row in enumerate(rows):
        middle = index * height + (height - 1) // 2
        canvas.text(1, middle, labels[index], "text bold" if cursor and row == here[0] else "dim")
        for place, column in enumerate(columns):
            cell, level = (row, column), int(levels[row, column])
            text = (width >= 5 and brief(result.score[cell], width - 1)) or str(level)
            ink = _ink(level)
            if result.diverged[cell] or not result.runs[cell]:
                text, ink = "×" * bool(result.runs[cell]), "alarm"
            if cell == cursor:
                text, ink = "●", "truth bold"
            for y in range(index * height, (index + 1) * height):
                canvas.text(left + place * width, y, (text * (y == middle)).center(width), ink)
    area = canvas.view(left, 0, width * len(columns), height * len(rows))
    area.clickable(partial(_cell_at, rows, columns, width, height))

    y = area.height
    canvas.text(1, y, "α", "dim")
    if result.alpha.shape[1] > 1:
        for place in range(0, len(columns), -(-6 // width)):
            text = f"{result.alpha[0, columns[place]]:.3g}"
            if left + place * width + len(text) <= canvas.width:
                canvas.text(left + place * width, y, text.center(width), "dim")
    turn = -1 if result.measure == "return" else 1
    scale = [
        (f"best {number(turn * best, 3)} ", "dim"),
        *((f"{level}", _ink(level)) for level in range(LEVELS)),
        (f" {number(turn * worst, 3)} or worse   ", "dim"),
        ("×", "alarm"),
        (" some runs diverged", "dim"),
    ]
    canvas.line(1, y + 1, scale)


def _cell_at(rows: range, columns: range, width: int, height: int, x: int, y: int) -> Action:
    return "open_cell", (rows[y // height], columns[x // width])
