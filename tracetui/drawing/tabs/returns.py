"""The forward view from one moment, beside how well the backward view agrees with it."""

from collections.abc import Mapping
from math import isfinite

import numpy as np

from tracetui.drawing.marks.bars import Columns, across, draw_bar, eighths_of
from tracetui.drawing.marks.canvas import Canvas, Line
from tracetui.drawing.marks.table import draw_table
from tracetui.drawing.wording import brief, count, number, tiny
from tracetui.runs.forward_view import PAIRINGS, Agreement, ForwardView

ROUNDING = 1e-10


def draw_timeline(canvas: Canvas, view: ForwardView, states: int, first_step: int) -> None:
    """The episode's path, with the moment marked. `first_step` is the run's step before it."""
    steps = len(view.path) - 1
    title = f"this episode: {count(steps, 'step')}"
    where = f"looking ahead from its step {view.moment + 1:,}, in state {view.state}"
    body = canvas.heading([(title, "text bold")], [(where, "dim")]).view(1, 0, canvas.width - 2)
    if not body.width or body.height < 2:
        return
    width = min(body.width, 4 * steps)
    moments = np.arange(width) * steps // width
    here = max(int(moments.searchsorted(view.moment, "right")) - 1, 0)
    rows = body.height - 1
    for x, moment in enumerate(moments.tolist()):
        eighths = max(round(view.path[moment] / (states + 1) * rows * 8), 1)
        ink = "truth" if moment == moments[here] else "faint" if x < here else "value"
        draw_bar(body, x, 1, rows, eighths, ink)
    body.text(here, rows, "▲", "truth bold")
    body.view(0, 0, width).clickable(lambda x, _: ("go", first_step + int(moments[x]) + 1))


def draw_forward(canvas: Canvas, view: ForwardView) -> None:
    formula = [("weight (1−λ)λⁿ⁻¹", "dim")] * view.blended
    body = canvas.heading([("n-step returns", "text bold")], formula).view(1, 0)
    listing, summary = body.rows(min(body.height - 2, len(view.weights) + 1))
    steps, shown = len(view.weights), max(listing.height - 1, 0)
    # The returns that have no room for a row each share one.
    edges = [*range(steps + 1)] if steps <= shown else [*range(max(shown - 1, 1)), steps - 1, steps]
    weights = np.add.reduceat(view.weights, edges[:-1])
    rows: list[list[Line]] = [[[(head, "dim")] for head in ("n", "return", "weight", "sum")]]
    for first, stop, weight, total in zip(
        edges, edges[1:], weights, weights.cumsum(), strict=False
    ):
        single = stop - first == 1
        name = "full" if stop == steps else str(stop) if single else f"{first + 1}–{stop}"
        each = number(view.n_step_returns[first], 2, sign=True) if single else "…"
        ink = "moved bold" if stop == steps else "text"
        numbers = (each, number(weight, 3), number(total, 3))
        rows.append([[(name, ink)], *([(text, ink)] for text in numbers)])
    draw_table(listing, rows, gap=1 + (listing.width > 45))
    left = max(len(row[0][0][0]) for row in rows) + 21 + 3 * (listing.width > 45)
    left += max(max(len(row[1][0][0]) for row in rows) - 6, 0)
    for y, weight in enumerate(weights, 1):
        bar = across(weight / weights.max(), max(listing.width - left - 1, 0))
        listing.text(left, y, bar, "moved" if y == len(weights) else "value")
    target = [
        ("λ-return " if view.blended else "target ", "dim"),
        (number(view.lambda_return, 3, sign=True), "text bold"),
    ]
    now = (f"   V({view.state}) was {number(view.value, 3, sign=True)}", "dim")
    summary.line(0, 0, summary.fitting([[*target, now], target]))
    steps_ahead = (f"{number(view.time_constant, 1)} steps", "text bold")
    wordings = [
        [("time constant 1/(1−λ) = ", "dim"), steps_ahead],
        [("reach ", "dim"), steps_ahead],
    ]
    summary.line(0, 1, summary.fitting(wordings[not view.blended :]))


def gap_table(found: Mapping[str, Agreement], missing: str, selected: str = "") -> list[list[Line]]:
    rows: list[list[Line]] = [[[(head, "dim")] for head in ("backward", "forward", "gap")]]
    for name, pairing in PAIRINGS.items():
        ink = "text bold reverse" if name == selected else "text"
        gap = [(missing, "dim")]
        if name in found:
            gap = [(gap_text(found[name]), "text bold")]
        rows.append([[(pairing.backward_title, ink)], [(pairing.forward_title, "dim")], gap])
    return rows


def gap_text(agreement: Agreement) -> str:
    size = max(float(np.abs(agreement.forward).max()), 1.0)
    return "zero" if agreement.gap <= ROUNDING * size < np.inf else tiny(agreement.gap)


def draw_agreement(
    canvas: Canvas, found: Mapping[str, Agreement], selected: str, missing: str
) -> None:
    body = canvas.heading([("the whole episode's ΔV", "text bold")], [("by state", "dim")])
    key, picture, table = body.rows(1, body.height - len(PAIRINGS) - 2)
    draw_table(table.view(1, 0), gap_table(found, missing, selected), gap=1 + (table.width > 45))
    for y in range(1, len(PAIRINGS) + 1):
        table.view(0, y, None, 1).clickable(("select", y - 1))
    if (agreement := found.get(selected)) is None:
        return
    size = float(np.nan_to_num(np.abs([agreement.forward, agreement.backward])).max()) or 1.0
    scale = (f"  tallest {brief(size, 5) or tiny(size)}" * isfinite(size), "dim")
    sides = [("forward ", "dim"), ("█", "value"), ("█", "moved"), (" backward", "dim")]
    key.line(1, 0, key.fitting([[*sides, scale], sides], key.width - 1))
    _draw_pairs(picture, agreement, size)


def _draw_pairs(canvas: Canvas, agreement: Agreement, size: float) -> None:
    """Forward on the left of each pair of bars, and backward on the right."""
    states = len(agreement.forward)
    count = max(min(states, (canvas.width - 1) // 2), 1)
    columns = Columns(states, count, 1, max(min((canvas.width - 1) // count, 9), 2))
    sides = [columns.peaks(each) for each in (agreement.forward, agreement.backward)]
    rows = canvas.height - 1
    rises, falls = (any(sign * each > 0 for side in sides for each in side) for sign in (1, -1))
    below = rows // 2 if rises and falls else rows if falls else 0
    above, reach = rows - below, below or rows
    if reach < 1:
        return
    width = columns.pitch // 2 - (columns.pitch > 4 and columns.pitch % 2 == 0)
    canvas.text(1, max(above - 1, 0), ("▁" if above else "▔") * count * columns.pitch, "faint")
    for column, first in enumerate(columns.first_states.tolist()):
        for side, ink in enumerate(("value", "moved")):
            eighths = eighths_of(sides[side][column] / size, reach, below)
            draw_bar(canvas, columns.x(column) + side * width, width, above, eighths, ink)
        if column % -(-(len(str(states)) + 1) // columns.pitch) == 0:
            canvas.text(columns.x(column), rows, str(first + 1), "dim")
