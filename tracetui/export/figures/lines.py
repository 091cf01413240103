"""A `Plot`, as the terminal draws it, with matplotlib."""

import re
from collections.abc import Sequence
from textwrap import fill

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.lines import Line2D
lazy from matplotlib.transforms import ScaledTranslation

from tracetui.arrays import Floats
from tracetui.drawing.marks.axes import LARGEST, Axis
from tracetui.drawing.marks.labels import Label, place_labels, trail_of
from tracetui.drawing.marks.plot import MARKS, Curve, Plot
from tracetui.export.figures.sheet import literal

BLUE, ORANGE, GREY = "#0b5fa5", "#e8820c", "#b4b4b4"
SERIES = [BLUE, "#d55e00", "#009e73", "#b5479b", "#222222"]
SERIES += ["#b8860b", "#3a9fd8", "#6a3d9a", "#777777", "#8c510a"]
COLOURS = {"value": BLUE, "moved": ORANGE, "truth": "black", "dim": GREY, "faint": GREY}
COLOURS |= {f"series{index}": colour for index, colour in enumerate(SERIES)}
MARKERS = dict(zip(MARKS, "os^D*pvhP<", strict=True))
"""With the names in place, they tell curves apart in greyscale."""
LABEL_POINTS = 10
CELL_POINTS = 3.5
"""The grain of the search for a label's place."""


def draw_lines(ax: Axes, plot: Plot) -> None:
    x_axis, y_axis = plot.axes()
    x_axis = x_axis.padded(0.015)
    if not y_axis.log:
        y_axis = _with_room(y_axis, plot.curves)
    elif any(len(curve.y) == 1 for curve in plot.curves):  # a lone point would touch the frame
        y_axis = y_axis.padded(0.15)
    _set_axes(ax, x_axis, y_axis)
    ax.grid(color="0.93", linewidth=0.6)
    ax.set_axisbelow(True)
    ax.set(
        xlabel=literal(plot.x_label),
        ylabel=literal(fill(plot.y_label, max(int(ax.bbox.height / ax.figure.dpi * 13), 16))),
    )
    lines = [
        _draw_curve(ax, curve, y_axis, (index + 0.5) / len(plot.curves))
        for index, curve in enumerate(plot.curves)
    ]
    _mark_diverged(ax, plot.curves)
    if len(plot.curves) > 1:
        _label_curves(ax, plot.curves, lines, x_axis, y_axis)


def _with_room(axis: Axis, curves: Sequence[Curve]) -> Axis:
    """The axis, widened for the bands in view and for a name under the lowest minimum."""
    span = axis.high - axis.low
    errors = [
        c.error[(c.y >= axis.low) & (c.y <= axis.high)] for c in curves if c.error is not None
    ]
    band = min(np.nanmax(np.concatenate([[0.0], *errors])), span / 8)
    # A scale starts at 0 exactly, unless a curve would then be hidden by the axis.
    on_zero = any(len(c.y) and not c.y.any() for c in curves)
    below = max(band, span / 20) if axis.low != 0 or on_zero else 0.0
    return Axis(axis.low - below, axis.high + band / 2)


def _set_axes(ax: Axes, x_axis: Axis, y_axis: Axis) -> None:
    ax.set(xscale="log" if x_axis.log else "linear", yscale="log" if y_axis.log else "linear")
    for axis, limit, own in ((ax.xaxis, ax.set_xlim, x_axis), (ax.yaxis, ax.set_ylim, y_axis)):
        limit(*own.value(np.array([0.0, 1.0])))
        if own.log or own.whole:
            ticks = own.ticks(9)
            axis.set_ticks(
                own.value(np.array([at for at, _ in ticks])), [_power(text) for _, text in ticks]
            )
            axis.set_ticks([], minor=True)


def _power(text: str) -> str:
    return re.sub(r"^1e(.*)", lambda match: f"$10^{{{match[1].replace('−', '-')}}}$", text)


def _within_reach(y: Floats, axis: Axis) -> Floats:
    """The heights, clipped so that a line to a far or infinite point still leaves the right way."""
    return np.clip(y, *axis.value(np.array([-100.0, 100.0])))


def _draw_curve(ax: Axes, curve: Curve, y_axis: Axis, phase: float) -> Line2D:
    colour = COLOURS.get(curve.ink.split()[0], BLUE)
    y = _within_reach(curve.y, y_axis)
    marked = [int((k + phase) / 4 * len(y)) for k in range(4)] if len(y) else []
    [line] = ax.plot(
        curve.x,
        y,
        color=colour,
        linewidth=1 if colour in (GREY, "black") else 1.7,
        marker=MARKERS.get(curve.mark, "o" if len(y) == 1 else ""),
        markevery=marked if curve.best is None else [curve.best],
        markersize=6.5,
        markerfacecolor="white",
        markeredgewidth=1.4,
        label=literal(curve.label),
    )
    if curve.error is not None:
        with np.errstate(all="ignore"):
            known = np.isfinite(curve.error) & (np.abs(curve.y) < LARGEST)
            # Where a few runs explode, the standard error is as large as the mean and says nothing.
            known &= True if curve.diverged is None else ~curve.diverged
            low, high = (_within_reach(curve.y + k * curve.error, y_axis) for k in (-1, 1))
        ax.fill_between(curve.x, low, high, known.tolist(), color=colour, alpha=0.16, linewidth=0)
    return line


def _mark_diverged(ax: Axes, curves: Sequence[Curve]) -> None:
    """Above the frame, a row of crosses for each curve."""
    failing = [curve for curve in curves if curve.diverged is not None and curve.diverged.any()]
    for row, curve in enumerate(failing):
        lift = ScaledTranslation(0, (6 + 9 * row) / 72, ax.figure.dpi_scale_trans)
        x, colour = curve.x[curve.diverged], COLOURS[curve.ink]
        where = ax.get_xaxis_transform() + lift
        ax.scatter(x, np.ones(len(x)), 16, colour, marker="x", transform=where, clip_on=False)
        where = ax.transAxes + lift
        name = literal(curve.label)
        ax.text(1.02, 1, name, color=colour, fontsize=8, va="center", transform=where)
    if failing:
        ax.set_title("× some runs diverged", fontsize=8, loc="right", pad=5 + 9 * len(failing))


def _label_curves(
    ax: Axes, curves: Sequence[Curve], lines: Sequence[Line2D], x_axis: Axis, y_axis: Axis
) -> None:
    """In place. If a curve lies too close to others all along, there is a legend as well."""
    cell = CELL_POINTS * ax.figure.dpi / 72
    width, height = (max(int(side / cell), 1) for side in (ax.bbox.width, ax.bbox.height))
    taken = np.zeros((height, width), bool)
    labels = []
    for curve, line in zip(curves, lines, strict=True):
        x, y = x_axis.place(curve.x), y_axis.place(curve.y)
        marked = np.array(line.get_markevery() if curve.mark else [], int)
        inside = [k for k in marked if 0 <= x[k] <= 1 and 0 <= y[k] <= 1]
        marks = [(int(x[k] * width), int((1 - y[k]) * height)) for k in inside]
        for column, row in marks:
            taken[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2] = True
        near = marks[0] if marks and curve.best is not None else None
        across = int(np.ceil(len(curve.label) * 0.58 * LABEL_POINTS / CELL_POINTS))
        # A pale curve is background, which other curves' names may cover.
        trail = trail_of(x, y, width, height) & (COLOURS.get(curve.ink) != GREY)
        labels.append(Label(across, 3, trail, near))
    places = place_labels(labels, taken, clearance=1)
    named = [
        (line, label, place)
        for line, label, place in zip(lines, labels, places, strict=True)
        if label.width
    ]
    for line, label, place in named:
        if place is None:
            continue
        ax.text(
            (place[0] + label.width / 2) / width,
            1 - (place[1] + label.height / 2) / height,
            str(line.get_label()),
            color=line.get_color(),
            fontsize=LABEL_POINTS,
            ha="center",
            va="center_baseline",
            transform=ax.transAxes,
            bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0},
        )
    if any(place is None for _, _, place in named):
        names = [str(line.get_label()) for line, _, _ in named]
        abreast = max(int(width * CELL_POINTS / (5 * max(map(len, names)) + 35)), 1)
        below = ax.transAxes + ScaledTranslation(0, -0.5, ax.figure.dpi_scale_trans)
        ax.legend(
            [line for line, _, _ in named],
            names,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            bbox_transform=below,
            ncols=abreast,
            columnspacing=1,
            fontsize=9,
            frameon=False,
        )
