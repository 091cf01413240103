"""A map while it is being edited, when it need not be a world yet."""

from functools import cached_property

from tracetui.errors import Refusal
from tracetui.tasks.grids import FLOOR, GOAL, START, WALL, shortest_path, walled_off
from tracetui.tasks.world import Layout


class Draft:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.symbols = layout, "".join(layout.rows)

    def painted(self, cell: int, symbol: str) -> Draft:
        """Painting a cell with what it has clears it. The start moves, since there is only one."""
        old = self.symbols[cell]
        if old == START and symbol != START:
            raise Refusal("the start is here; put it somewhere else first")
        changes = {self.symbols.index(START): FLOOR} if symbol == START else {}
        changes[cell] = FLOOR if old == symbol != START else symbol
        return Draft(self._with(changes))

    @cached_property
    def walled_off(self) -> list[int]:
        return walled_off(self.layout)

    @cached_property
    def path(self) -> list[int]:
        return shortest_path(self.layout)

    @property
    def fault(self) -> str:
        """Why it is no world, or nothing."""
        goals = self.symbols.count(GOAL)
        if not goals:
            return "there is no goal"
        if not self.path or any(self.symbols[cell] == GOAL for cell in self.walled_off):
            return f"{'the' if goals == 1 else 'a'} goal is cut off from the start"
        return ""

    def finished(self) -> Layout:
        """Floor that nothing can reach becomes wall, as a map file needs, and no move changes."""
        if self.fault:
            raise Refusal(self.fault)
        return self._with(dict.fromkeys(self.walled_off, WALL))

    def _with(self, changes: dict[int, str]) -> Layout:
        symbols = "".join(changes.get(cell, symbol) for cell, symbol in enumerate(self.symbols))
        width = len(self.layout.rows[0])
        rows = (symbols[first : first + width] for first in range(0, len(symbols), width))
        return Layout(tuple(rows), self.layout.wind)
