"""The forward view from one moment: its episode, its n-step returns and their weights."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tracetui.arrays import Floats
from tracetui.drawing.marks.bars import Bars, ends_of, trace_ink
from tracetui.drawing.marks.canvas import Canvas, Line
from tracetui.drawing.marks.columns import Columns
from tracetui.drawing.tabs.strips import key_line
from tracetui.drawing.wording import (
    LONGEST_NAME,
    decimals_for,
    fitted,
    number,
    signed_tick,
    visible,
)
from tracetui.runs.forward_view import ForwardView

MOST_COLUMNS = 8
NARROWEST = 7
GUTTER = 8


class Term(NamedTuple):
    """Of the λ-return: one n-step return, or the weighted mean of several in a row."""

    name: str
    steps: range
    value: float
    weight: float


def terms_of(view: ForwardView, most: int) -> list[Term]:
    """A term for each return. Those without room share one, but the full return never does."""
    steps = len(view.weights)
    edges = {0, steps - 1, steps}
    if not view.blended:
        chosen = int(view.weights.argmax())
        edges |= {chosen, chosen + 1}
    for edge in range(1, steps):
        if len(edges) > most:
            break
        edges.add(edge)
    terms = []
    for first, stop in pairwise(sorted(edges)):
        returns, weights = view.n_step_returns[first:stop], view.weights[first:stop]
        name = (
            "full" if stop == steps else str(stop) if len(returns) == 1 else f"{first + 1}–{stop}"
        )
        with np.errstate(all="ignore"):
            value = np.average(returns, weights=weights if weights.sum() > 1e-300 else None)
        terms.append(Term(name, range(first, stop), float(value), float(weights.sum())))
    return terms


def draw_forward(canvas: Canvas, view: ForwardView, names: Sequence[str] = ()) -> None:
    """A column for each n: its return above, and its weight below."""
    terms = terms_of(view, min((canvas.width - GUTTER - 1) // NARROWEST, MOST_COLUMNS))
    columns = Columns.across(canvas.width, len(terms), GUTTER)
    reached = bool(names) and canvas.height >= 13
    paid = bool(view.rewards[:-1].any()) and canvas.height >= 13
    summed = view.blended and canvas.height >= 11
    spare = canvas.height - 5 - reached - paid - summed
    low = max(spare * 2 // 5, spare > 1)
    upper, lower = canvas.rows(spare - low + 3 + reached + paid)
    _draw_returns(upper, columns, view, terms, names, reached, paid)
    _draw_weights(lower, columns, view, terms, summed)


def _draw_returns(
    canvas: Canvas,
    columns: Columns,
    view: ForwardView,
    terms: list[Term],
    names: Sequence[str],
    reached: bool,
    paid: bool,
) -> None:
    values: Floats = np.array([term.value for term in terms])
    places = decimals_for(values)
    target = number(view.lambda_return, places + 1, sign=True)
    blend: Line = [
        *key_line([("━", "truth", "λ-return " if view.blended else "target ")]),
        (target, "text bold"),
    ]
    state = canvas.shorten(names[view.state], LONGEST_NAME) if names else "s"
    was = (f"   V({state}) was {number(view.value, places + 1, sign=True)}", "dim")
    title = [("n-step returns", "key bold")]
    if any(len(term.steps) > 1 for term in terms):
        longer = [*title, (", as a mean where n is a range", "dim")]
        title = list(canvas.fitting([longer, title], canvas.width - 48))
    body = canvas.heading(title, [*blend, was], blend)
    horizons, states, rewards, rest = body.rows(1, reached, paid)
    picture, numbers = rest.rows(rest.height - 1)
    columns.write_row(horizons, 0, "n", [term.name for term in terms], "text bold")
    last = [view.moment + term.steps[0] if len(term.steps) == 1 else None for term in terms]
    if reached:
        stops = ["" if step is None else names[view.path[step + 1]] for step in last]
        columns.write_row(states, 0, "reaches", stops, "dim")
    pay = ["" if step is None else visible(view.rewards[step], True, True) for step in last]
    columns.write_row(rewards, 0, "reward", pay, "dim")
    # Over all the returns ahead, and not only those shown, so that it holds still in play.
    bars = Bars(picture, columns, ends_of(view.n_step_returns, (1, 2, 5, 10)))
    bars.draw_scale(signed_tick)
    bars.draw_zero()
    for column, term in enumerate(terms):
        bars.draw(column, term.value, "value")
        bars.draw_level(column, view.lambda_return, term.value, dodge=False)
    texts = [fitted(term.value, columns.pitch - 1, True, places) for term in terms]
    columns.write_row(numbers, 0, "return", texts, "text")


def _draw_weights(
    canvas: Canvas, columns: Columns, view: ForwardView, terms: list[Term], summed: bool
) -> None:
    if view.blended:
        reach = [
            ("time constant 1/(1−λ) = ", "dim"),
            (f"{number(view.time_constant, 1)} steps", "text bold"),
        ]
        rule = ("(1−λ)λⁿ⁻¹", "dim")
        remarks = [
            [rule, (", and the rest on the full return   ", "dim"), *reach],
            [rule, ("   ", "dim"), *reach],
            [rule],
        ]
    else:
        remarks = [[("all on one return", "dim")]]
    body = canvas.heading([("weights", "moved bold")], *remarks)
    picture, numbers, sums = body.rows(body.height - 1 - summed, 1)
    weights = np.array([term.weight for term in terms])
    heaviest = float(weights.max())
    bars = Bars(picture, columns, (0, heaviest))
    for column, weight in enumerate(weights.tolist()):
        bars.draw(column, weight, trace_ink(weight / heaviest))
    columns.write_row(numbers, 0, "weight", [number(weight, 3) for weight in weights], "text")
    columns.write_row(sums, 0, "sum", [number(total, 3) for total in weights.cumsum()], "dim")
