"""Gridworlds, built in or drawn by the user, all from maps in the same form."""

import re
from functools import lru_cache

import numpy as np

from tracetui import limits
from tracetui.errors import Refusal, quoted
from tracetui.tasks.world import Layout, World

FLOOR, WALL, START, GOAL, CLIFF = ".#SGC"
DIRECTIONS = {"U": (-1, 0), "R": (0, 1), "D": (1, 0), "L": (0, -1)}
FALL = -100.0

# Sutton & Barto's examples 12.1, 6.5, 6.6 and 8.1, and a room small enough to check by hand.
MAPS = {
    "grid": ["." * 10] * 4 + [".S....G..."] + ["." * 10] * 3,
    "windy": ["." * 10] * 3 + ["S......G.."] + ["." * 10] * 3,
    "cliff": ["." * 12] * 3 + ["SCCCCCCCCCCG"],
    "maze": [".......#G", "..#....#.", "S.#....#.", "..#......", ".....#...", "........."],
    "room": ["S.G", "..."],
}
WINDS = {"windy": (0, 0, 0, 1, 1, 1, 2, 2, 1, 0)}
EXAMPLE_PATH = "RRURUURRRDDRDDLLU"
"""The first episode of example 12.1, in `grid`."""

WORKING_SETTINGS: dict[str, dict[str, float]] = {
    "grid": {"lam": 0.9, "alpha": 0.4, "epsilon": 0.1},
    "windy": {"lam": 0.9, "alpha": 0.5, "epsilon": 0.05},
    "cliff": {"lam": 0.8, "alpha": 0.3, "epsilon": 0.05},
    "maze": {"lam": 0.8, "alpha": 0.5, "epsilon": 0.05, "initial": 0.05},
    "room": {"lam": 0.9, "alpha": 0.4, "epsilon": 0.1},
    "gym:FrozenLake-v1": {"lam": 0.5, "alpha": 0.2, "epsilon": 0.01, "initial": 0.2},
}
"""Found by sweeps: a good policy within 2,000 steps or so, which then stays good.

Where only the goal pays, a hopeful first value drives the learner to what it has not yet tried.
"""

# A spreadsheet's blank may mean floor or nothing, and passing over it would shrink the map.
EMPTY_CELL = re.compile(r"""[.#SGC][ "]*([,;\t])[ "]*\1(?=[\s,;"]*[.#SGC])""", re.IGNORECASE)

Cell = tuple[int, int]


@lru_cache(maxsize=len(MAPS))
def built_in(name: str) -> World:
    return _build(name, MAPS[name], WINDS.get(name, ()))


@lru_cache(maxsize=8)
def parse_map(text: str, name: str) -> World:
    """Spaces and commas between cells, blank lines and lower case are all accepted."""
    rows: list[str] = []
    places: dict[Cell, str] = {}
    first_margin = 0
    for number, line in enumerate(text.split("\n"), 1):
        cells = [
            (column, symbol)
            for column, symbol in enumerate(line[: 4 * limits.MAP_CELLS], 1)
            if not symbol.isspace() and symbol not in ',;"\ufeff'
        ]
        if not cells:
            continue
        if len(places) + len(cells) > limits.MAP_CELLS:
            raise Refusal(f"{quoted(name)} is over the limit of {limits.MAP_CELLS:,} cells")
        for index, (column, symbol) in enumerate(cells):
            places[len(rows), index] = place = f"{quoted(name)} line {number}, column {column}"
            if symbol not in ".#SGCsgc":
                raise Refusal(
                    f"{place}: unknown cell {quoted(symbol)}; "
                    "use . floor, # wall, S start, G goal, C cliff"
                )
        margin = len(re.findall("[,;\t]" if "\t" in line.strip() else "[,;]", line[: cells[0][0]]))
        first_margin = first_margin if rows else margin
        if (empty := EMPTY_CELL.search(line)) or margin != first_margin:
            where = f"{quoted(name)} line {number}, column {empty.end() if empty else 1}"
            raise Refusal(f"{where}: an empty cell, or a row out of line; write . for floor")
        if rows and len(cells) != (width := len(rows[0])):
            column = cells[width][0] if len(cells) > width else cells[-1][0] + 1
            raise Refusal(
                f"{quoted(name)} line {number}, column {column}: "
                f"ragged row of {len(cells)} cells, where the first has {width} "
                "(a space is not a cell)"
            )
        rows.append("".join(symbol.upper() for _, symbol in cells))

    starts, goals = _find(rows, START), _find(rows, GOAL)
    if not starts or not goals:
        raise Refusal(f"{quoted(name)} has no {'goal G' if starts else 'start S'}")
    if len(starts) > 1:
        raise Refusal(f"{places[starts[1]]}: a second start")
    reached = _reachable(rows, starts[0])
    for kind, symbol in (("goal", GOAL), ("cell", FLOOR)):
        for cell in _find(rows, symbol):
            if cell not in reached:
                raise Refusal(f"{places[cell]}: this {kind} is unreachable from the start")
    return _build(name, rows)


def _find(rows: list[str], symbols: str) -> list[Cell]:
    return [(r, c) for r, row in enumerate(rows) for c, cell in enumerate(row) if cell in symbols]


def _move(rows: list[str], cell: Cell, letter: str, wind: tuple[int, ...] = ()) -> Cell:
    down, right = DIRECTIONS[letter]
    row = min(max(cell[0] + down - (wind[cell[1]] if wind else 0), 0), len(rows) - 1)
    column = min(max(cell[1] + right, 0), len(rows[0]) - 1)
    return cell if rows[row][column] == WALL else (row, column)


def _reachable(rows: list[str], start: Cell) -> set[Cell]:
    """Cells behind a goal count: they do no harm, and people draw them."""
    reached, frontier = {start}, [start]
    while frontier:
        here = frontier.pop()
        for letter in DIRECTIONS:
            there = _move(rows, here, letter)
            if there not in reached and rows[there[0]][there[1]] != CLIFF:
                reached.add(there)
                frontier.append(there)
    return reached


def _build(name: str, rows: list[str], wind: tuple[int, ...] = ()) -> World:
    """With wind or a cliff, a step costs 1 and γ is 1. Otherwise a goal pays 1 and γ is 0.95."""
    cells = [(row, column) for row in range(len(rows)) for column in range(len(rows[0]))]
    symbols = np.array(list("".join(rows)))
    moves = [[_move(rows, cell, letter, wind) for letter in DIRECTIONS] for cell in cells]
    arrival = (np.array(moves) @ [len(rows[0]), 1])[..., None]
    fell, ends = symbols[arrival] == CLIFF, symbols[arrival] == GOAL
    costly = bool(wind) or CLIFF in symbols
    return World(
        name,
        probability=np.ones(arrival.shape),
        arrival=np.where(fell, np.argmax(symbols == START), arrival),
        reward=np.where(fell, FALL, -1.0) if costly else ends.astype(float),
        ends=ends,
        start=(symbols == START).astype(float),
        gamma=1.0 if costly else 0.95,
        cap=max(2000, 20 * len(cells)),
        letters="".join(DIRECTIONS),
        layout=Layout(tuple(rows), wind),
    )
