"""The world editor: the brushes, the map with its shortest path, and what the edits amount to."""

from itertools import pairwise

from tracetui.drawing.marks.canvas import Canvas, Line
from tracetui.drawing.tabs.board import NAMES, Board, board_height, swatch
from tracetui.drawing.wording import count
from tracetui.tasks.draft import Draft
from tracetui.tasks.grids import CLIFF, FLOOR, GOAL, START, WALL, is_costly

BRUSHES = {NAMES[symbol]: symbol for symbol in (WALL, CLIFF, START, GOAL)} | {"floor": FLOOR}


def draw_editor(canvas: Canvas, draft: Draft, cursor: int, brush: str) -> None:
    top, body = canvas.rows(2)
    height = board_height(draft.layout, body.width - 2, body.height)
    board = Board(body.view(1, (body.height - height) // 2, body.width - 2), draft.layout, cursor)
    rewards = "a step costs 1" if is_costly(draft.layout) else "a goal pays 1"
    if CLIFF in draft.symbols:
        rewards += ", a cliff 100"
    remarks = ([(text, "dim")] for text in (f"{board.part}   {rewards}".strip(), rewards))
    _draw_brushes(top.heading([("edit the world", "key bold")], *remarks), brush)

    board.draw_ground()
    in_view = dict(board.cells())
    for cell in draft.walled_off:
        if in_view.get(cell) == FLOOR:
            board.write(cell, "×", "alarm on floor")
    for here, there in pairwise(draft.path):
        if here in in_view:
            board.link(here, there, "contrast on heat2")
    for cell in draft.path:
        if cell in in_view:
            board.piece(cell, in_view[cell].replace(FLOOR, "○"), "contrast bold on heat2")
    symbol = board.symbol(cursor)
    board.piece(cursor, f"[{symbol}]" if board.across >= 3 else f"{symbol}]", "page bold on moved")
    board.canvas.clickable(lambda x, y: ("paint_at", board.cell_at(x, y)))


def _draw_brushes(row: Canvas, brush: str) -> None:
    x = row.text(1, 0, "click paints: ", "dim")
    for name, symbol in BRUSHES.items():
        inks = ("page bold on key",) * 2 if symbol == brush else ("key bold", "text")
        end = row.line(x, 0, [swatch(symbol), (f" {name[0]}", inks[0]), (f"{name[1:]} ", inks[1])])
        row.view(x, 0, end - x).clickable(("brush", symbol))
        x = end + 1


def describe_draft(draft: Draft) -> Line:
    if draft.fault:
        return [(f"{draft.fault.capitalize()}. Mend that, or press u to undo.", "alarm bold")]
    line = [(" ○ ", "contrast bold on heat2"), (" shortest path: ", "dim")]
    line.append((count(len(draft.path) - 1, "step"), "text bold"))
    if lost := len(draft.walled_off):
        line += [("   × ", "alarm"), (f"{count(lost, 'cell')} walled off, taken as wall", "text")]
    return line
