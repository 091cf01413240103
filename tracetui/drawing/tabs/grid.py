"""A gridworld: the trace as a trail that fades, values as heat, and the greedy actions."""

from collections.abc import Sequence

import numpy as np

from tracetui.arrays import Bools
from tracetui.drawing.marks.canvas import Canvas, Line, Span
from tracetui.drawing.tabs.board import NAMES, TERRAIN, WIDE, Board, swatch
from tracetui.drawing.tabs.ramps import STRONG, Scale, glow, glow_ink
from tracetui.drawing.wording import brief
from tracetui.runs.control import CarFrame, GridFrame
from tracetui.tasks.grids import DIRECTIONS, FALL, GOAL, START
from tracetui.tasks.world import Layout, World

ARROWS = {"U": "↑", "R": "→", "D": "↓", "L": "←"}
STRONG_ARROWS = {"U": "▲", "R": "►", "D": "▼", "L": "◄"}
AGENT, AGENT_INK = "●", "page bold on truth"
NEARLY_ZERO = 0.005
HALO = 2
"""A cell glows this many shades darker than the trail through it."""


def draw_traces(canvas: Canvas, frame: GridFrame) -> None:
    board = board_of(canvas, frame)
    halo = (glow(frame.traces).max(1) - HALO).tolist()
    board.draw_ground(lambda cell: "floor" if halo[cell] < 0 else f"glow{halo[cell]}")
    _draw_trail(board, frame)
    for cell, _ in board.cells():
        if halo[cell] >= 0:
            trace = frame.traces[cell].max()
            if trace > 1.05:
                _write_number(board, cell, trace, f"glow{halo[cell]}")
    _draw_agent(board, frame)


def draw_values(canvas: Canvas, frame: GridFrame, scale: Scale, with_trail: bool = False) -> None:
    board = board_of(canvas, frame)
    best = frame.values.max(1)
    letters = frame.settings.world.letters
    shades = np.where(_learned(frame), scale.shades(best), -1).tolist()
    board.draw_ground(lambda cell: "floor" if shades[cell] < 0 else f"heat{shades[cell]}")
    learned = [(at, sign) for at, sign in board.cells() if shades[at] >= 0 and sign not in TERRAIN]
    moved = glow(frame.traces * has_paid(frame)).max(1)
    for cell, symbol in learned:
        values = zip(letters, frame.values[cell].tolist(), strict=True)
        arrows = "".join(ARROWS[letter] for letter, value in values if value == best[cell])
        ink = glow_ink(moved[cell]) if moved[cell] >= 0 else f"contrast bold on heat{shades[cell]}"
        board.write(cell, START + arrows if symbol == START else arrows, ink)
    if with_trail:
        _draw_trail(board, frame)
    for cell, _ in learned:
        _write_number(board, cell, best[cell], f"heat{shades[cell]}")
    _draw_agent(board, frame)


def has_paid(frame: GridFrame | CarFrame) -> bool:
    """Whether this step ended an episode and visibly moved values. Such a step stays on screen."""
    return bool(frame.end and frame.alpha and abs(frame.delta) >= NEARLY_ZERO)


def value_scale(frames: Sequence[GridFrame]) -> Scale:
    return Scale.over(np.concatenate([frame.values.max(1)[_learned(frame)] for frame in frames]))


def board_of(canvas: Canvas, frame: GridFrame) -> Board:
    assert frame.settings.world.layout is not None
    return Board(canvas, frame.settings.world.layout, frame.next_state)


def map_legend(layout: Layout) -> Line:
    symbols = "".join(layout.rows)
    line: list[Span] = [(f" {AGENT} ", AGENT_INK), (" agent", "dim")]
    for symbol, name in NAMES.items():
        if symbol in symbols:
            line += [("   ", "dim"), swatch(symbol), (f" {name}", "dim")]
    return line


def _learned(frame: GridFrame) -> Bools:
    return np.asarray((frame.values != frame.settings.initial_values).any(1))


def _write_number(board: Board, cell: int, value: float, ground: str) -> None:
    if board.down > 1 and board.across > 2:
        room = min(board.across - (board.across >= WIDE), 4 if abs(value) < 1000 else 6)
        text = brief(value, room) if not abs(value) < NEARLY_ZERO else "≈0" if value else "0"
        board.write(cell, text, f"contrast on {ground}", row=2 if board.down > 6 else 1)


def _draw_trail(board: Board, frame: GridFrame) -> None:
    """Each trace is a band from its state toward where its action leads, the freshest on top."""
    world, traces = frame.settings.world, frame.traces.ravel()
    shades = glow(traces)
    pairs = np.flatnonzero(shades >= 0)
    strongest = {}
    for pair in pairs[np.abs(traces[pairs]).argsort()].tolist():
        state, action = divmod(pair, world.actions)
        strongest[state] = world.letters[action], int(shades[pair])
        board.link(state, _destination(world, state, action), glow_ink(shades[pair]))
    for state, (letter, shade) in strongest.items():
        arrow = (STRONG_ARROWS if shade >= STRONG else ARROWS)[letter]
        board.piece(state, START + arrow if world.starts[state] else arrow, glow_ink(shade))


def _destination(world: World, state: int, action: int) -> int:
    """The cell that an action leads to. A fall ends in the cliff; if unsure, the state itself."""
    assert world.layout is not None
    if world.deterministic and world.outcomes.reward[state, action, 0] != FALL:
        return int(world.outcomes.arrival[state, action, 0])
    if world.deterministic and not world.layout.wind:
        down, right = DIRECTIONS[world.letters[action]]
        return state + down * len(world.layout.rows[0]) + right
    return state


def _draw_agent(board: Board, frame: GridFrame) -> None:
    symbol = board.symbol(frame.next_state)
    ink = f"{TERRAIN[GOAL][1]} bold" if symbol == GOAL else AGENT_INK  # the goal stays in sight
    board.piece(frame.next_state, AGENT + symbol if symbol in (START, GOAL) else AGENT, ink)
