"""A canvas as escape sequences: whole, or only the cells that differ from the one before."""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby

from tracetui.drawing.marks.bars import JOINED
from tracetui.drawing.marks.canvas import Canvas, Span
from tracetui.drawing.marks.theme import Theme

RESET = "\x1b[0m"
BRIDGE = 4
"""Sending this many unchanged cells again is no dearer than jumping over them."""
LOST = -BRIDGE - 1
"""In place of the cursor's column, where that is not known."""
OVERHANGING = frozenset(map(chr, range(ord("─"), ord("◿") + 1))) - {"█"}
"""Lines, blocks and shapes, which fonts draw a little wider than their cells."""


@lru_cache(maxsize=4096)
def painted(theme: Theme, char: str, ink: str) -> Span:
    """A cell as it is sent. A font's █ leaves seams, so a full cell is a blank in reverse."""
    name, *words = ink.split()
    ground = words[words.index("on") + 1] if "on" in words else "page"
    unseen = name == ground and theme.number(ground) is not None  # a texture for want of colour
    if unseen or (char == "█" and "reverse" in words):
        return " ", f"text on {ground}"
    # Without colours, where two inks meet in a bar, that is a full cell too.
    if char == "█" or ("▁" <= char <= "▏" and not theme.colours and {name, ground} <= JOINED):
        return " ", f"{name} reverse"
    return char, ink


def painted_spans(canvas: Canvas, y: int, theme: Theme, width: int | None = None) -> list[Span]:
    """Like `canvas.spans(y)`, with solid bars."""
    row = zip(canvas.chars[y][:width], canvas.inks[y], strict=False)
    runs = groupby((painted(theme, *cell) for cell in row), key=lambda cell: cell[1])
    return [("".join(char for char, _ in run), ink) for ink, run in runs]


@dataclass
class Stroke:
    """Cells in a row that one pen can write."""

    y: int
    x: int
    stop: int
    ink: str
    text: str = ""


def patch(old: Canvas | None, new: Canvas, theme: Theme) -> str:
    """Turns a screen that shows `old`, or anything at all, into one that shows `new`."""
    strokes = [stroke for y in range(new.height) for stroke in _strokes(old, new, y, theme)]
    if old is not None:  # a change of pen is dearer than a jump, so each pen does all its work
        strokes.sort(key=lambda stroke: _codes(theme, stroke.ink)[::-1])
    out: list[str] = []
    last = None
    for stroke in strokes:
        out.append(_jump(last, stroke))
        out.append(_change_pen(theme, last and last.ink, stroke.ink))
        out.append(stroke.text)
        last = stroke
    return "".join(out) + RESET if out else ""


def _strokes(old: Canvas | None, new: Canvas, y: int, theme: Theme) -> list[Stroke]:
    chars, inks = new.chars[y], new.inks[y]
    strokes: list[Stroke] = []
    last = Stroke(y, 0, LOST, "text")
    # Not every terminal erases to the pen's background, so at first even blanks are sent.
    for x in range(new.width) if old is None else _stale(old, new, y, theme):
        if not chars[x]:  # the far half of a wide character
            continue
        char, ink = painted(theme, chars[x], inks[x])
        if not ((last.stop == x and last.ink == ink) or _reach(last, new, x, theme)):
            last = Stroke(y, x, x, ink)
            strokes.append(last)
        last.text += char
        # Terminals differ on the width of wide and accented letters, so start afresh after one.
        last.stop = LOST if len(char) > 1 or chars[x + 1 : x + 2] == [""] else x + 1
    return strokes


def _reach(stroke: Stroke, canvas: Canvas, x: int, theme: Theme) -> bool:
    """Carry the stroke on up to this cell, if it can write that too and the way there is cheap."""
    if x - stroke.stop > BRIDGE:
        return False
    chars, inks = canvas.chars[stroke.y], canvas.inks[stroke.y]
    char, ink = painted(theme, chars[x], inks[x])
    # So far it may be all blanks, which do not care for the colour of the pen.
    pen = ink if stroke.text.isspace() and _same_blank(theme, stroke.ink, ink) else stroke.ink
    if not _serves(theme, pen, char, ink):
        return False
    between = ""
    for cell in range(stroke.stop, x):
        char, ink = painted(theme, chars[cell], inks[cell])
        if not (" " <= char <= "~" and _serves(theme, pen, char, ink)):
            return False
        between += char
    stroke.ink, stroke.text = pen, stroke.text + between
    return True


def _jump(last: Stroke | None, to: Stroke) -> str:
    if last is None or last.y != to.y:
        return f"\x1b[{to.y + 1};{to.x + 1}H"
    if last.stop == LOST or to.x < last.stop:
        return f"\x1b[{to.x + 1}G"
    return f"\x1b[{to.x - last.stop}C" if to.x > last.stop else ""


def _stale(old: Canvas, new: Canvas, y: int, theme: Theme) -> list[int]:
    """The cells of a row that changed, and the blanks into which their old glyphs overhung."""
    chars, inks, old_chars, old_inks = new.chars[y], new.inks[y], old.chars[y], old.inks[y]
    if chars == old_chars and inks == old_inks:
        return []
    stale: set[int] = set()
    for x, (char, ink, had, pen) in enumerate(zip(chars, inks, old_chars, old_inks, strict=True)):
        if char != had or not (ink == pen or _serves(theme, pen, char, ink)):
            stale.add(x)
            if had in OVERHANGING and char != had:
                stale.update(
                    side for side in (x - 1, x + 1) if chars[side : side + 1] in ([" "], ["█"])
                )
    return sorted(stale)


def printable(canvas: Canvas, theme: Theme) -> str:
    """The whole canvas, for a scrolling terminal."""
    if not theme.colours:
        return canvas.plain()
    lines = []
    for y, chars in enumerate(canvas.chars):
        used = max((x + 1 for x, char in enumerate(chars) if char != " "), default=0)
        spans = painted_spans(canvas, y, theme, used)
        lines.append("".join(_change_pen(theme, None, ink, False) + text for text, ink in spans))
    return "".join(f"{line}{RESET}\n" for line in lines)


def _serves(theme: Theme, pen: str | None, char: str, ink: str) -> bool:
    return pen == ink or (pen is not None and char == " " and _same_blank(theme, pen, ink))


@cache
def _same_blank(theme: Theme, one: str, other: str) -> bool:
    first, second = theme.style(one), theme.style(other)
    return first.bgcolor == second.bgcolor and not first.reverse and not second.reverse


@cache
def _codes(theme: Theme, ink: str, page: bool = True) -> tuple[str, ...]:
    style = theme.style(ink, page)
    assert style.color is not None and style.bgcolor is not None
    return (
        "1" if style.bold else "2" if style.dim else "22",
        "7" if style.reverse else "27",
        ";".join(style.color.get_ansi_codes()),
        ";".join(style.bgcolor.get_ansi_codes(foreground=False)),
    )


@cache
def _change_pen(theme: Theme, old: str | None, new: str, page: bool = True) -> str:
    """The escape sequence from one ink to another, with only the codes that differ."""
    before = ("22", "27", "39", "49") if old is None else _codes(theme, old, page)
    after = _codes(theme, new, page)
    needed = [code for code, had in zip(after, before, strict=True) if code != had]
    if old is None:
        needed.insert(0, "0")
    elif {before[0], after[0]} == {"1", "2"}:  # neither bold nor dim ends the other
        needed.insert(0, "22")
    return f"\x1b[{';'.join(needed)}m" if needed else ""
