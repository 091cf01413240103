"""A canvas as escape sequences: whole, or only the cells that differ from the one before."""

from functools import cache

from tracetui.drawing.marks.canvas import Canvas
from tracetui.drawing.marks.theme import Theme

RESET = "\x1b[0m"
BRIDGE = 4
"""Sending this many unchanged cells again is no dearer than jumping over them."""


def patch(old: Canvas | None, new: Canvas, theme: Theme) -> str:
    """Turns a screen that shows `old`, or anything at all, into one that shows `new`."""
    out: list[str] = []
    pen: str | None = None
    if old is None:
        # Not every terminal erases to the pen's background, so even blanks are sent.
        old = Canvas(new.width, new.height)
        old.chars = [["\0"] * new.width] * new.height
    for y, (chars, inks) in enumerate(zip(new.chars, new.inks, strict=True)):
        old_chars, old_inks = old.chars[y], old.inks[y]
        if chars == old_chars and inks == old_inks:
            continue
        cursor = None
        for x, char in enumerate(chars):
            ink = inks[x]
            if char == old_chars[x] and (
                ink == old_inks[x] or (char == " " and _same_blank(theme, ink, old_inks[x]))
            ):
                continue
            if not char:  # the far half of a wide character
                continue
            if cursor is None:
                out.append(f"\x1b[{y + 1};{x + 1}H")
            elif cursor < x:
                between = "".join(chars[cursor:x]) if x - cursor <= BRIDGE else ""
                cheap = len(between) == x - cursor and between.isascii()
                if cheap and all(_serves(theme, pen, chars[i], inks[i]) for i in range(cursor, x)):
                    out.append(between)
                else:
                    out.append(f"\x1b[{x - cursor}C")
            if not _serves(theme, pen, char, ink):
                out.append(_change_pen(theme, pen, ink))
                pen = ink
            out.append(char)
            cursor = x + 1 + (chars[x + 1 : x + 2] == [""])
    return "".join(out) + RESET if out else ""


def printable(canvas: Canvas, theme: Theme) -> str:
    """The whole canvas, for a scrolling terminal."""
    if not theme.colours:
        return canvas.plain()
    return "".join(
        "".join(
            _change_pen(theme, None, ink, False) + text for text, ink in canvas.spans(y)
        ).rstrip()
        + f"{RESET}\n"
        for y in range(canvas.height)
    )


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
