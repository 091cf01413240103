"""The Walk tab's picture: walker, traces, values and the update, and the error by episode."""

from collections.abc import Callable

import numpy as np

from tracetui.drawing.marks.bars import PILED, SLACK
from tracetui.drawing.marks.canvas import Canvas, Line, Span
from tracetui.drawing.marks.columns import Columns
from tracetui.drawing.marks.plot import Curve, Plot, draw_plot, steady_end
from tracetui.drawing.tabs import strips
from tracetui.drawing.tabs.narration import update_wordings
from tracetui.drawing.tabs.walker import FEW_STATES, draw_walker, state_columns
from tracetui.drawing.wording import (
    decimals_for,
    learner_names,
    number,
    settings_line,
)
from tracetui.runs.history import History
from tracetui.runs.prediction import WalkFrame
from tracetui.runs.run import Frame
from tracetui.settings.settings import Settings

STRIPS = ("walker", "trace", "value", "change", "update")
NAMES_NEED = 9

type Errors = tuple[Settings, History, int]
"""What a run's error curve depends on. Unlike a frame, it stays the same within an episode."""
type Shows = Callable[[str], bool]
"""Whether the panel of this name is wanted."""


def errors_of(frame: Frame) -> Errors:
    return frame.settings, frame.history, frame.finished


def draw_settings(canvas: Canvas, frame: Frame, status: Line) -> None:
    room = canvas.right(0, status) - 2
    styles = (("   ", True), ("  ", True), ("  ", False), (" ", False))
    wordings = (settings_line(frame.settings, frame.alpha, *style) for style in styles)
    canvas.view(1, 0, room).line(0, 0, canvas.fitting(wordings, room))


def error_status(frame: WalkFrame) -> list[Span]:
    if frame.diverged:
        return [(f"diverged: RMS {number(frame.rms, 1)}", "alarm bold")]
    places = decimals_for(frame.settings.true_values) + 1
    return [("RMS ", "dim"), (number(frame.rms, places), "text bold")]


def draw_walk(canvas: Canvas, frame: WalkFrame, shows: Shows = STRIPS.__contains__) -> None:
    """As the canvas gets lower, the strips shrink and then lose their headings."""
    columns = state_columns(canvas, [frame])
    walker, trace, value, change, update = map(shows, STRIPS)
    needed = (2 if walker else 0) + (4 if trace else 0) + (6 if value else 0) + change + update
    roomy = canvas.height >= needed
    change = change and roomy
    update = update and (canvas.height >= 6 or not (trace or value))
    written = value and columns.states <= FEW_STATES and columns.pitch > 5 and canvas.height >= 18
    named = walker and (roomy or canvas.height >= NAMES_NEED)
    heading_rows = trace + value if roomy else 0
    number_rows = 2 if written else 0
    spare = canvas.height - walker - named - heading_rows - number_rows - change - update
    if not trace or not value:
        low = spare if value else 0
    elif frame.traces is None:
        low = spare - 1
    else:
        low = max(spare * 16 // 25 // 2 * 2, 2) if spare > 2 else max(spare - 1, 0)
    top, traces, values, numbers, changes, equation = canvas.rows(
        walker + named,
        spare - low + roomy if trace else 0,
        low + roomy if value else 0,
        number_rows,
        change,
    )
    draw_walker(top, columns, frame)
    _draw_traces(traces, columns, frame, roomy)
    _draw_values(values, columns, frame, roomy)
    if written:
        strips.draw_numbers(numbers, columns, frame)
    strips.draw_changes(changes, columns, frame)
    if update:
        equation.line(1, 0, equation.fitting(update_wordings(frame), equation.width - 1))


def _draw_traces(canvas: Canvas, columns: Columns, frame: WalkFrame, titled: bool) -> None:
    ends = strips.trace_ends([frame])
    if titled:
        whose = "state" if frame.settings.features == "table" else "feature"
        title = [
            ("trace z", "moved bold"),
            (", each column's largest" if columns.shared else "", "dim"),
        ]
        meaning = [(f"how much of this step's surprise δ each {whose} gets", "dim")]
        piled = [("■", PILED), (" past 1", "dim")] if max(-ends[0], ends[1]) > SLACK else []
        remarks = [[*meaning, ("   " if piled else "", "dim"), *piled], piled]
        canvas = canvas.heading(title) if frame.traces is None else canvas.heading(title, *remarks)
    strips.draw_traces(canvas, columns, frame, ends, named=not titled)


def _draw_values(canvas: Canvas, columns: Columns, frame: WalkFrame, titled: bool) -> None:
    ends = strips.value_ends([frame])
    if titled:
        title = [("value V", "key bold"), (", each column's mean" if columns.shared else "", "dim")]
        canvas = canvas.heading(title, *strips.value_keys([frame], ends))
    strips.draw_values(canvas, columns, frame, ends, named=not titled)


def error_plot(*runs: Errors) -> Plot:
    """RMS error by episode. Divergence turns the axis logarithmic, so that its size shows."""
    curves = []
    names = learner_names([settings for settings, _, _ in runs])
    for index, (_, history, finished) in enumerate(runs):
        x, y = np.arange(finished + 1.0), history.until(finished)[:, 0]
        curves.append(Curve.numbered(index, x, y, names[index]) if len(runs) > 1 else Curve(x, y))
    errors = np.concatenate([curve.y for curve in curves])
    highest = errors[np.isfinite(errors)].max(initial=0) or 1.0
    log = bool(highest > max(10.0, 2 * errors[0]))
    y_range = None if log else (0, highest)
    x_range = 0, steady_end(runs[0][2])
    return Plot(curves, "episode", log_y=log, whole_x=True, x_range=x_range, y_range=y_range)


def draw_errors(canvas: Canvas, *runs: Errors) -> None:
    plot = error_plot(*runs)
    scale = ", log scale" if plot.log_y else ""
    title = [(f"RMS error by episode{scale}", "text bold")]
    # A plot has no more points than it has columns, so each is then a mean.
    per_column = (runs[0][2] + 1) / max(canvas.width, 1)
    means = []
    if per_column > 1:
        means += [f"means of about {max(round(per_column), 2):,} episodes", "means"]
    if not runs[0][0].control and runs[0][0].process.implied:
        means += ["from the implied values", "from implied"]
    draw_plot(canvas.heading(title, *([(text, "dim")] for text in means)), plot)
