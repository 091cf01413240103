"""A learner's traces and values, as strips of bars with a column for each state."""

from collections.abc import Sequence
from itertools import chain
from math import isfinite

import numpy as np

from tracetui.arrays import Floats
from tracetui.drawing.marks.bars import PILED, SLACK, Bars, Ends, ends_of, is_beyond, trace_ink
from tracetui.drawing.marks.canvas import Canvas, Line
from tracetui.drawing.marks.columns import Columns
from tracetui.drawing.wording import brief, decimals_for, fitted, signed_tick, tick, truth_name
from tracetui.runs.prediction import WalkFrame
from tracetui.tasks.chain import Chain

FAINTEST = 0.005
ROOM_TO_PILE = 3
"""On a walk, traces that can pass 1 get this scale from the start, so that it seldom jumps."""
HEADROOM = 1.1
"""So that values can wander about the true ones without moving the scale."""


def state_traces(frame: WalkFrame) -> Floats | None:
    return None if frame.traces is None else frame.traces[frame.settings.feature_set.home]


def trace_ends(frames: Sequence[WalkFrame]) -> Ends:
    """One scale for them all, so that heights can be compared."""
    reach = [np.ones(1)]
    for frame in frames:
        settings = frame.settings
        traces = state_traces(frame)
        if traces is not None:
            reach.append(traces)
            if settings.trace != "replacing" and isinstance(settings.process, Chain):
                fading = max(1 - settings.gamma * (settings.lam or 0), 1 / ROOM_TO_PILE)
                reach.append(np.array([1 / fading]))
    return ends_of(np.concatenate(reach), (1, 2, 3, 5, 10))


def value_ends(frames: Sequence[WalkFrame]) -> Ends:
    """One scale for them all. On a walk it holds still: a value past the payoffs has overshot."""
    reach = [frame.settings.initial_values for frame in frames]
    process = frames[0].settings.process
    if isinstance(process, Chain):
        return ends_of(np.concatenate([*reach, process.payoff]))
    reach += [HEADROOM * frame.settings.true_values for frame in frames]
    reach += [frame.values for frame in frames if not frame.diverged]
    return ends_of(np.concatenate(reach))


def draw_traces(
    canvas: Canvas, columns: Columns, frame: WalkFrame, ends: Ends, named: bool
) -> None:
    """Bars that fade in height and brightness, under a row of their numbers if there is room."""
    by_state = state_traces(frame)
    if by_state is None:
        method = frame.settings.algorithm
        why = (
            "looks ahead" if frame.settings.applies("alpha") else "solves for all episodes at once"
        )
        said = f"{method.title} has no trace"
        wordings = [[(f"{said}: it {why}", "dim")], [(said, "dim")], [("no trace", "dim")]]
        canvas.centre(canvas.height // 2, *canvas.fitting(wordings)[0])
        return
    numbered = columns.pitch >= 4 and canvas.height >= (2 if ends == (0, 1) else 3)
    numbers, canvas = canvas.rows(1 if numbered else 0)
    bars = Bars(canvas, columns, ends)
    bars.draw_scale(tick, ("z", "moved bold") if named else None)
    floored = named or bars.below
    if floored:  # otherwise the next heading is the bars' floor
        bars.draw_zero()
    for column, trace in enumerate(columns.peaks(by_state)):
        if abs(trace) < FAINTEST:
            columns.write(canvas, column, bars.zero, "" if floored else "·", "faint")
            continue
        least = np.copysign(bars.sliver, trace)  # so that no trace is lost from sight
        piled = not abs(trace) <= SLACK
        if piled and (abs(trace) > 2 or bars.eighths(trace) != bars.eighths(np.sign(trace))):
            bars.draw(column, trace, PILED, (np.sign(trace), trace_ink(1)))
        else:
            bars.draw(column, max(trace, least, key=abs), trace_ink(trace))
        text = "1" if abs(trace - 1) < FAINTEST else brief(trace, columns.pitch - 1)
        columns.write(numbers, column, 0, text, f"{PILED} bold" if piled else "dim")


def just_moved(frame: WalkFrame) -> bool:
    """Whether a reward or an episode's end has just moved values. Other moves do not stand out."""
    return bool(frame.step and (frame.end or frame.reward) and frame.change.any())


def draw_values(
    canvas: Canvas, columns: Columns, frame: WalkFrame, ends: Ends, named: bool
) -> None:
    """Bars from zero, against lines at the true values."""
    bars = Bars(canvas, columns, ends)
    bars.draw_scale(signed_tick, ("V", "key bold") if named else None)
    bars.draw_zero()
    before = frame.values_before if just_moved(frame) else frame.values
    rows = map(columns.means, (frame.values, before, frame.settings.true_values))
    for column, (value, was, true) in enumerate(zip(*rows, strict=True)):
        if bars.eighths(value) == bars.eighths(was):
            bars.draw(column, value, "value")
        else:
            bars.draw(column, value, "moved", (was, "value"))
        bars.draw_level(column, true, value)


def value_keys(frames: Sequence[WalkFrame], ends: Ends) -> list[Line]:
    """Ever shorter legends. Marks that come and go are on the left, so the others hold still."""
    marks = [("■", "value", "learned"), ("━", "truth", truth_name(frames[0].settings))]
    if any(map(just_moved, frames)):
        marks.insert(0, ("■", "moved", "just moved"))
    if any(is_beyond(ends, value) for f in frames for value in (f.values.min(), f.values.max())):
        marks.insert(0, ("▲▼", "alarm", "past the scale"))
    return [key_line(marks[first:], gap) for first in range(len(marks)) for gap in ("   ", " ")]


def key_line(marks: Sequence[tuple[str, str, str]], gap: str = "   ") -> Line:
    """A legend, from each mark with its ink and its meaning."""
    parts = [((gap, "dim"), (mark, ink), (f" {text}", "dim")) for mark, ink, text in marks]
    return [*chain.from_iterable(parts)][1:]


def draw_numbers(canvas: Canvas, columns: Columns, frame: WalkFrame) -> None:
    """Each state's value, over the one that it should be."""
    truth = frame.settings.true_values
    rows = ("V", frame.values, "key bold"), (truth_name(frame.settings), truth, "text")
    for y, (name, values, ink) in enumerate(rows):
        texts = [fitted(value, columns.pitch - 1, False, decimals_for(truth)) for value in values]
        columns.write_row(canvas, y, name, texts, ink)


def draw_changes(canvas: Canvas, columns: Columns, frame: WalkFrame) -> None:
    """How far each value moved: its number, or where there is no room, its direction."""
    places = decimals_for(frame.settings.true_values)
    moves = enumerate(columns.peaks(frame.change))
    seen = {column: by for column, by in moves if isfinite(by) and round(by, places)}
    arrows = {column: "↑" if by > 0 else "↓" for column, by in seen.items()}
    # Signs would run the numbers together, so where they all agree the label carries it.
    signed = columns.pitch != 4 or len(set(arrows.values())) != 1
    columns.write_gutter(canvas, 0, "ΔV" if signed else f"V{max(arrows.values())}")
    room = max(columns.pitch - 1, 4) if signed else 3
    for column, by in seen.items():
        text = brief(by if signed else abs(by), room, signed, places) if columns.pitch >= 4 else ""
        ink = "moved bold" if just_moved(frame) else "dim"
        columns.write(canvas, column, 0, text or arrows[column], ink)
