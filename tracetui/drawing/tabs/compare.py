"""Several learners on the same walk."""

from collections.abc import Sequence
from dataclasses import replace

from tracetui.drawing.marks.bars import GUTTER, Columns
from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.marks.plot import series_style
from tracetui.drawing.tabs.walk import draw_learner, draw_walker, error_status
from tracetui.drawing.wording import learner_names, number
from tracetui.runs.prediction import WalkFrame

ROWS_EACH = 9


def draw_compare(canvas: Canvas, frames: Sequence[WalkFrame], selected: int) -> None:
    """Stacked where there is height for it, so that a state keeps its column; else two abreast."""
    stacked = (canvas.height - 2) // len(frames) >= ROWS_EACH or canvas.width < 50
    abreast = 1 if stacked else 2
    down = -(-len(frames) // abreast)
    width = canvas.width // abreast
    states = frames[0].settings.process.states
    columns = Columns.across(width, states)
    if columns.pitch < (tight := Columns.across(width, states, GUTTER - 1)).pitch <= 3:
        columns = tight
    columns = replace(columns, named=True)
    top = 1 + (canvas.height >= 2 + down * ROWS_EACH)
    height = (canvas.height - top) // down
    labels = learner_names([frame.settings for frame in frames])
    for side in range(abreast):
        draw_walker(canvas.view(side * width, 0, width, top), columns, frames[0])
    for index, frame in enumerate(frames):
        panel = canvas.view(index % abreast * width, top + index // abreast * height, width, height)
        panel.clickable(("select", index))
        ink, mark = series_style(index)
        name = (labels[index], "text bold reverse" if index == selected else "text bold")
        top_rule = panel.view(0, 0, width - (abreast > 1), 1)
        top_rule.heading([(f"{mark} ", ink), name])
        status = [(" ", "text"), *error_status(frame), (" ", "text")]
        if frame.traces is not None and (peak := float(frame.traces.max())) > 1.005:
            piled = [(f" z {number(peak, 1)} ", "moved bold"), *status]
            status = list(top_rule.fitting([piled, status], width - len(labels[index]) - 7))
        top_rule.right(0, status)
        body = panel.view(0, 1)
        values = min(max(body.height * 3 // 4, 2) // 2 * 2, max(body.height - 1, 0))
        traces, bars = body.rows(body.height - values)
        draw_learner(traces, bars, columns, frame)
