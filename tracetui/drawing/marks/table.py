"""Text in aligned columns."""

from collections.abc import Sequence

from tracetui.drawing.marks.canvas import Canvas, Line


def table_widths(canvas: Canvas, rows: Sequence[Sequence[Line]]) -> list[int]:
    return [max(map(canvas.measure, column)) for column in zip(*rows, strict=True)]


def draw_table(canvas: Canvas, rows: Sequence[Sequence[Line]], gap: int = 2) -> None:
    """The first column is set to the left, and the others, which hold numbers, to the right."""
    widths = table_widths(canvas, rows)
    for y, row in enumerate(rows):
        x = 0
        for index, (cell, width) in enumerate(zip(row, widths, strict=True)):
            indent = width - canvas.measure(cell) if index > 0 else 0
            canvas.line(x + indent, y, cell)
            x += width + gap
