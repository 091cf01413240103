"""Where a map's cells lie on a canvas, and what stands in them: walls, cliffs, start and goals."""

from collections.abc import Callable, Iterator
from itertools import groupby

from tracetui.drawing.marks.canvas import Canvas, Span
from tracetui.tasks.grids import CLIFF, GOAL, START, WALL
from tracetui.tasks.gym import HOLE
from tracetui.tasks.world import Layout

TALLEST = 9
WIDE = 4
"""Such a cell ends in a blank, which the last of a row can do without."""
SCROLLED_WIDTH = 3
"""Of the cells of a map that is too large to show whole."""
TERRAIN = {
    WALL: ("#", "wall on wall"),
    CLIFF: ("≈", "alarm on pit"),
    HOLE: ("≈", "alarm on pit"),
    GOAL: (" ", "contrast on goal"),
}
"""What fills a cell. Without colours, a wall's letters show."""
NAMES = {WALL: "wall", CLIFF: "cliff", HOLE: "hole", START: "start", GOAL: "goal"}


def swatch(symbol: str) -> Span:
    char, ink = TERRAIN.get(symbol, (" ", "contrast on band"))
    return (f" {symbol} " if char == " " else char * 3), ink


def cell_size(layout: Layout, width: int, height: int) -> tuple[int, int]:
    """A cell's width and height: as large as the room allows, and not far from square."""
    columns = len(layout.rows[0])
    across = (width + (width + 1 >= WIDE * columns)) // columns
    down = (height - bool(layout.wind)) // len(layout.rows)
    if across < 1 or down < 1:
        return min(across, SCROLLED_WIDTH) if across > 0 else SCROLLED_WIDTH, 1
    down = min(down, max(2 * across // 3, 1), TALLEST)
    return min(across, 3 * down + 1), down


def board_height(layout: Layout, width: int, most: int) -> int:
    return min(len(layout.rows) * cell_size(layout, width, most)[1] + bool(layout.wind), most)


class Board:
    """A map that is larger than the canvas shows the part around the cell `focus`."""

    def __init__(self, canvas: Canvas, layout: Layout, focus: int) -> None:
        self.layout, self._width = layout, len(layout.rows[0])
        self.across, self.down = cell_size(layout, canvas.width, canvas.height)
        row, column = divmod(focus, self._width)
        height = canvas.height - bool(layout.wind)
        self.rows = _window(row, len(layout.rows), height // self.down)
        self.columns = _window(
            column, self._width, (canvas.width + (self.across >= WIDE)) // self.across
        )
        width = min(len(self.columns) * self.across, canvas.width)
        self.canvas = canvas.view((canvas.width - width) // 2, 0, width, len(self.rows) * self.down)
        self._below = canvas.view((canvas.width - width) // 2, self.canvas.height)

    @property
    def part(self) -> str:
        """Says which part is shown, if it is not the whole."""
        sides = ("rows", self.rows, len(self.layout.rows)), ("columns", self.columns, self._width)
        return ", ".join(
            f"{name} {shown.start}–{shown.stop - 1} of {whole}"
            for name, shown, whole in sides
            if 0 < len(shown) < whole
        )

    def cells(self) -> Iterator[tuple[int, str]]:
        """The cells in view, with their symbols."""
        for row in self.rows:
            for column in self.columns:
                yield row * self._width + column, self.layout.rows[row][column]

    def symbol(self, cell: int) -> str:
        return self.layout.rows[cell // self._width][cell % self._width]

    def cell_at(self, x: int, y: int) -> int:
        return self.rows[y // self.down] * self._width + self.columns[x // self.across]

    def corner(self, cell: int) -> tuple[int, int]:
        row, column = divmod(cell, self._width)
        return (column - self.columns.start) * self.across, (row - self.rows.start) * self.down

    def draw_ground(self, ground: Callable[[int], str] = lambda cell: "floor") -> None:
        """`ground` names the colour of each cell that has no terrain. Bare floor gets a dot."""
        cells = list(self.cells())
        tiles = [TERRAIN.get(sign) or (" ", f"contrast on {ground(at)}") for at, sign in cells]
        for row in range(len(self.rows)):
            runs = groupby(tiles[row * len(self.columns) : (row + 1) * len(self.columns)])
            line = [(char * self.across * len(list(run)), ink) for (char, ink), run in runs]
            for y in range(row * self.down, (row + 1) * self.down):
                self.canvas.line(0, y, line)
        for (cell, symbol), (_, ink) in zip(cells, tiles, strict=True):
            if symbol in (START, GOAL):
                self.write(cell, symbol, f"{ink} bold")
            elif ink.endswith("floor") and self.across > 1:
                self.write(cell, "·", "faint on floor")
        for x, column in enumerate(self.columns if self.layout.wind else ()):
            gust = self.layout.wind[column]
            text = "↑" * gust if gust <= self.across else str(gust)
            if not text and x == 0 and self.across >= WIDE:
                text = "wind"
            self._below.text(x * self.across, 0, text.center(self.across), "key")

    def write(self, cell: int, text: str, ink: str, row: int = 0) -> None:
        """In the middle of a cell, or that many rows under it."""
        text = text[: self.across]
        x, y = self.corner(cell)
        x, y = x + (self.across - len(text)) // 2, y + (self.down - 1) // 2 + row
        self.canvas.text(x, y, text, ink)

    def link(self, start: int, end: int, ink: str) -> None:
        """A band between the middles of two cells: across, then up or down with the wind."""
        bend = start - start % self._width + end % self._width
        for leg in {(start, bend), (bend, end)} - {(bend, bend)}:
            self._band(*leg, ink)

    def _band(self, start: int, end: int, ink: str) -> None:
        thick = 3 if self.down > 6 else 1
        wide = 2 * thick + self.across % 2 if self.across >= WIDE else 1 + (self.across == 2)
        (left, top), (right, bottom) = sorted(map(self.corner, (start, end)))
        x, y = left + (self.across - wide) // 2, (self.down - thick) // 2
        for row in range(max(top + y, 0), min(bottom + y + thick, self.canvas.height)):
            self.canvas.text(x, row, " " * (right - left + wide), ink)

    def piece(self, cell: int, text: str, ink: str) -> None:
        self._band(cell, cell, ink)
        self.write(cell, text, ink)


def _window(here: int, whole: int, room: int) -> range:
    """The rows or columns in view. They move by half a window, as every move redraws them all."""
    stride = max(room // 2, 1)
    first = min(max((here - room // 4) // stride * stride, 0), max(whole - room, 0))
    return range(whole)[first : first + max(room, 0)]
