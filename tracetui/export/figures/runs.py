"""A run as a figure: its traces and values at one step, and how it did by episode."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from tracetui.arrays import Floats
from tracetui.drawing.marks.axes import LARGEST
from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.marks.plot import Curve, Plot
from tracetui.drawing.tabs.control import episodes_plot
from tracetui.drawing.tabs.sweep_wording import describe_learners, measure_name
from tracetui.drawing.tabs.walk import error_plot, errors_of
from tracetui.drawing.wording import LONGEST_NAME, learner_names, truth_name
from tracetui.export.figures.lines import BLUE, ORANGE, SERIES, draw_lines
from tracetui.export.figures.sheet import Panel, Sheet, literal
from tracetui.export.figures.worlds import world_panels
from tracetui.export.vectors import state_names
from tracetui.runs.control import CarFrame
from tracetui.runs.prediction import WalkFrame
from tracetui.runs.run import Frame

MOST_BARS = 80
HATCHES = ("", "////", "....", "xxxx")


def run_sheet(*frames: Frame) -> Sheet:
    """The figure of one learner, or of up to four side by side."""
    first, learners = frames[0], [frame.settings for frame in frames]
    names = learner_names(learners) if len(frames) > 1 else [""]
    caption = describe_learners(learners)
    if len({frame.step for frame in frames}) == 1:
        caption += f"; after step {first.step:,}"
        if len({frame.episode for frame in frames}) == 1:
            caption += f", in episode {first.episode:,}"
    runs = [errors_of(frame) for frame in frames]
    span = 0, max(2, *(frame.finished for frame in frames))
    if first.settings.control:
        if isinstance(first, CarFrame):
            caption += ". The line is the car's path."
        elif first.settings.world.layout:
            caption += ". Arrows: the action with the largest z or Q."
        rows = [world_panels(frame, name) for frame, name in zip(frames, names, strict=True)]
        plot = replace(episodes_plot(*runs), y_label=measure_name(first.settings), x_range=span)
        rows.append({"episodes": partial(draw_lines, plot=plot)})
        return Sheet(caption, rows, (8, 0.5 + 2.8 * len(rows)))
    walks = [frame for frame in frames if isinstance(frame, WalkFrame)]
    plot = replace(error_plot(*runs), y_label=measure_name(first.settings), x_range=span)
    panels: dict[str, Panel] = {}
    if any(frame.traces is not None for frame in walks):
        panels["traces"] = partial(_draw_traces, frames=walks, names=names)
    panels["values"] = partial(_draw_values, frames=walks, names=names)
    panels["error"] = partial(draw_lines, plot=plot)
    rows = [{name: panel} for name, panel in panels.items()]
    return Sheet(caption, rows, (6.4, 0.5 + 2.2 * len(rows)))


def _draw_traces(ax: Axes, frames: Sequence[WalkFrame], names: Sequence[str]) -> None:
    """Under each state, the trace of its own feature, as on the screen."""
    settings = frames[0].settings
    traces = [
        np.full(len(frame.values), np.nan)
        if frame.traces is None
        else frame.traces[frame.settings.feature_set.home]
        for frame in frames
    ]
    _draw_by_state(ax, traces, names, state_names(settings), ORANGE)
    ax.set_ylabel("trace z")


def _draw_values(ax: Axes, frames: Sequence[WalkFrame], names: Sequence[str]) -> None:
    settings = frames[0].settings
    truths = {frame.settings.gamma: frame.settings.true_values for frame in frames}
    name = f"{truth_name(settings)} value"
    truth = {
        f"{name}, γ {gamma:g}" if len(truths) > 1 else name: true_values
        for gamma, true_values in truths.items()
    }
    values = [frame.values for frame in frames]
    _draw_by_state(
        ax, values, [label or "estimate" for label in names], state_names(settings), BLUE, truth
    )
    ax.set_ylabel("value V")


def _draw_by_state(
    ax: Axes,
    vectors: Sequence[Floats],
    names: Sequence[str],
    states: Sequence[str],
    colour: str,
    levels: dict[str, Floats] | None = None,
) -> None:
    """Bars, with a level across each state's; or lines, where bars would be too thin."""
    x, levels = np.arange(1.0, len(states) + 1), levels or {}
    if len(states) * len(vectors) > MOST_BARS:
        curves = [Curve.numbered(i, x, vector, names[i]) for i, vector in enumerate(vectors)]
        if len(curves) == 1:
            curves = [Curve(x, vectors[0], "value" if colour == BLUE else "moved", label=names[0])]
        curves += [Curve(x, level, "truth", label=name) for name, level in levels.items()]
        draw_lines(ax, Plot(curves, "state", whole_x=True))
        return
    width = 0.8 / len(vectors)
    alone = len(vectors) == 1
    keys = []
    for index, vector in enumerate(vectors):
        finite = np.abs(vector) <= LARGEST
        left = x - 0.4 + (index + 0.5) * width
        fill = colour if alone else SERIES[index]
        heights = np.where(finite, vector, 0)
        keys.append(ax.bar(left, heights, width, color=fill, alpha=0.6, hatch=HATCHES[index]))
        if np.isinf(vector).any() or (finite.any() and not finite.all()):
            ax.plot(left[~finite], heights[~finite], "x", color=fill)
    lines = [
        ax.hlines(level, x - 0.47, x + 0.47, "black", linewidth=1.6) for level in levels.values()
    ]
    ax.axhline(0, color="0.5", linewidth=0.6)
    stride = len(states) // 26 + 1
    crowded = sum(len(state) + 1 for state in states[::stride]) > 60
    ticks = [literal(Canvas(0, 0).shorten(state, LONGEST_NAME)) for state in states[::stride]]
    if alone and len(states) <= 8 and not crowded:  # few enough to read the answer off
        ticks = [f"{tick}\n{number:z.4g}" for tick, number in zip(ticks, vectors[0], strict=True)]
    rotation, side = (45, "right") if crowded else (0, "center")
    ax.set_xticks(x[::stride], ticks, rotation=rotation, ha=side)
    ax.set(xlabel="state", xlim=(0.4, len(states) + 0.6))
    labels = [literal(name) for name in (*names, *levels)]
    if len(labels) > 1:
        place: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0}
        ax.legend(
            [*keys, *lines], labels, ncols=min(len(labels), 5), frameon=False, fontsize=9, **place
        )
