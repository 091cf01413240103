"""Gridworlds, built in or drawn by the user, all from maps in the same form."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import islice

import numpy as np

from tracetui import limits
from tracetui.arrays import Ints
from tracetui.errors import Refusal, quoted
from tracetui.tasks.world import Layout, Outcomes, World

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

INLINE = "map:"
"""Begins a task's name that is the map itself, with / between the rows."""

CELL = re.compile(r'[^\s,;"\ufeff]')
WIND = re.compile(r'[\s,;"\ufeff]*wind:?', re.IGNORECASE)
# A spreadsheet's blank may mean floor or nothing, and passing over it would shrink the map.
EMPTY_CELL = re.compile(r"""[.#SGC][ "]*([,;\t])[ "]*\1(?=[\s,;"]*[.#SGC])""", re.IGNORECASE)


@lru_cache(maxsize=len(MAPS))
def built_in(name: str) -> World:
    return replace(_build(name, Layout(tuple(MAPS[name]), WINDS.get(name, ()))), family=name)


def inline_map(name: str) -> World:
    return parse_map(name.removeprefix(INLINE).replace("/", "\n"), name)


def world_of(layout: Layout) -> World:
    """Its name is its map, so any command that names it gives the same world."""
    return inline_map(INLINE + "/".join(map_lines(layout)))


def map_lines(layout: Layout) -> list[str]:
    wind = [" ".join(map(str, ["wind", *layout.wind]))] if layout.wind else []
    return [*layout.rows, *wind]


@lru_cache(maxsize=8)
def parse_map(text: str, name: str) -> World:
    """Spaces and commas between cells, blank lines and lower case are all accepted."""
    numbered = enumerate(text.split("\n"), 1)
    filled = ((number, line) for number, line in numbered if CELL.search(line))
    lines = list(islice(filled, limits.MAP_CELLS + 2))
    last = lines.pop() if lines and WIND.match(lines[-1][1]) else None
    rows, places = _read_rows(lines, name)
    symbols = "".join(rows)
    if START not in symbols or GOAL not in symbols:
        raise Refusal(f"{quoted(name)} has no {'goal G' if START in symbols else 'start S'}")
    if symbols.count(START) > 1:
        second = symbols.index(START, symbols.index(START) + 1)
        raise Refusal(f"{_place(name, *places[second])}: a second start")
    layout = Layout(rows, _read_wind(*last, name, len(rows[0])) if last else ())
    if lost := walled_off(layout):
        cell = min(lost, key=lambda cell: symbols[cell] != GOAL)
        kind = "goal" if symbols[cell] == GOAL else "cell"
        raise Refusal(f"{_place(name, *places[cell])}: this {kind} is unreachable from the start")
    if layout.wind and not shortest_path(layout):
        raise Refusal(f"{quoted(name)}: in this wind no goal can be reached from the start")
    return _build(name, layout)


def _place(name: str, line: int, column: int) -> str:
    return f"{quoted(name)} line {line}, column {column}"


def _read_rows(
    lines: list[tuple[int, str]], name: str
) -> tuple[tuple[str, ...], list[tuple[int, int]]]:
    """The rows of symbols, and the line and column of every cell."""
    rows: list[str] = []
    places: list[tuple[int, int]] = []
    first_margin = 0
    for number, line in lines:
        cells = list(islice(CELL.finditer(line), limits.MAP_CELLS + 1))
        places += [(number, cell.end()) for cell in cells]
        if len(places) > limits.MAP_CELLS:
            raise Refusal(f"{quoted(name)} is over the limit of {limits.MAP_CELLS:,} cells")
        if odd := next((cell for cell in cells if cell[0] not in ".#SGCsgc"), None):
            advice = "use . floor, # wall, S start, G goal, C cliff"
            advice = "the wind goes on the last line" if WIND.match(line) else advice
            raise Refusal(
                f"{_place(name, number, odd.end())}: unknown cell {quoted(odd[0])}; {advice}"
            )
        margin = sum(map(line[: cells[0].start()].count, ",;\t" if "\t" in line.strip() else ",;"))
        first_margin = first_margin if rows else margin
        empty = EMPTY_CELL.search(line)
        if empty or margin != first_margin:
            where = _place(name, number, empty.end() if empty else 1)
            raise Refusal(f"{where}: an empty cell, or a row out of line; write . for floor")
        if rows and len(cells) != len(rows[0]):
            width = len(rows[0])
            column = cells[width].end() if len(cells) > width else cells[-1].end() + 1
            raise Refusal(
                f"{_place(name, number, column)}: ragged row of {len(cells)} cells, "
                f"where the first has {width} (a space is not a cell)"
            )
        rows.append("".join(cell[0] for cell in cells).upper())
    return tuple(rows), places


def _read_wind(number: int, line: str, name: str, width: int) -> tuple[int, ...]:
    digits = "".join(CELL.findall(WIND.sub("", line, count=1)))
    if len(digits) != width or not digits.isdecimal():
        raise Refusal(
            f"{quoted(name)} line {number}: the wind needs one digit for each of {width} columns"
        )
    return tuple(map(int, digits))


def _moves(layout: Layout) -> Ints:
    """The cell that each action leads to from each cell. Walls stop the wind too."""
    walls = np.array([list(row) for row in layout.rows]) == WALL
    blocked = np.pad(walls, 1, constant_values=True)
    row, column = np.indices(walls.shape).reshape(2, -1, 1)
    down, right = np.array(list(DIRECTIONS.values())).T
    down = down - (np.take(layout.wind, column) if layout.wind else 0)
    column = column + right * ~blocked[row + 1, column + right + 1]
    for distance in range(max(np.abs(down).max(), 1)):
        step = np.sign(down) * (np.abs(down) > distance)
        row = row + step * ~blocked[row + step + 1, column + 1]
    return np.asarray(row * walls.shape[1] + column)


def _explore(layout: Layout, moves: Ints) -> dict[int, int]:
    """Each cell that can be reached, also past a goal, nearest first, with the one before it."""
    symbols = "".join(layout.rows)
    onward = moves.tolist()
    start = symbols.index(START)
    queue = [start]
    before = {start: start}
    for here in queue:
        for there in onward[here]:
            if there not in before and symbols[there] != CLIFF:
                before[there] = here
                queue.append(there)
    return before


def walled_off(layout: Layout) -> list[int]:
    """The floor and goal cells out of reach. One only behind a goal or upwind does no harm."""
    reached = _explore(layout, np.hstack([_moves(layout), _moves(Layout(layout.rows))]))
    cells = enumerate("".join(layout.rows))
    return [cell for cell, symbol in cells if symbol in (FLOOR, GOAL) and cell not in reached]


def shortest_path(layout: Layout) -> list[int]:
    """The cells from the start to the nearest goal, or none if there is no way."""
    symbols = "".join(layout.rows)
    before = _explore(layout, _moves(layout))
    path = [cell for cell in before if symbols[cell] == GOAL][:1]
    while path and before[path[-1]] != path[-1]:
        path.append(before[path[-1]])
    return path[::-1]


def is_costly(layout: Layout) -> bool:
    """With wind or a cliff, a step costs 1 and γ is 1. Otherwise a goal pays 1 and γ is 0.95."""
    return bool(layout.wind) or any(CLIFF in row for row in layout.rows)


def _build(name: str, layout: Layout) -> World:
    symbols = np.array(list("".join(layout.rows)))
    arrival = _moves(layout)[..., None]
    fell, ends = symbols[arrival] == CLIFF, symbols[arrival] == GOAL
    costly = is_costly(layout)
    outcomes = Outcomes(
        probability=np.ones(arrival.shape),
        arrival=np.where(fell, np.argmax(symbols == START), arrival),
        reward=np.where(fell, FALL, -1.0) if costly else ends.astype(float),
        ends=ends,
    )
    return World.of(
        outcomes,
        name=name,
        starts=(symbols == START).astype(float),
        gamma=1.0 if costly else 0.95,
        cap=max(2000, 20 * len(symbols)),
        letters="".join(DIRECTIONS),
        layout=layout,
    )
