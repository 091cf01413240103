"""A gridworld: the trace of each state–action pair, values as heat, and greedy arrows."""

from collections.abc import Iterator

import numpy as np

from tracetui.arrays import Floats
from tracetui.drawing.marks.bars import trace_ink
from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.marks.theme import HEATS
from tracetui.drawing.wording import brief
from tracetui.runs.control import GridFrame
from tracetui.tasks.grids import CLIFF, DIRECTIONS, GOAL, START, WALL
from tracetui.tasks.gym import HOLE
from tracetui.tasks.world import Layout

ARROWS = {"U": "↑", "R": "→", "D": "↓", "L": "←"}
STRONG_ARROWS = {"U": "▲", "R": "►", "D": "▼", "L": "◄"}
STRONG, FAINTEST = 0.3, 0.005
FIXTURES = {WALL: ("█", "wall"), CLIFF: ("≈", "alarm"), HOLE: ("≈", "alarm")}


def grid_height(layout: Layout, width: int, most: int) -> int:
    """The rows that a map fills, given a panel of this width and at most this height."""
    extra = bool(layout.wind)
    return min(len(layout.rows) * _cell_size(layout, width, most - extra)[1] + extra, most)


def _cell_size(layout: Layout, width: int, height: int) -> tuple[int, int]:
    across = min(max(width // len(layout.rows[0]), 1), 11)
    down = min(max(height // len(layout.rows), 1), max((across + 1) // 2, 1), 3)
    return min(across, 3 * down + 2), down


def _cells(canvas: Canvas, frame: GridFrame) -> Iterator[tuple[Canvas, int, str]]:
    """Draws walls and wind, and yields the other cells. A large map follows the agent."""
    layout = frame.settings.world.layout
    assert layout is not None
    height = canvas.height - bool(layout.wind)
    across, down = _cell_size(layout, canvas.width, height)
    size = len(layout.rows), len(layout.rows[0])
    rows, columns = (
        _window(here, whole, room)
        for here, whole, room in zip(
            divmod(frame.next_state, size[1]),
            size,
            (height // down, canvas.width // across),
            strict=True,
        )
    )
    left = (canvas.width - len(columns) * across) // 2
    for y, row in enumerate(rows):
        for x, column in enumerate(columns):
            cell = canvas.view(left + x * across, y * down, across, down)
            state, symbol = row * size[1] + column, layout.rows[row][column]
            if symbol in FIXTURES and state != frame.next_state:
                char, ink = FIXTURES[symbol]
                for line in range(down):
                    cell.text(0, line, char * across, ink)
            else:
                yield cell, state, symbol
    for x, column in enumerate(columns if layout.wind else ()):
        text = "↑" * layout.wind[column] or "wind" * (x == 0 and across > 3)
        canvas.text(left + x * across, len(rows) * down, text.center(across), "dim")


def _window(here: int, whole: int, room: int) -> range:
    """It moves by half its length, since following every step would redraw all of it."""
    stride = max(room // 2, 1)
    first = min(max((here - room // 4) // stride * stride, 0), max(whole - room, 0))
    return range(whole)[first : first + max(room, 0)]


def _fill(cell: Canvas, ground: str) -> None:
    for y in range(cell.height):
        cell.text(0, y, " " * cell.width, f"text{ground}")


def _occupant(frame: GridFrame, state: int, symbol: str) -> tuple[str, str] | None:
    if state == frame.next_state:
        return "●", "truth bold"
    return (symbol, "text bold") if symbol in (START, GOAL) else None


def _trace_arrow(letter: str, trace: float) -> tuple[str, str]:
    size = min(abs(trace), 1)
    ink = "alarm bold" if trace > 1.005 else trace_ink(size) + " bold" * (size >= STRONG)
    return (STRONG_ARROWS if size >= STRONG else ARROWS)[letter], ink


def draw_trace_grid(canvas: Canvas, frame: GridFrame) -> None:
    """Each action's arrow sits on its own side of the cell, as far as the cell has room."""
    world = frame.settings.world
    assert world.layout is not None
    width, traces = len(world.layout.rows[0]), frame.traces.tolist()
    for cell, state, symbol in _cells(canvas, frame):
        ground = " on band" * (sum(divmod(state, width)) % 2)
        _fill(cell, ground)
        x, y = (cell.width - 1) // 2, cell.height // 2
        occupant = _occupant(frame, state, symbol)
        cell.text(x, y, "·", f"faint{ground}")
        for trace, letter in sorted(zip(traces[state], world.letters, strict=True)):
            if abs(trace) >= FAINTEST:
                down, right = DIRECTIONS[letter]
                arrow, ink = _trace_arrow(letter, trace)
                place = x + right * max(x - 1, min(x, 1)), min(max(y + down, 0), cell.height - 1)
                cell.text(*place, arrow, ink + ground)
        if occupant:
            cell.text(x, y, occupant[0], occupant[1] + ground)


def _heat(frame: GridFrame, best: Floats) -> list[int]:
    """Each state's shade. A state that has learned nothing has none."""
    learned = (frame.values != frame.settings.initial).any(1) & np.isfinite(best)
    if not learned.any():
        return [0] * len(best)
    low, high = best[learned].min(), best[learned].max()
    with np.errstate(all="ignore"):
        share = np.nan_to_num((best - low) / (high - low), nan=1.0)
    shade = 1 + (np.clip(share, 0, 0.999) * (HEATS - 1)).astype(int)
    return list(np.where(learned, shade, 0).tolist())


def draw_value_grid(canvas: Canvas, frame: GridFrame, with_traces: bool = False) -> None:
    """`with_traces` shows a state's strongest trace, while it lasts, in place of its arrow."""
    letters, best = frame.settings.world.letters, frame.values.max(1)
    heat, values, greatest = _heat(frame, best), frame.values.tolist(), best.tolist()
    for cell, state, symbol in _cells(canvas, frame):
        ground = f" on heat{heat[state]}"
        _fill(cell, ground)
        greedy = [a for a, q in zip(letters, values[state], strict=True) if q == greatest[state]]
        undecided = len(greedy) in (0, len(letters))
        arrows = "·" if undecided else "".join(ARROWS[letter] for letter in greedy)
        ink = "faint" if undecided else "text bold"
        if with_traces and (trace := float(frame.traces[state].max())) >= FAINTEST:
            arrows, ink = _trace_arrow(letters[frame.traces[state].argmax()], trace)
        mark, mark_ink = _occupant(frame, state, symbol) or ("", "text")
        arrows = "" if mark and (undecided and ink == "faint") else arrows[: cell.width - len(mark)]
        x, y = (cell.width - len(mark + arrows)) // 2, (cell.height - 1) // 2
        cell.line(x, y, [(mark, mark_ink + ground), (arrows, ink + ground)])
        if heat[state] and cell.height > 1:
            room = cell.width - (cell.width > 3)
            text = "≈0" if abs(greatest[state]) < FAINTEST else brief(greatest[state], room)
            cell.centre(y + 1, text, f"text{ground}")
