"""Several learners on the same walk."""

from collections.abc import Sequence

import numpy as np

from tracetui.drawing.marks.bars import PILED, SLACK
from tracetui.drawing.marks.canvas import Canvas, Line
from tracetui.drawing.marks.plot import series_style
from tracetui.drawing.tabs import strips
from tracetui.drawing.tabs.walk import STRIPS, Shows, error_status
from tracetui.drawing.tabs.walker import draw_walker, state_columns
from tracetui.drawing.wording import learner_names, number
from tracetui.runs.prediction import WalkFrame

ROWS_EACH = 9


def draw_compare(
    canvas: Canvas, frames: Sequence[WalkFrame], selected: int, shows: Shows = STRIPS.__contains__
) -> None:
    """Stacked where there is height for it, so that a state keeps its column; else two abreast."""
    rows_each = ROWS_EACH if shows("trace") and shows("value") else ROWS_EACH // 2 + shows("value")
    stacked = (canvas.height - 1) // len(frames) >= rows_each or canvas.width < 50
    abreast = 1 if stacked else 2
    down = -(-len(frames) // abreast)
    width = canvas.width // abreast
    columns = state_columns(canvas.view(0, 0, width), frames)
    walker_rows = 2 if canvas.height >= 2 + down * (ROWS_EACH // 2) else 1
    top = walker_rows if shows("walker") else 0
    height = (canvas.height - top) // down
    names = learner_names([frame.settings for frame in frames])
    trace_ends, value_ends = strips.trace_ends(frames), strips.value_ends(frames)
    if shows("trace") and shows("value"):
        share = 6 if trace_ends == (0, 1) else 5  # eighths; traces that pile up need the height
        low = min(max(((height - 1) * share + 7) // 16 * 2, 2), max(height - 2, 0))
    else:
        low = height - 1 if shows("value") else 0
    for side in range(abreast):
        draw_walker(canvas.view(side * width, 0, width, top), columns, frames[0])
    for index, frame in enumerate(frames):
        panel = canvas.view(index % abreast * width, top + index // abreast * height, width, height)
        panel.clickable(("select", index))
        rule, traces, values = panel.rows(1, height - 1 - low if shows("trace") else 0)
        rule = rule.view(0, 0, width - (abreast > 1))
        statuses = _statuses(frame)
        ink, mark = series_style(index)
        name = rule.shorten(names[index], max(rule.width - rule.measure(statuses[-1]) - 9, 6))
        chosen = "text bold reverse" if index == selected else "text bold"
        rule.heading([(f"{mark} ", ink), (name, chosen)], *statuses)
        strips.draw_traces(traces, columns, frame, trace_ends, named=True)
        strips.draw_values(values.view(0, 0, None, low), columns, frame, value_ends, named=True)


def _statuses(frame: WalkFrame) -> list[Line]:
    error = error_status(frame)
    peak = 0.0 if frame.traces is None else float(np.abs(frame.traces).max())
    if not peak > SLACK:
        return [error]
    size = (f"{number(peak, 1)}  ", f"{PILED} bold")
    return [[("■", PILED), (" z past 1, up to ", "dim"), size, *error], error]
