"""The row of states, with the walker's last step along it."""

from collections.abc import Sequence

from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.marks.columns import GUTTER, Columns
from tracetui.drawing.tabs.strips import value_ends
from tracetui.drawing.wording import number, signed_tick, state_names, truth_name
from tracetui.runs.prediction import WalkFrame

FEW_STATES = 12
"""Up to here, the values are written out under their bars."""


def state_columns(canvas: Canvas, frames: Sequence[WalkFrame]) -> Columns:
    """The gutter gives way only where that keeps the bars apart."""
    states = frames[0].settings.process.states
    labels = [
        *map(signed_tick, value_ends(frames)),
        truth_name(frames[0].settings) * (states <= FEW_STATES),
    ]
    gutter = max(GUTTER, 1 + max(map(len, labels)))
    columns = Columns.across(canvas.width, states, gutter)
    tight = Columns.across(canvas.width, states, GUTTER - 1, margin=0)
    return tight if columns.pitch < tight.pitch <= 3 else columns


def draw_walker(canvas: Canvas, columns: Columns, frame: WalkFrame) -> None:
    chain = frame.settings.process
    for first in columns.first_states.tolist():
        canvas.text(columns.middle(first + 1), 0, "·", "faint")
    columns.write_names(canvas, 1, state_names(frame.settings)[1 : chain.states + 1])
    room = 2 if columns.left >= GUTTER else 1  # for a reward; with less, its sign stands for it
    ends = {0: columns.left - room - 1, chain.states + 1: min(columns.right, canvas.width - room)}
    for state, x in ends.items():
        reward = chain.payoff[state > 0]
        text = "│" if state < chain.leftmost else number(reward, 0, sign=bool(reward))[:room]
        ink = "page bold on moved" if state == frame.next_state else "text bold"
        canvas.text(x, 0, text.rjust(room), ink)
    origin = columns.middle(frame.state)
    target = ends[frame.next_state] if frame.end else columns.middle(frame.next_state)
    if frame.step:
        if abs(target - origin) > 1 + 2 * bool(frame.end):
            canvas.text((origin + target + 1) // 2, 0, "→" if target > origin else "←", "dim")
        canvas.text(origin, 0, "○", "moved")
    if not frame.end:
        canvas.text(target, 0, "●", "truth bold")
    canvas.clickable(lambda x, _: ("steer", "R" if x > target else "L"))
