"""A canvas as escape sequences: whole, or only the cells that differ from the one before."""

from functools import cache, lru_cache
from itertools import groupby

from tracetui.drawing.marks.canvas import Canvas, Span
from tracetui.drawing.marks.theme import SOLID, Theme

RESET = "\x1b[0m"
BRIDGE = 4
"""Sending this many unchanged cells again is no dearer than jumping over them."""
OVERHANGING = frozenset(map(chr, range(ord("─"), ord("◿") + 1))) - {"█"}
"""Lines, blocks and shapes, which fonts draw a little wider than their cells."""


@lru_cache(maxsize=4096)
def painted(theme: Theme, char: str, ink: str) -> Span:
    """A cell as it is sent. A font's █ leaves seams, so a full cell is a blank in reverse."""
    name, *words = ink.split()
    ground = words[words.index("on") + 1] if "on" in words else "page"
    if char == "█" and "reverse" in words:
        return " ", f"text on {ground}"
    # Without colours, a block of one solid ink on another is a full cell too.
    if char == "█" or ("▁" <= char <= "▏" and not theme.colours and {name, ground} <= {*SOLID}):
        return " ", f"{name} reverse"
    return char, ink


def painted_spans(canvas: Canvas, y: int, theme: Theme, width: int | None = None) -> list[Span]:
    """Like `canvas.spans(y)`, with solid bars."""
    row = zip(canvas.chars[y][:width], canvas.inks[y], strict=False)
    runs = groupby((painted(theme, *cell) for cell in row), key=lambda cell: cell[1])
    return [("".join(char for char, _ in run), ink) for ink, run in runs]


def patch(old: Canvas | None, new: Canvas, theme: Theme) -> str:
    """Turns a screen that shows `old`, or anything at all, into one that shows `new`."""
    out: list[str] = []
    pen: str | None = None
    for y, (chars, inks) in enumerate(zip(new.chars, new.inks, strict=True)):
        cursor = None
        # Not every terminal erases to the pen's background, so at first even blanks are sent.
        for x in range(new.width) if old is None else _stale(old, new, y, theme):
            char, ink = painted(theme, chars[x], inks[x])
            if not char:  # the far half of a wide character
                continue
            if cursor is None:
                out.append(f"\x1b[{y + 1};{x + 1}H")
            elif cursor < x:
                out.append(_bridge(theme, pen, chars[cursor:x], inks[cursor:x]))
            if not _serves(theme, pen, char, ink):
                out.append(_change_pen(theme, pen, ink))
                pen = ink
            out.append(char)
            # Terminals differ on the width of wide and accented letters, so start afresh after one.
            cursor = None if len(char) > 1 or chars[x + 1 : x + 2] == [""] else x + 1
    return "".join(out) + RESET if out else ""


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


def _bridge(theme: Theme, pen: str | None, chars: list[str], inks: list[str]) -> str:
    """The cheapest way past cells that have not changed."""
    if len(chars) <= BRIDGE:
        between = [painted(theme, *cell) for cell in zip(chars, inks, strict=True)]
        if all(" " <= char <= "~" and _serves(theme, pen, char, ink) for char, ink in between):
            return "".join(char for char, _ in between)
    return f"\x1b[{len(chars)}C" if len(chars) > 1 else "\x1b[C"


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
def _change_pen(theme: Theme, old: str | None, new: str, page: bool = True) -> str:
    """Only the codes that differ."""

    def codes(ink: str) -> tuple[str, ...]:
        style = theme.style(ink, page)
        assert style.color is not None and style.bgcolor is not None
        return (
            "22;1" if style.bold else "22;2" if style.dim else "22",
            "7" if style.reverse else "27",
            ";".join(style.color.get_ansi_codes()),
            ";".join(style.bgcolor.get_ansi_codes(foreground=False)),
        )

    before = ("22", "27", "39", "49") if old is None else codes(old)
    needed = [code for code, had in zip(codes(new), before, strict=True) if code != had]
    needed = ["0", *needed] if old is None else needed
    return f"\x1b[{';'.join(needed)}m" if needed else ""
