"""The Walk tab's picture: walker, traces, values and the update, and the error by episode."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tracetui.drawing.marks.bars import GUTTER, Columns, draw_changes, draw_traces, draw_values
from tracetui.drawing.marks.canvas import Canvas, Line, Span
from tracetui.drawing.marks.plot import Curve, Plot, draw_plot, steady_end
from tracetui.drawing.tabs.sweep_views import untaught_error
from tracetui.drawing.wording import count, exact, number, operand, settings_line
from tracetui.runs.history import History
from tracetui.runs.prediction import WalkFrame
from tracetui.runs.run import Frame
from tracetui.settings.methods import METHODS
from tracetui.settings.settings import Settings

Errors = tuple[Settings, History, int]
"""What a run's error curve depends on. Unlike a frame, it stays the same within an episode."""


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
    return [("RMS ", "dim"), (number(frame.rms, 3), "text bold")]


def draw_walk(canvas: Canvas, frame: WalkFrame) -> None:
    """As the canvas gets lower, the strips shrink and then lose their headings."""
    columns = Columns.across(canvas.width, frame.settings.process.states)
    roomy = canvas.height >= 14
    columns = replace(columns, named=not roomy)
    spare = canvas.height - (6 if roomy else 1 + (canvas.height >= 6))
    values = max(spare * 18 // 25, 2) // 2 * 2 if spare > 2 else max(spare - 1, 0)
    walker, traces, bars, changes, update = canvas.rows(
        1 + roomy, spare - values + roomy, values + roomy, roomy
    )
    draw_walker(walker, columns, frame)
    if roomy:
        whose = "state" if frame.settings.features == "table" else "feature"
        traces = traces.heading(
            [("trace z", "moved bold")],
            [(f"each {whose}'s share of this step's surprise δ", "dim")],
        )
        key = [("█", "value"), (" learned   ", "dim"), ("─", "truth"), (" true", "dim")]
        bars = bars.heading([("value V", "key bold")], key)
    draw_learner(traces, bars, columns, frame)
    draw_changes(changes, columns, frame.change, "moved bold" if frame.end else "dim")
    update.line(1, 0, update.fitting(_update_wordings(frame), update.width - 1))


def draw_learner(traces: Canvas, bars: Canvas, columns: Columns, frame: WalkFrame) -> None:
    settings = frame.settings
    if frame.traces is None:
        note = f"{METHODS[settings.method].title} has no trace: it looks ahead"
        traces.centre(traces.height // 2, note, "dim")
    elif traces.height:
        draw_traces(traces, columns, frame.traces[settings.feature_set.home])
    before = frame.values_before if frame.end else None
    draw_values(bars, columns, frame.values, settings.true_values, before)


def draw_walker(canvas: Canvas, columns: Columns, frame: WalkFrame) -> None:
    chain = frame.settings.process
    every = -(-(len(str(chain.states)) + 1) // columns.pitch)
    shared = columns.count < chain.states
    for column, first in enumerate(columns.first_states.tolist()):
        x = columns.middle(first + 1)
        canvas.text(x, 0, "·", "faint")
        if column % (every + 4 * shared) == 0 and x + len(text := str(first + 1)) <= canvas.width:
            canvas.text(x - (len(text) - 1) // 2, 1, text, "dim")
    room = 2 if columns.left >= GUTTER else 1  # for a reward; with less, its sign stands for it
    ends = {
        0: columns.left - room - 1,
        chain.states + 1: min(columns.right + 1, canvas.width - room),
    }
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


def td_error_wordings(frame: Frame, here: str, there: str) -> list[list[Span]]:
    """The TD error with its real numbers, from the longest wording to the shortest."""
    reward = number(frame.reward, 0 if frame.reward.is_integer() else 2)
    future = f"{exact(frame.settings.gamma)}·{operand(frame.next_value)}"
    numbers = (f"{reward} + {future} − {operand(frame.value)} = ", "text")
    result = (number(frame.delta, 2, sign=True), "moved bold")
    return [
        [(f"δ = r + γ·{there} − {here} = ", "dim"), numbers, result],
        [("δ = ", "dim"), numbers, result],
        [("δ = ", "dim"), result],
    ]


def _update_wordings(frame: WalkFrame) -> Sequence[Line]:
    if not frame.step:
        return [[("No step yet. Each step's update is worked out here.", "dim")], []]
    there = "V(end)" if frame.end else f"V({frame.next_state})"
    errors = td_error_wordings(frame, f"V({frame.state})", there)
    effects = [(f"    {each}", "dim") for each in _effects(frame)]
    return [*([*errors[0], effect] for effect in effects), *errors]


def _effects(frame: WalkFrame) -> list[str]:
    """What the step does with its error, in a long and a short wording."""
    settings, alpha = frame.settings, exact(frame.alpha)
    what = "V(s)" if settings.features == "table" else "weight"
    product = f"{alpha}·{operand(frame.delta)}·z"
    if frame.target is not None:
        state, target = frame.target
        return [
            f"V({state}) moves toward its return {number(target)}",
            f"G({state}) = {number(target)}",
        ]
    if settings.trace is None:
        redone = f"all {count(frame.age, 'update')} of the episode are redone"
        return [redone, "all redone"] if frame.updated else ["waiting for the return", "waiting"]
    if settings.method == "offline-td" and not frame.end:
        return [f"{product} is saved for the episode's end", "saved up"]
    if settings.method == "offline-td":
        return ["the episode's summed updates are applied", "all applied"]
    if settings.trace == "dutch":
        return [f"every {what} moves by {product}, plus the dutch correction", f"Δ ≈ {alpha}·δ·z"]
    return [f"every {what} moves by {product}", f"Δ = {alpha}·δ·z"]


def narrate(frame: WalkFrame) -> Line:
    """A line for the moments that matter: the reward, and the clearing that follows it."""
    if frame.end:
        change = np.nan_to_num(np.abs(frame.change))
        said = f"Reward {number(frame.reward, 0, sign=True)}"
        if moved := int(np.count_nonzero(change)):
            most = int(change.argmax())
            by = number(frame.change[most], 2, sign=True)
            said += f" moved {count(moved, 'value')} at once, V({most + 1}) the most, by {by}."
        return [(said, "moved bold")]
    if frame.episode > 1 and frame.age <= 4 and frame.traces is not None:
        return [(f"Episode {frame.episode} began with every trace cleared.", "dim")]
    return still_waiting(frame)


def still_waiting(frame: Frame) -> Line:
    """A first episode can be long, and until it pays there is only the trace to watch."""
    if frame.finished or frame.step < 10 or np.any(frame.values != frame.settings.initial):
        return []
    return [("No value has moved yet: that takes a reward. e skips ahead, + is faster.", "dim")]


def error_curve(errors: Errors, index: int | None = None, label: str = "") -> Curve:
    _, history, finished = errors
    x, y = np.arange(finished + 1.0), history.until(finished)[:, 0]
    return Curve(x, y) if index is None else Curve.numbered(index, x, y, label)


def draw_errors(canvas: Canvas, *runs: Errors) -> None:
    """Divergence turns the axis logarithmic, so that its real size stays in the picture."""
    curves = [error_curve(run, index if len(runs) > 1 else None) for index, run in enumerate(runs)]
    errors = np.concatenate([curve.y for curve in curves])
    highest = max(errors[np.isfinite(errors)].max(), 1e-3)
    log = bool(highest > max(10.0, 2 * untaught_error(runs[0][0])))
    title = "RMS error by episode" + ", log scale" * log
    y_range = None if log else (0, highest)
    x_range = 0, steady_end(runs[0][2])
    plot = Plot(curves, "episode", log_y=log, whole_x=True, x_range=x_range, y_range=y_range)
    draw_plot(canvas.heading([(title, "text bold")]), plot)
