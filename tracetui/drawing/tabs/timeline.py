"""One episode from its start to its end, with the moment that looks ahead marked."""

from collections.abc import Sequence

import numpy as np

from tracetui.drawing.marks.bars import Bars
from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.marks.columns import Columns
from tracetui.drawing.tabs.returns import GUTTER
from tracetui.drawing.tabs.strips import key_line
from tracetui.drawing.wording import LONGEST_NAME, count, state_name, state_names, visible
from tracetui.runs.forward_view import ForwardView
from tracetui.runs.prediction import WalkFrame
from tracetui.tasks.chain import Chain


def draw_timeline(canvas: Canvas, frame: WalkFrame, view: ForwardView) -> None:
    settings, first_step = frame.settings, frame.step - frame.age
    title = [(f"this episode: {count(len(view.rewards), 'step')}", "text bold")]
    where = f"looking ahead from its step {view.moment + 1:,}"
    marks = [
        ("■", "faint", "behind"),
        ("■", "truth", f"{where}, in state {state_name(settings, view.state)}"),
        ("■", "value", "ahead"),
    ]
    body = canvas.heading(title, key_line(marks), key_line(marks[1:2]), [(where, "dim")])
    if body.width <= GUTTER + 1 or not body.height:
        return
    if isinstance(settings.process, Chain):
        _draw_heights(body, view, settings.process.states, first_step)
    else:
        _draw_names(body.view(1, (body.height - 1) // 2), view, state_names(settings), first_step)


def _draw_heights(canvas: Canvas, view: ForwardView, states: int, first_step: int) -> None:
    """On a walk, a state's number is a place."""
    steps = len(view.rewards)
    width = min(canvas.width - GUTTER - 1, 8 * steps)
    columns = Columns(width, width, GUTTER, 1)
    moments = np.arange(width) * steps // width
    here = moments == moments[max(int(moments.searchsorted(view.moment, "right")) - 1, 0)]
    places = np.where(here, view.state, view.path[moments])
    inks = np.where(here, "truth", np.where(moments < view.moment, "faint", "value"))
    bars = Bars(canvas, columns, (0, states))
    columns.write_gutter(canvas, canvas.height - 1, "state 1")
    columns.write_gutter(canvas, 0, str(states) if canvas.height > 1 else "")
    for x, (place, ink) in enumerate(zip(places.tolist(), inks.tolist(), strict=True)):
        bars.draw(x, max(place, bars.sliver), ink)
    canvas.view(GUTTER, 0, width).clickable(lambda x, _: ("go", first_step + int(moments[x]) + 1))


def _draw_names(canvas: Canvas, view: ForwardView, names: Sequence[str], first_step: int) -> None:
    """States and rewards in turn, from a little before the moment for as far as there is room."""

    def step_text(step: int) -> tuple[str, str]:
        name = f" {canvas.shorten(names[view.path[step]], LONGEST_NAME)} "
        if step == len(view.rewards):
            return name, ""
        return name, f"─({visible(view.rewards[step], sign=True, whole=True)})→"

    first, behind = view.moment, 0
    while first:
        behind += canvas.measure([(text, "") for text in step_text(first - 1)])
        if behind > canvas.width // 3:
            break
        first -= 1
    x = canvas.text(0, 0, "…" if first > 0 else "", "dim")
    for step in range(first, len(view.path)):
        name, arrow = step_text(step)
        if x + canvas.measure([(name + arrow, "")]) >= canvas.width and step > view.moment:
            canvas.text(x, 0, " …", "dim")
            break
        past = step < view.moment
        ink = "faint" if past else "text bold reverse" if step == view.moment else "key bold"
        end = canvas.line(x, 0, [(name, ink), (arrow, "faint" if past else "dim")])
        if arrow:
            canvas.view(x, 0, end - x, 1).clickable(("go", first_step + step + 1))
        x = end
