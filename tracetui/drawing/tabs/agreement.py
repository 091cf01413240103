"""What a whole episode does to the values, under the forward and under the backward view."""

from collections.abc import Mapping, Sequence

import numpy as np

from tracetui.drawing.marks.bars import Bars, draw_bar, ends_of
from tracetui.drawing.marks.canvas import Canvas, Line
from tracetui.drawing.marks.columns import Columns
from tracetui.drawing.marks.table import draw_table, table_widths
from tracetui.drawing.tabs.strips import key_line
from tracetui.drawing.wording import signed_tick, tiny
from tracetui.runs.forward_view import PAIRINGS, Agreement

ROUNDING = 1e-10
GUTTER = 5


def gap_table(found: Mapping[str, Agreement], missing: str, selected: str = "") -> list[list[Line]]:
    rows: list[list[Line]] = [[[(head, "dim")] for head in ("backward", "forward", "gap")]]
    for name, pairing in PAIRINGS.items():
        ink = "text bold reverse" if name == selected else "text"
        gap = [(missing, "dim")]
        if name in found:
            gap = [(gap_text(found[name]), "text bold")]
        rows.append([[(pairing.backward_title, ink)], [(pairing.forward_title, "dim")], gap])
    return rows


def gap_text(agreement: Agreement) -> str:
    size = max(float(np.abs(agreement.forward).max()), 1.0)
    return "zero" if agreement.gap <= ROUNDING * size < np.inf else tiny(agreement.gap)


def draw_agreement(
    canvas: Canvas,
    found: Mapping[str, Agreement],
    selected: str,
    missing: str,
    names: Sequence[str],
) -> None:
    """The table is beside the bars on a low canvas, and under them on a high and narrow one."""
    sides = key_line([("■", "value", "forward view"), ("■", "moved", "backward view")])
    body = canvas.heading(
        [("the whole episode's ΔV", "text bold")], sides if selected in found else []
    )
    rows = gap_table(found, missing, selected)
    gap = 2 if body.width >= 100 else 1
    # Held at its usual width, so that the bars stay put while the gaps are worked out.
    width = max(sum(table_widths(body, rows)), 33) + 2 * gap + 1
    if body.height >= 2 * len(rows) and body.width < 100:
        picture, table = body.rows(body.height - len(rows))
        table = table.view(max((body.width - width) // 2, 1), 0)
    else:
        picture, table = body.split(body.width - width - 1)
        table = table.view(0, (table.height - len(rows)) // 2)
    draw_table(table, rows, gap)
    for index in range(len(PAIRINGS)):
        table.view(0, index + 1, None, 1).clickable(("select", index))
    if selected in found and picture.width > 2 * GUTTER and picture.height > 1:
        _draw_pairs(picture, found[selected], names)


def _draw_pairs(canvas: Canvas, agreement: Agreement, names: Sequence[str]) -> None:
    """Forward on the left of each pair of bars, and backward on the right."""
    states = len(agreement.forward)
    room = canvas.width - GUTTER
    count = min(states, room // 2)
    pitch = min(room // count, 16)
    columns = Columns(states, count, GUTTER + (room - count * pitch) // 2, pitch)
    picture, labels = canvas.rows(canvas.height - 1)
    columns.write_names(labels, 0, names[1 : states + 1])
    sides = [columns.peaks(changes) for changes in (agreement.forward, agreement.backward)]
    bars = Bars(picture, columns, ends_of(np.array(sides)))
    bars.draw_scale(signed_tick)
    bars.draw_zero()
    width = max(columns.bar // 2, 1)
    for side, ink in enumerate(("value", "moved")):
        for column, change in enumerate(sides[side]):
            x = columns.x(column) + side * width
            draw_bar(picture, x, width, bars.above, bars.eighths(change), ink)
