"""The Control tab's picture: two panes, the lines under them, and the results by episode."""

from collections.abc import Sequence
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
from tracetui.drawing.tabs import grid
from tracetui.drawing.tabs.board import board_height, cell_size
from tracetui.drawing.tabs.control_wording import (
    RECENT,
    is_example,
    result_wordings,
    update_wordings,
)
from tracetui.drawing.tabs.ramps import STRONG, glow_ink, glow_legend
from tracetui.drawing.tabs.walk import Errors
from tracetui.drawing.wording import count, learner_names
from tracetui.runs.control import GridFrame
from tracetui.tasks.planning import optimal_level
from tracetui.tasks.world import Layout

TEXT_ROWS = 2
CHART_ROWS = 8
TALL = 28


def draw_control(canvas: Canvas, frames: Sequence[GridFrame], with_chart: bool) -> Canvas:
    """Returns the rows that the maps leave for the chart."""
    layout = frames[0].settings.world.layout
    assert layout is not None
    first, second, below = _arrange(canvas, layout, with_chart)
    update, last, rest = below.rows(1, 1)
    scale = grid.value_scale(frames)
    ramp = [("max Q ", "dim"), *scale.legend()]
    if len(frames) == 1:
        part = grid.board_of(first.view(0, 1), frames[0]).part
        title = [("trace z(s,a)", "moved bold")]
        whole = f"part of {len(layout.rows)}×{len(layout.rows[0])}"
        remarks = [[(f"{part}   ", "dim"), *glow_legend()], [(part, "dim")], [(whole, "dim")]]
        remarks = remarks if part else [glow_legend()]
        grid.draw_traces(first.heading(title, *remarks), frames[0])
        moved = [("→", glow_ink(STRONG)), (" just moved   ", "dim")] * grid.has_paid(frames[0])
        remarks = [[*(moved or [("→ greedy   ", "dim")]), *ramp], ramp]
        grid.draw_values(second.heading([("value Q", "key bold")], *remarks), frames[0], scale)
        _say(update, update_wordings(frames[0]))
        _say(last, result_wordings(frames[0]))
        return rest
    names = learner_names([frame.settings for frame in frames])
    for index, (pane, frame) in enumerate(zip((first, second), frames, strict=True)):
        results = result_wordings(frame)
        if is_example(frames):
            results = [[(f"{count(strengthened(frame), 'action')} strengthened", "moved")]]
        pane = pane.heading([learner_mark(index), (names[index], "text bold")], *results)
        grid.draw_values(pane, frame, scale, with_trail=True)
    _say(update, [[(f"{names[-1]}: ", "text"), *each] for each in update_wordings(frames[-1])])
    last.line(1, 0, [("trace ", "moved bold"), *glow_legend(), ("     ", "dim"), *ramp])
    return rest


def learner_mark(index: int) -> Span:
    """Side by side, it ties a pane to its curve and to what is said of it."""
    ink, mark = series_style(index)
    return f"{mark} ", ink


def _say(row: Canvas, wordings: Sequence[Line]) -> None:
    row.line(1, 0, row.fitting(wordings, row.width - 1))


def _arrange(canvas: Canvas, layout: Layout, with_chart: bool) -> list[Canvas]:
    """Two panes, side by side or stacked, whichever has the larger cells; and what is below."""
    rows = canvas.height - TEXT_ROWS
    # On a low screen the chart gives way, unless it costs the maps little.
    cheap = cell_size(layout, canvas.width // 2, rows - CHART_ROWS - 1) >= (6, 2)
    rows -= CHART_ROWS * (with_chart and (cheap or canvas.height >= TALL))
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
    panes, below = canvas.rows(1 + board_height(layout, *beside))
    return [panes.view(0, 0, beside[0]), panes.view(beside[0] + 1, 0, beside[0]), below]


def strengthened(frame: GridFrame) -> int:
    return int(np.count_nonzero(frame.values > frame.settings.initial_values))


def running_mean(values: Floats) -> Floats:
    """Of the last few values at each place, or of all so far."""
    sums, ends = np.append(0, values.cumsum()), np.arange(1, len(values) + 1)
    starts = np.maximum(ends - RECENT, 0)
    return np.asarray((sums[ends] - sums[starts]) / (ends - starts))


def episodes_plot(*runs: Errors) -> Plot:
    """Steps or return by episode, and their running mean, against the optimum."""
    learners = [settings for settings, _, _ in runs]
    by_steps = learners[0].world.measure == "steps"
    names = learner_names(learners) if len(runs) > 1 else [f"mean of last {RECENT}"]
    each, means = [], []
    for index, (_, history, finished) in enumerate(runs):
        x, y = np.arange(1.0, finished + 1), history.until(finished)[1:, int(not by_steps)]
        each.append(Curve(x, y, "faint", label="each episode" * (index == 0)))
        means.append(Curve.numbered(index, x, running_mean(y), names[index]))
    end = steady_end(max(finished for _, _, finished in runs))
    levels = {optimal_level(learner.world, learner.cap or 0) for learner in learners}
    # Under different caps there may be no one optimum.
    known = [level for level in levels if len(levels) == 1 and isfinite(level)]
    best = [Curve(np.array([0.0, end]), np.full(2, y), "truth", label="optimum") for y in known]
    heights = np.concatenate([curve.y for curve in best + each + means])
    y_range = None if by_steps else robust_range(heights, lower_is_better=False)
    curves = each + best + means
    return Plot(curves, "episode", log_y=by_steps, whole_x=True, x_range=(0, end), y_range=y_range)


def draw_episodes(canvas: Canvas, *runs: Errors) -> None:
    plot = episodes_plot(*runs)
    title = "steps by episode, log scale" if plot.log_y else "return by episode"
    named = [curve for curve in plot.curves if curve.label]
    key = [*legend(named), (f" (means of last {RECENT})" * (len(runs) > 1), "dim")]
    draw_plot(canvas.heading([(title, "text bold")], key, key[:-1], legend(named[1:])), plot)
