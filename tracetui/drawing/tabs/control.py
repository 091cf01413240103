"""The Control tab's picture: two panes, the lines under them, and the results by episode."""

from collections.abc import Iterator, Sequence
from math import isfinite, prod

import numpy as np

from tracetui.arrays import Floats
from tracetui.drawing.marks.canvas import Canvas, Line, Span
from tracetui.drawing.marks.plot import (
    Curve,
    Plot,
    draw_plot,
    legend,
    robust_range,
    series_style,
    steady_end,
)
from tracetui.drawing.tabs import car, grid
from tracetui.drawing.tabs.board import board_height, cell_size
from tracetui.drawing.tabs.control_wording import (
    RECENT,
    Shown,
    is_example,
    result_wordings,
    update_wordings,
)
from tracetui.drawing.tabs.ramps import STRONG, glow_ink, glow_legend
from tracetui.drawing.tabs.walk import Errors
from tracetui.drawing.wording import count, learner_names
from tracetui.runs.control import CarFrame, GridFrame
from tracetui.tasks.planning import optimal_level
from tracetui.tasks.world import Layout, World

TEXT_ROWS = 2
CHART_ROWS = 8
TALL = 28


def draw_control(canvas: Canvas, frames: Sequence[Shown], with_chart: bool) -> Canvas:
    """Returns the room that is left for the chart."""
    if cars := [frame for frame in frames if isinstance(frame, CarFrame)]:
        return (_draw_cars if cars[1:] else _draw_car)(canvas, cars, with_chart)
    grids = [frame for frame in frames if isinstance(frame, GridFrame)]
    layout = grids[0].settings.world.layout
    scale = grid.value_scale(grids)
    assert layout is not None
    first, second, below = _arrange(canvas, layout, with_chart)
    ramp = [("max Q ", "dim"), *scale.legend()]
    if len(grids) == 1:
        grid.draw_traces(_head_traces(first, grids[0]), grids[0])
        arrows = [("→ greedy   ", "dim")]
        if grid.has_paid(grids[0]):
            arrows = [("→", glow_ink(STRONG)), (" just moved   ", "dim")]
        remarks = [*arrows, *ramp], ramp
        grid.draw_values(second.heading([("value Q", "key bold")], *remarks), grids[0], scale)
    else:
        for pane, frame in zip(_head_learners([first, second], grids), grids, strict=True):
            grid.draw_values(pane, frame, scale, with_trail=True)
    rest = _draw_text(below, grids, glow_legend(), ramp)
    if not with_chart:
        rest.line(1, 0, grid.map_legend(layout))
    return rest


def _draw_car(canvas: Canvas, frames: Sequence[CarFrame], with_chart: bool) -> Canvas:
    """The chart goes under the hill, so that the plane has the whole height."""
    panes, below = canvas.rows(canvas.height - TEXT_ROWS)
    left, right = panes.split(panes.width // 2 - 1)
    charted = with_chart and left.height >= 2 * CHART_ROWS
    spare = max(left.height * 9 // 20, CHART_ROWS) if charted else 0
    hill, chart = left.rows(left.height - spare)
    frame, scale = frames[0], car.cost_scale(frames)
    trace, cost = car.ramp_legends(scale)
    car.draw_hill(
        hill.heading(
            [("the hill", "text bold")],
            [("◄ ►", "text"), (" push  ", "dim"), ("○", "text"), (" no push", "dim")],
        ),
        frame,
    )
    remarks = [*cost, ("   trace ", "moved bold"), *trace], cost
    car.draw_plane(right.heading([("cost-to-go", "key bold")], *remarks), frame, scale)
    _draw_text(below, frames, trace, cost)
    return chart


def _draw_cars(canvas: Canvas, frames: Sequence[CarFrame], with_chart: bool) -> Canvas:
    height = canvas.height - TEXT_ROWS
    if with_chart and canvas.height >= TALL:
        height -= CHART_ROWS
    panes, below = canvas.rows(height)
    scale = car.cost_scale(frames)
    halves = panes.split((panes.width - 1) // 2)
    for pane, frame in zip(_head_learners(halves, frames), frames, strict=True):
        hill, plane = pane.rows(pane.height * 2 // 5)
        car.draw_hill(hill, frame)
        car.draw_plane(plane, frame, scale)
    trace, cost = car.ramp_legends(scale)
    return _draw_text(below, frames, trace, [("cost-to-go ", "dim"), *cost])


def _head_traces(pane: Canvas, frame: GridFrame) -> Canvas:
    board = grid.board_of(pane.view(0, 1), frame)
    remarks = [glow_legend()]
    if part := board.part:
        whole = f"part of {len(board.layout.rows)}×{len(board.layout.rows[0])}"
        remarks = [[(f"{part}   ", "dim"), *glow_legend()], [(part, "dim")], [(whole, "dim")]]
    return pane.heading([("trace z(s,a)", "moved bold")], *remarks)


def _head_learners(panes: Sequence[Canvas], frames: Sequence[Shown]) -> Iterator[Canvas]:
    names = learner_names([frame.settings for frame in frames])
    for index, (pane, frame) in enumerate(zip(panes, frames, strict=True)):
        results = result_wordings(frame)
        if is_example(frames):
            results = [[(f"{count(strengthened(frame), 'action')} strengthened", "moved")]]
        yield pane.heading([learner_mark(index), (names[index], "text bold")], *results)


def _draw_text(canvas: Canvas, frames: Sequence[Shown], trace: Line, values: Line) -> Canvas:
    """Side by side, the headings have the results, and so the ramps' legends go here."""
    update, last, rest = canvas.rows(1, 1)
    if len(frames) == 1:
        _say(update, update_wordings(frames[0]))
        _say(last, result_wordings(frames[0]))
    else:
        _say(update, [[learner_mark(1), *wording] for wording in update_wordings(frames[1])])
        _say(last, [[("trace ", "moved bold"), *trace, ("     ", "dim"), *values]])
    return rest


def learner_mark(index: int) -> Span:
    """The mark that ties a learner's pane to its curve and to what is said of it."""
    ink, mark = series_style(index)
    return f"{mark} ", ink


def _say(row: Canvas, wordings: Sequence[Line]) -> None:
    row.line(1, 0, row.fitting(wordings, row.width - 1))


def _arrange(canvas: Canvas, layout: Layout, with_chart: bool) -> list[Canvas]:
    """Two panes, side by side or stacked, whichever has the larger cells; and what is below."""
    rows = canvas.height - TEXT_ROWS
    # On a low screen the chart gives way, unless it costs the maps little.
    cheap = cell_size(layout, canvas.width // 2, rows - CHART_ROWS - 1) >= (6, 2)
    if with_chart and (cheap or canvas.height >= TALL):
        rows -= CHART_ROWS
    beside, stacked = ((canvas.width - 1) // 2, rows - 1), (canvas.width, rows // 2 - 1)

    def merit(width: int, height: int) -> tuple[int, int]:
        across, down = cell_size(layout, width, height)
        shown = (
            min((width + 1) // across, len(layout.rows[0])),
            min(height // down, len(layout.rows)),
        )
        return prod(shown), across * down

    if merit(*stacked) > merit(*beside):
        return canvas.rows(*[1 + board_height(layout, *stacked)] * 2)
    height = 1 + board_height(layout, *beside)
    # With no chart to take them, spare rows go around the maps.
    gap = 1 if not with_chart and rows - height >= 3 else 0
    _, panes, _, below = canvas.rows(gap, height, gap)
    return [panes.view(0, 0, beside[0]), panes.view(beside[0] + 1, 0, beside[0]), below]


def strengthened(frame: Shown) -> int:
    return int(np.count_nonzero(frame.values > frame.settings.initial_values))


def running_mean(values: Floats) -> Floats:
    """At each place, the mean of the last few values, or of all so far."""
    sums, ends = np.append(0, values.cumsum()), np.arange(1, len(values) + 1)
    starts = np.maximum(ends - RECENT, 0)
    return np.asarray((sums[ends] - sums[starts]) / (ends - starts))


def episodes_plot(*runs: Errors) -> Plot:
    """Steps or return by episode, and their running mean, against the optimum."""
    learners = [settings for settings, _, _ in runs]
    by_steps = learners[0].env.measure == "steps"
    names = learner_names(learners) if len(runs) > 1 else [f"mean of last {RECENT}"]
    raw: list[Curve] = []
    means = []
    for index, (_, history, finished) in enumerate(runs):
        x, y = np.arange(1.0, finished + 1), history.until(finished)[1:, 0 if by_steps else 1]
        if not np.isin(y, (0, 1)).all():  # wins and losses would only scribble over their mean
            raw.append(Curve(x, y, "faint", label="" if raw else "each episode"))
        means.append(Curve.numbered(index, x, running_mean(y), names[index]))
    end = steady_end(max(finished for _, _, finished in runs))
    levels = {
        optimal_level(one.task, one.cap or 0) for one in learners if isinstance(one.task, World)
    }
    # Under different caps there may be no one optimum.
    known = [level for level in levels if len(levels) == 1 and isfinite(level)]
    best = [Curve(np.array([0.0, end]), np.full(2, y), "truth", label="optimum") for y in known]
    heights = np.concatenate([curve.y for curve in best + raw + means])
    y_range = None if by_steps else robust_range(heights, lower_is_better=False)
    curves = raw + best + means
    return Plot(curves, "episode", log_y=by_steps, whole_x=True, x_range=(0, end), y_range=y_range)


def draw_episodes(canvas: Canvas, *runs: Errors) -> None:
    plot = episodes_plot(*runs)
    measure = runs[0][0].env.measure
    scale = ", log scale" if plot.log_y else ""
    named = [curve for curve in plot.curves if curve.label]
    key = [*legend(named), (f" (means of last {RECENT})" if len(runs) > 1 else "", "dim")]
    keys = (
        key,
        key[:-1],
        legend([curve for curve in named if curve.ink != "faint"]),
        legend(named[-len(runs) :]),
    )
    titles = [
        [(text, "text bold")] for text in (f"{measure} by episode{scale}", measure + scale, measure)
    ]
    title = canvas.fitting(titles, canvas.width - canvas.measure(keys[-1]) - 7)
    draw_plot(canvas.heading(title, *keys), plot)
