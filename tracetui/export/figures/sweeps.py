"""Each view of a sweep as a figure."""

from dataclasses import replace
from functools import partial

import numpy as np
lazy from matplotlib.axes import Axes

from tracetui.drawing.tabs.heatmap import heat_scale
from tracetui.drawing.tabs.sweep_views import make_view, nearby_rows
from tracetui.drawing.tabs.sweep_wording import (
    alpha_text,
    describe_sweep,
    preset_note,
    protocol,
    score_name,
    series_labels,
)
from tracetui.drawing.wording import alpha_name
from tracetui.export.figures.lines import draw_lines
from tracetui.export.figures.sheet import Panel, Sheet, literal
from tracetui.sweeps.results import Cell, SweepResult

MOST_HEAT_ROWS = 100


def sweep_sheet(result: SweepResult, name: str, log: bool, cursor: Cell | None = None) -> Sheet:
    """The cursor picks the curves, as on the screen, and is not drawn."""
    caption = (
        f"{describe_sweep(result.sweep)}; {protocol(result)}. {preset_note(result.sweep)}".strip()
    )
    if name == "heat":
        rows = nearby_rows(result, (cursor or result.ranking()[0])[0], MOST_HEAT_ROWS)
        panel = partial(_draw_heat, result=result, rows=rows)
        return Sheet(caption, [{name: panel}], (7.2, max(4.4, 1.5 + 0.14 * len(rows))))
    view = make_view(result, name, log, cursor)
    curves = view.plot.curves
    if name in ("episodes", "cost") and len(result.sweep.alphas) > 1:
        places = [alpha_text(result, cell) for cell in view.cells]
        curves = [replace(c, label=c.label + at) for c, at in zip(curves, places, strict=True)]
    if len(curves) == 1 and curves[0].label not in caption:
        caption += f" The curve is {curves[0].label}."
    elif len(curves) < view.available:
        caption += f" {len(curves)} of {view.available:,} curves."
    if name == "lambda" and len(result.sweep.alphas) > 1:
        caption += f" Each point is at its best {alpha_name(result.sweep.base)}."
    if any(curve.error is not None and np.isfinite(curve.error).any() for curve in curves):
        caption += " Bands: ±1 standard error."
    if curves[0].best is not None:
        caption += " Marks: each curve's best."
    whole: Panel = partial(draw_lines, plot=replace(view.plot, curves=curves))
    if view.close_up is None:
        return Sheet(caption, [{name: whole}])
    sound = [replace(curve, diverged=None) for curve in curves]  # the other panel marks them
    near = partial(draw_lines, plot=replace(view.close_up, curves=sound))
    caption += " Left: close up. Right: all of it, on a log scale."
    return Sheet(caption, [{"close_up": near, name: whole}], (9, 4.4))


def _draw_heat(ax: Axes, result: SweepResult, rows: range) -> None:
    scale = heat_scale(result, rows, range(result.score.shape[1]))
    rising = result.measure == "return"
    diverged, score = result.diverged[rows] > 0, result.score[rows]
    # Viridis runs from dark to light, so it reads in greyscale. The best is lightest.
    image = ax.imshow(
        np.where(diverged, np.nan, score.clip(scale.low, scale.high)),
        cmap="viridis" if rising else "viridis_r",
        vmin=scale.low,
        vmax=scale.high,
        aspect="auto",
        interpolation="nearest",
    )
    beyond = bool((score < scale.low).any() if rising else (score > scale.high).any())
    extend = ("min" if rising else "max") if beyond else "neither"
    ax.figure.colorbar(image, ax=ax, label=score_name(result), extend=extend)
    size = min(36, (400 / score.shape[1]) ** 2)
    best = result.best[rows], np.arange(len(rows))
    ax.scatter(*best, 24, "white", marker="D", edgecolors="black", label="row's best")
    if diverged.any():
        y, x = diverged.nonzero()
        ax.scatter(x, y, size, "0.35", marker="x", linewidths=0.9, label="some runs diverged")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, fontsize=9)
    names = [literal(name) for name in series_labels(result, rows)]
    ax.set_yticks(range(len(rows)), names, fontsize=10 if len(rows) <= 16 else 7)
    columns = range(score.shape[1] - 1, -1, -(score.shape[1] // 10 + 1))
    alike = (result.alpha == result.alpha[0]).all()
    ax.set_xticks(columns, [f"{result.alpha[0, k]:.3g}" if alike else "best" for k in columns])
    ax.set_xlabel(alpha_name(result.sweep.base))
    ax.xaxis.set_visible(any(series.applies("alpha") for series in result.series))
